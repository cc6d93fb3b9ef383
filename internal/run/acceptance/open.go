package acceptance

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
)

// The links of a round.
const (
	relJudged   = "judged"      // to the commit
	relReported = "reported-as" // from a finding's id to review.md#F<n>
)

// item is a finding together with its number in the review report, such as F2.
type item struct {
	agc.Finding
	number string
}

// items returns the findings of a round that the judge wrote.
func items(round *agc.Response) []item {
	if round == nil {
		return nil
	}
	numbers := map[string]string{}
	for _, link := range round.Related {
		if link.Rel == relReported {
			numbers[link.ID] = link.Href[strings.LastIndexByte(link.Href, '#')+1:]
		}
	}
	var all []item
	for _, f := range round.Findings {
		if number, ok := numbers[f.ID]; ok {
			all = append(all, item{f, number})
		}
	}
	return all
}

// isExtension tells an extension in a round of ours, where the findings behind
// every other escalation are advisory.
func isExtension(f agc.Finding) bool { return f.Blocks() && f.Remedy.Kind == agc.RemedyDecide }

// caseLocation returns the location of a finding at one of a criterion's cases.
func caseLocation(c *aac.Criterion, name string) string {
	if c.Domain != nil {
		return c.Domain.Locate(name)
	}
	return c.ID + "#" + name
}

// CaseOf returns the case that a finding is about, or "". It is the inverse of caseLocation.
func CaseOf(f agc.Finding) string {
	if name, ok := strings.CutPrefix(f.Location, f.Class+"#"); ok {
		return name
	}
	_, pinned, _ := strings.Cut(f.Location, "@sha256:")
	_, row, _ := strings.Cut(pinned, "#")
	return row
}

// grownInto returns the criterion that has taken in an extension, or nil.
func grownInto(contract *aac.Contract, f agc.Finding) *aac.Criterion {
	for i, c := range contract.Criteria {
		takesCases := c.Kind == aac.Enumerable || c.Kind == aac.Bounded
		if c.Authority == f.ID || c.Class == f.Class && takesCases && slices.Contains(c.Checks[1:], f.Check) {
			return &contract.Criteria[i]
		}
	}
	return nil
}

// declaredID returns the id of a finding against a criterion. It is made from
// the case where there is one, so that a case that fails again has regressed.
func declaredID(gate string, it item) string {
	return gate + "/" + it.Class + "/" + cmp.Or(CaseOf(it.Finding), it.number)
}

// restate returns a blocking finding of an earlier round as it reads under a
// later contract, and whether that contract declares it. An extension is
// declared once it has been grown, and then has a new id.
func restate(it item, gate string, contract *aac.Contract) (item, bool) {
	name, c := CaseOf(it.Finding), contract.ByClass(it.Class)
	extension := isExtension(it.Finding)
	if extension {
		c = grownInto(contract, it.Finding)
	}
	if c == nil {
		return it, false
	}
	if extension {
		name = grownCase(it.Finding)
	}
	if c.Kind != aac.Judgment {
		listed := c.Kind != aac.Enumerable || slices.Contains(c.Cases.IDs, name)
		if name == "" || !listed || it.Check.Kind != agc.CheckCommand {
			return it, false
		}
		it.Location = caseLocation(c, name)
	}
	if extension {
		it.Class, it.Status, it.Remedy = c.Class, agc.StatusNew, delegate(state.Implementer)
		it.ID = declaredID(gate, it)
	}
	return it, true
}

// grownCase returns the name under which an extension's case joins a criterion.
func grownCase(f agc.Finding) string {
	name := cmp.Or(CaseOf(f), commandCase)
	if rows := aac.Rows([]byte(name)); len(rows) == 1 && rows[0].Named {
		return rows[0].ID
	}
	return name
}

// declared returns a round's blocking findings that the contract declares.
func declared(round *agc.Response, contract *aac.Contract) []item {
	var open []item
	for _, it := range items(round) {
		if !it.Blocks() {
			continue
		}
		if restated, ok := restate(it, round.Gate.ID, contract); ok {
			open = append(open, restated)
		}
	}
	return open
}

// ForBuilder returns what the builder must mend under a contract: the last
// round's blocking findings that it declares. An extension is among them only
// once its owner has grown the contract by it.
func (c *Chain) ForBuilder(contract *aac.Contract) []agc.Finding {
	var findings []agc.Finding
	for _, it := range declared(c.LastRound(), contract) {
		findings = append(findings, it.Finding)
	}
	return findings
}

// Commands returns what must pass for the unit to be done: the contract's
// checks, the probes of declared findings, then regression.
//
// A closed finding's probe stays to guard its fix, unless it never passed. So a
// judge can withdraw a probe that no work could satisfy.
func (c *Chain) Commands(contract *aac.Contract) []Command {
	var commands, regression []Command
	listed := map[string]bool{}
	for _, criterion := range contract.Criteria {
		for _, command := range commandsOf(criterion) {
			listed[command.Run] = true
			if criterion.ID == Regression {
				regression = append(regression, command)
			} else {
				commands = append(commands, command)
			}
		}
	}
	c = c.orEmpty()
	passed, ids := c.passed(), map[string]bool{}
	for i := range c.Rounds {
		for _, it := range declared(&c.Rounds[i], contract) {
			run := it.Check.Run
			if run == "" || listed[run] || i < len(c.Rounds)-1 && !passed[run] {
				continue
			}
			id := it.number
			if ids[id] { // a new report has begun its numbers again
				id += "-r" + strconv.Itoa(i+1)
			}
			listed[run], ids[id] = true, true
			commands = append(commands, Command{ID: id, Criterion: it.Class, Run: run, Probe: true})
		}
	}
	return append(commands, regression...)
}

// commandsOf returns a criterion's checks that can be run.
func commandsOf(c aac.Criterion) []Command {
	var commands []Command
	for _, check := range c.Checks {
		if check.Kind == agc.CheckCondition || check.Run == "" {
			continue
		}
		id := c.ID
		if len(commands) > 0 {
			id += "-" + strconv.Itoa(len(commands)+1)
		}
		commands = append(commands, Command{ID: id, Criterion: c.ID, Run: check.Run})
	}
	return commands
}

// passed returns the commands that have passed in any done report.
func (c *Chain) passed() map[string]bool {
	passed := map[string]bool{}
	for _, report := range c.Done {
		for _, result := range report.Results {
			if result.Status == Passed {
				passed[result.Run] = true
			}
		}
	}
	return passed
}

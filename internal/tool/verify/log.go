package verify

import (
	"fmt"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// A matter is something that people decide: a gate, an escalation, or one of these.
const (
	closureMatter = "closure"
	limitMatter   = "budget"
	// anyMatter is settled by whatever takes an approver.
	anyMatter = ""
)

func escalationMatter(index int) string { return fmt.Sprintf("escalation-%d", index) }

// matters lists what a decision decides.
func matters(d trust.Decision) []string {
	var list []string
	if d.Gate != "" && d.Action != trust.Resolve {
		list = append(list, string(d.Gate))
	}
	if d.Index != nil {
		list = append(list, escalationMatter(*d.Index))
	}
	if d.LimitUSD != nil || d.JobLimit != 0 {
		list = append(list, limitMatter)
	}
	if d.Action == trust.Close || d.Action == trust.Reopen {
		list = append(list, closureMatter)
	}
	return list
}

// settlements holds, for each matter, how long the log was once a sound
// decision had last settled it.
type settlements map[string]int

func findSettlements(decisions []snapshot.Decision) settlements {
	settled := settlements{}
	for i, d := range decisions {
		if flaw(d.Line) == "" && d.Doubt == "" && snapshot.NeedsApprover(d.Decision) {
			for _, matter := range append(matters(d.Decision), anyMatter) {
				settled[matter] = i + 1
			}
		}
	}
	return settled
}

// after reports whether the matters were all settled after the log had the
// given length. A forgery that has been overruled is history and no longer a
// danger; if it blocked for good, anyone who can push could ruin a run.
func (s settlements) after(length int, matters ...string) bool {
	return s[anyMatter] > length && !slices.ContainsFunc(matters, func(matter string) bool { return s[matter] <= length })
}

// flaw says what is wrong with a line whoever made it, or returns "".
func flaw(line trust.Line) string {
	switch {
	case line.Problem != "":
		return "the line is not a decision: " + line.Problem
	case !line.Chained:
		return fmt.Sprintf("the decision by %q is out of place: it was copied, or a line before it was changed or removed", line.By)
	case line.Signature != "" && !line.Signed:
		return fmt.Sprintf("the signature of %q does not fit the decision: it was altered, or made for another run", line.By)
	case line.Action == trust.Approve && snapshot.Parts(line.Bound).Digest() != line.Packet:
		return fmt.Sprintf("the digest that %q approved is not that of the packet's parts", line.By)
	}
	for _, binding := range line.Rebound {
		if snapshot.Parts(binding.Bound).Digest() != binding.Packet {
			return fmt.Sprintf("a digest that %q bound anew is not that of the packet's parts", line.By)
		}
	}
	return ""
}

func (a *audit) checkLog() {
	settled := findSettlements(a.s.Decisions)
	for i, d := range a.s.Decisions {
		a.Decisions++
		if d.Signed {
			a.Signed++
		}
		class, what := lint.BrokenLog, flaw(d.Line)
		if what == "" {
			class, what = lint.UntrustedDecision, d.Doubt
		}
		if what != "" {
			f := a.report(class, record.LogFile, "", "%s", what)
			f.Location = agc.Location{Path: a.place.Path(record.LogFile), Line: d.Number}.String()
			f.advisoryIf(settled.after(i+1, matters(d.Decision)...))
		}
	}
	if !a.s.Native() {
		a.skip("signatures and digests of the decisions that Gateline recorded: it keeps no decision log")
	}
}

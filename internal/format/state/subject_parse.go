package state

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// The parts of the grammar. Free text is in quotes or bare; bare text takes as
// little as it can, so that what follows it is read as grammar.
const (
	reQuoted = `"(?:[^"\\]|\\.)*"`
	reText   = `(?:` + reQuoted + `|.+?)`
	reToken  = `(?:` + reQuoted + `|[^\s"(),\[\]]+)`
	reItem   = `(?:` + reQuoted + `|[^\s,][^,]*)`
	// A bare name holds no "[key: value]", or a misspelt one would pass as a name.
	reBy     = ` by (?P<by>` + reQuoted + `|(?:[^\[]|\[[^:\[\]]*\])+?)`
	reNested = `(?:` + reQuoted + `|(?:[^()]|\([^()]*\))+)`
	reCount  = `\d{1,9}`
	reAmount = `\d{1,21}(?:\.\d+)?`
	reRole   = `[a-z][a-z-]*`
	reJob    = reRole + `(?:\(` + reToken + `(?: r` + reCount + `)?\))?`
)

// form is one way to spell a verb. Its named groups are the cases of grammar.set.
type form struct {
	verb   Verb
	prefix string // lets most forms be passed over uncompiled
	re     func() *regexp.Regexp
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func oneOf[W ~string](group string, words []W) string {
	return `(?P<` + group + `>` + strings.Join(toStrings(words), "|") + `)`
}

// grammar holds the patterns. Each is compiled when it is first needed.
type grammar struct {
	forms                   []form
	head, job, update, item func() *regexp.Regexp
}

var loadGrammar = sync.OnceValue(func() *grammar {
	phase, as := oneOf("phase", Phases()), oneOf("as", Closures())
	var digits string
	for _, id := range Full.Gates() {
		digits += string(id[1:])
	}
	gate, reGate := `(?P<gate>[`+digits+`])`, `G[`+digits+`]`
	update := `(?:phase → ` + phase + `|seeded tasks \[(?P<seeded>(?:` + reToken + `(?:, ` + reToken + `)*)?)\]|` +
		`(?P<task>` + reToken + `)(?: rounds → (?P<rounds>` + reCount + `)| → (?P<status>` + reToken + `)))`
	g := &grammar{
		head:   lazily(`^(state|sweep)\((` + reToken + `)\): `),
		job:    lazily(`(` + reRole + `)(?:\((` + reToken + `)(?: r(` + reCount + `))?\))?`),
		update: lazily(update + `(?:, |$)`),
		item:   lazily(`(` + reItem + `)(?:, |$)`),
	}
	add := func(verb Verb, prefix, rest string) {
		g.forms = append(g.forms, form{verb, prefix, lazily(`^` + prefix + rest + `$`)})
	}

	add(VerbStaged, "staged", reBy+`(?: \[client-key: (?P<key>`+reText+`)\])?`)
	add(VerbArmed, "armed", reBy)
	add(VerbApproved, "G", gate+` approved`+reBy+`(?: \[burden: `+oneOf("burden", Burdens())+`\])?`+
		`(?: \[synced from PR #(?P<pr>`+reCount+`)\])?(?: and held \((?P<hold>`+reText+`)\))?`)
	add(VerbDeclined, "G", gate+` declined`+reBy)
	add(VerbResolved, "escalation", ` #(?P<index>`+reCount+`) resolved`+reBy+
		`(?: \[disposition: `+oneOf("disposition", Dispositions())+`\])?(?: \[answer: `+oneOf("answer", Answers())+`\])?`)
	add(VerbPaused, "paused", ` by (?P<by>`+reQuoted+`)`)
	add(VerbPaused, "paused", reBy+` \((?P<reason>`+reNested+`)\)`)
	add(VerbPaused, "paused", reBy+`(?: \((?P<reason>.+)\))?`)
	add(VerbResumed, "resumed", ` to `+phase+reBy+`(?: \((?P<reopened>`+reGate+`(?:, `+reGate+`)*) re-opened\))?`+
		`(?: \(cost_limit_usd (?:unset|\$(?P<old>`+reAmount+`)) → \$(?P<new>`+reAmount+`)\))?`)
	add(VerbClosed, "closed", reBy+` \[disposition: `+as+`\]`)
	add(VerbReopened, "reopened", ` to `+phase+reBy+` \(was closed as `+as+`\)`)
	add(VerbEdited, "edited", ` (?P<file>`+reText+`)`+reBy)
	add(VerbRevised, "revised", ` to `+phase+reBy)
	add(VerbUpdated, "updated", ` from (?P<ref>`+reText+`)`+reBy)
	add(VerbTold, "told", reBy)
	add(VerbWithdrew, "withdrew", ` (?P<request>N`+reCount+`)`+reBy)
	add(VerbLanded, "landed", reBy)

	text := `(?P<text>` + reText + `)`
	add(VerbDispatched, "dispatched", ` (?P<jobs>`+reJob+`(?: \+ `+reJob+`)*)`)
	add(VerbDispatched, "dispatched", ` (?P<jobs>`+reRole+`) task (?P<task>`+reToken+`)`)
	add(VerbBounced, "bounced", ` (?P<file>`+reText+`) — re-dispatching (?P<role>`+reRole+`)(?: \(missing: (?P<missing>.+)\))?`)
	add(VerbAdvanced, "advanced", ` — (?P<updates>`+unnamed(update+`(?:, `+update+`)*`)+`)`)
	add(VerbEscalated, "escalated", `(?: \(paused: (?P<reason>`+reText+`)\))? — `+text)
	add(VerbEnginePaused, "paused", ` \((?P<reason>`+reText+`)\)(?: — `+text+`)?`)
	add(VerbMetered, "metered", ` (?P<jobs>`+reJob+`) \$(?P<cost>`+reAmount+`)(?: — (?P<fault>failed|refused): `+text+`)?`+
		`(?: \(run `+phase+` — nothing escalated\))?`)
	add(VerbHarvested, "harvested", ` (?P<jobs>`+reJob+`) artifacts`)

	// Only the engine's verbs are fixed: other writers word the rest their own way.
	add(VerbAdvanced, "advanced", ` (?:— )?`+text)
	add(VerbEnginePaused, "paused", `:? (?:— )?`+text)
	for _, verb := range []Verb{VerbDispatched, VerbBounced, VerbEscalated, VerbMetered, VerbHarvested, VerbChecked} {
		add(verb, string(verb), ` `+text)
	}
	return g
})

// unnamed strips a pattern's group names, for a place that repeats it.
func unnamed(pattern string) string {
	return strings.NewReplacer("?P<phase>", "?:", "?P<seeded>", "?:", "?P<task>", "?:", "?P<rounds>", "?:", "?P<status>", "?:").Replace(pattern)
}

// ParseSubject reads a commit's first line, and reports whether it is in the
// grammar.
func ParseSubject(line string) (Subject, bool) {
	if !strings.HasPrefix(line, "state(") && !strings.HasPrefix(line, "sweep(") || strings.ContainsAny(line, "\r\n") {
		return Subject{}, false
	}
	g := loadGrammar()
	head := g.head().FindStringSubmatch(line)
	if head == nil {
		return Subject{}, false
	}
	s, message := Subject{Sweep: head[1] == "sweep", Slug: unquote(head[2])}, line[len(head[0]):]
	for _, f := range g.forms {
		if !strings.HasPrefix(message, f.prefix) || s.Sweep && f.verb != VerbDispatched && f.verb != VerbMetered {
			continue
		}
		if match := f.re().FindStringSubmatch(message); match != nil {
			s.Verb = f.verb
			for i, group := range f.re().SubexpNames() {
				if match[i] != "" {
					g.set(&s, group, match[i])
				}
			}
			return s, true
		}
	}
	return Subject{}, false
}

func (g *grammar) set(s *Subject, group, value string) {
	switch group {
	case "by":
		s.By = unquote(value)
	case "key":
		s.ClientKey = unquote(value)
	case "gate":
		s.Gate = GateID("G" + value)
	case "burden":
		s.Burden = Burden(value)
	case "pr":
		s.PR = toCount(value)
	case "hold":
		s.Hold = unquote(value)
	case "index":
		s.Index = toCount(value)
	case "disposition":
		s.Disposition = Disposition(value)
	case "answer":
		s.Answer = Answer(value)
	case "reason":
		s.Reason = unquote(value)
	case "phase":
		s.Phase = Phase(value)
	case "reopened":
		for id := range strings.SplitSeq(value, ", ") {
			s.Reopened = append(s.Reopened, GateID(id))
		}
	case "old":
		s.OldLimit = new(toAmount(value))
	case "new":
		s.NewLimit = new(toAmount(value))
	case "as":
		s.As = value
	case "file":
		s.File = unquote(value)
	case "request":
		s.Request = value
	case "ref":
		s.Ref = unquote(value)
	case "jobs":
		for _, m := range g.job().FindAllStringSubmatch(value, -1) {
			s.Jobs = append(s.Jobs, Job{Role: Role(m[1]), Task: unquote(m[2]), Round: toCount(m[3])})
		}
	case "task":
		s.Jobs[0].Task = unquote(value)
	case "role":
		s.Role = Role(value)
	case "missing":
		s.Missing = g.items(value)
	case "updates":
		for _, m := range g.update().FindAllStringSubmatch(value, -1) {
			s.Updates = append(s.Updates, Update{
				Phase: Phase(m[1]), Seeded: g.items(m[2]), Task: unquote(m[3]), Rounds: toCount(m[4]), Status: TaskStatus(unquote(m[5])),
			})
		}
	case "cost":
		s.CostUSD = toAmount(value)
	case "fault":
		s.Failed, s.Refused = value == "failed", value == "refused"
	case "text":
		s.Text = unquote(value)
	}
}

func (g *grammar) items(list string) []string {
	var items []string
	for _, m := range g.item().FindAllStringSubmatch(list, -1) {
		items = append(items, unquote(m[1]))
	}
	return items
}

// unquote leaves bare text as it is, even if it starts with a quote.
func unquote(text string) string {
	if strings.HasPrefix(text, `"`) {
		if inner, err := strconv.Unquote(text); err == nil {
			return inner
		}
	}
	return text
}

// The patterns admit only digits that fit, so these two cannot fail on a match.

func toCount(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func toAmount(digits string) float64 {
	f, _ := strconv.ParseFloat(digits, 64)
	return f
}

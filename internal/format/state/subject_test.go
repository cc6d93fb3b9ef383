package state

import (
	"reflect"
	"strings"
	"testing"
)

var messages = map[string]Subject{
	"staged by Ann Lee":                              {Verb: VerbStaged, By: "Ann Lee"},
	"staged by ann [client-key: ab12]":               {Verb: VerbStaged, By: "ann", ClientKey: "ab12"},
	"armed by helper[bot]":                           {Verb: VerbArmed, By: "helper[bot]"},
	"G0 approved by Ann Lee":                         {Verb: VerbApproved, Gate: G0, By: "Ann Lee"},
	"G2 approved by ann [synced from PR #7]":         {Verb: VerbApproved, Gate: G2, By: "ann", PR: 7},
	"G1 declined by Jo (Work)":                       {Verb: VerbDeclined, Gate: G1, By: "Jo (Work)"},
	"escalation #0 resolved by ann":                  {Verb: VerbResolved, By: "ann"},
	"paused by ann":                                  {Verb: VerbPaused, By: "ann"},
	"paused by Jo (Work) (lunch (long))":             {Verb: VerbPaused, By: "Jo (Work)", Reason: "lunch (long)"},
	"resumed to plan by ann":                         {Verb: VerbResumed, Phase: PhasePlan, By: "ann"},
	"closed by ann [disposition: obsolete]":          {Verb: VerbClosed, By: "ann", As: Obsolete},
	"edited tasks/01-a.yaml by Ann Lee":              {Verb: VerbEdited, File: "tasks/01-a.yaml", By: "Ann Lee"},
	"revised to spec by ann":                         {Verb: VerbRevised, Phase: PhaseSpec, By: "ann"},
	"updated from origin/main by ann":                {Verb: VerbUpdated, Ref: "origin/main", By: "ann"},
	"landed by ann":                                  {Verb: VerbLanded, By: "ann"},
	`armed by "two\nlines"`:                          {Verb: VerbArmed, By: "two\nlines"},
	`G1 approved by "Tester [burden: confirmation]"`: {Verb: VerbApproved, Gate: G1, By: "Tester [burden: confirmation]"},
	"reopened to plan by a (was closed as obsolete)": {Verb: VerbReopened, Phase: PhasePlan, By: "a", As: Obsolete},

	"G2 approved by Ann Lee [burden: light-correction] and held (after the freeze)": {Verb: VerbApproved, Gate: G2, By: "Ann Lee", Burden: LightCorrection, Hold: "after the freeze"},
	"escalation #12 resolved by ann [disposition: re-plan] [answer: grow]":          {Verb: VerbResolved, Index: 12, By: "ann", Disposition: RePlan, Answer: Grow},
	"resumed to spec by ann (G0, G1 re-opened) (cost_limit_usd $20 → $32.5)":        {Verb: VerbResumed, Phase: PhaseSpec, By: "ann", Reopened: []GateID{G0, G1}, OldLimit: new(20.0), NewLimit: new(32.5)},
	"resumed to plan by ann (cost_limit_usd unset → $5)":                            {Verb: VerbResumed, Phase: PhasePlan, By: "ann", NewLimit: new(5.0)},

	"dispatched analyst": {Verb: VerbDispatched, Jobs: []Job{{Role: Analyst}}},
	"dispatched implementer(01-a) + reviewer(02-b r2)":                        {Verb: VerbDispatched, Jobs: []Job{{Implementer, "01-a", 0}, {Reviewer, "02-b", 2}}},
	"dispatched the weekly sweep":                                             {Verb: VerbDispatched, Text: "the weekly sweep"},
	"bounced plan.md — re-dispatching architect":                              {Verb: VerbBounced, File: "plan.md", Role: Architect},
	"bounced spec.md — re-dispatching analyst (missing: Out of scope, Risks)": {Verb: VerbBounced, File: "spec.md", Role: Analyst, Missing: []string{"Out of scope", "Risks"}},
	"advanced — phase → implement, seeded tasks [01-a, 02-b], 01-a → in-review, 01-a rounds → 2": {Verb: VerbAdvanced, Updates: []Update{
		{Phase: PhaseImplement}, {Seeded: []string{"01-a", "02-b"}}, {Task: "01-a", Status: TaskInReview}, {Task: "01-a", Rounds: 2},
	}},
	"advanced — sealed the checks":                                 {Verb: VerbAdvanced, Text: "sealed the checks"},
	"escalated — ops (01-a) failed twice — see the log":            {Verb: VerbEscalated, Text: "ops (01-a) failed twice — see the log"},
	"escalated (paused: round-cap) — task 01-a: 3 rounds":          {Verb: VerbEscalated, Reason: ReasonRoundCap, Text: "task 01-a: 3 rounds"},
	"paused (escalation) — escalation #1 already resolved (twice)": {Verb: VerbEnginePaused, Reason: ReasonEscalation, Text: "escalation #1 already resolved (twice)"},
	"metered ops $0.50":                     {Verb: VerbMetered, Jobs: []Job{{Role: Ops}}, CostUSD: 0.5},
	"metered ops $0.00 — refused: no login": {Verb: VerbMetered, Jobs: []Job{{Role: Ops}}, Refused: true, Text: "no login"},
	"metered reviewer(01-a r1) $8.00 — failed: exit 1 (run closed — nothing escalated)": {Verb: VerbMetered, Jobs: []Job{{Reviewer, "01-a", 1}}, CostUSD: 8, Failed: true, Text: "exit 1", Phase: PhaseClosed},
	"harvested verifier artifacts": {Verb: VerbHarvested, Jobs: []Job{{Role: Verifier}}},
	"checked 01-a: 3 passed":       {Verb: VerbChecked, Text: "01-a: 3 passed"},
}

func TestSubjectsRoundTrip(t *testing.T) {
	t.Parallel()
	for message, s := range messages {
		s.Slug = "fix"
		lines := map[string]bool{"state(fix): " + message: false}
		if s.Verb == VerbDispatched || s.Verb == VerbMetered {
			lines["sweep(fix): "+message] = true
		}
		for line, sweep := range lines {
			s.Sweep = sweep
			if got := s.String(); got != line {
				t.Errorf("wrote %s\n want %s", got, line)
			}
			if got, ok := ParseSubject(line); !ok || !reflect.DeepEqual(got, s) {
				t.Errorf("%s\nread %#v", line, got)
			}
		}
		if s.Human() != (s.By != "") {
			t.Errorf("%s: Human() = %v", message, s.Human())
		}
	}
}

func TestOnlyFiveFormsAreReserved(t *testing.T) {
	t.Parallel()
	reserved := map[Verb]bool{}
	for _, s := range messages {
		if s.Reserved() {
			reserved[s.Verb] = true
		}
	}
	if want := map[Verb]bool{VerbApproved: true, VerbStaged: true, VerbArmed: true, VerbClosed: true, VerbReopened: true}; !reflect.DeepEqual(reserved, want) {
		t.Errorf("got %v", reserved)
	}
}

func TestParseSubjectReadsTheLongJobForm(t *testing.T) {
	t.Parallel()
	s, ok := ParseSubject("state(fix): dispatched implementer task 02-tests")
	if want := []Job{{Role: Implementer, Task: "02-tests"}}; !ok || !reflect.DeepEqual(s.Jobs, want) {
		t.Errorf("got %#v", s)
	}
}

func TestTheEngineMayPauseInFreeWords(t *testing.T) {
	t.Parallel()
	if s, ok := ParseSubject("state(fix): paused until the budget is raised"); !ok || s.Verb != VerbEnginePaused || s.Text != "until the budget is raised" {
		t.Errorf("got %#v", s)
	}
}

func TestParseSubjectRefuses(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"", "Fix the parser", "state(): armed by a", "state(a) armed by a", "state(a): armed", "state(a): armed by ", "state(a): tidied up",
		"state(a): armed by a\nb", "state(a): G4 approved by a", "state(a): G1 approved by a [burden: some]", "state(a): closed by a",
		"state(a): resumed to nowhere by a", "state(a): dispatched", "sweep(a): armed by a", "Revert \"state(a): armed by a\"",
	} {
		if s, ok := ParseSubject(line); ok {
			t.Errorf("%q was read as %#v", line, s)
		}
	}
}

func TestLongTextIsCut(t *testing.T) {
	t.Parallel()
	got := Subject{Slug: "a", Verb: VerbEscalated, Text: "first\n\tsecond " + strings.Repeat("é", 100)}.String()
	if want := "state(a): escalated — first second " + strings.Repeat("é", 66) + "…"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestIsBot(t *testing.T) {
	t.Parallel()
	if !IsBot(BotName, BotEmail) || !IsBot("gateline-orchestrator", "orchestrator@gateline.invalid") || IsBot("Tester", "tester@example.test") {
		t.Error("IsBot mistakes an identity")
	}
}

// withText returns s with first as its name, and second in every other place
// that takes free text.
func withText(s Subject, first, second string) Subject {
	s.Slug = "fix"
	s.Jobs, s.Missing, s.Updates = append([]Job(nil), s.Jobs...), append([]string(nil), s.Missing...), append([]Update(nil), s.Updates...)
	places := []*string{&s.ClientKey, &s.Hold, &s.Reason, &s.File, &s.Ref}
	for i := range s.Jobs {
		places = append(places, &s.Jobs[i].Task)
	}
	for i := range s.Missing {
		places = append(places, &s.Missing[i])
	}
	for i := range s.Updates {
		places = append(places, &s.Updates[i].Task)
	}
	for _, place := range places {
		if *place != "" {
			*place = second
		}
	}
	if s.Human() {
		s.By = first
	} else if s.Text != "" && s.Verb != VerbDispatched { // where one word alone is a role
		s.Text = Subject{Text: first}.excerpt(shortText)
	}
	return s
}

func FuzzTextStaysTextInSubjects(f *testing.F) {
	for i, text := range awkward {
		f.Add(text, "plain")
		f.Add("ann", text)
		f.Add(text, awkward[(i+1)%len(awkward)])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		if second == "" {
			return
		}
		for _, s := range messages {
			s = withText(s, first, second)
			line := s.String()
			if got, ok := ParseSubject(line); !ok || !reflect.DeepEqual(got, s) || !printable(line) {
				t.Fatalf("%q\nread %#v\nwant %#v", line, got, s)
			}
		}
	})
}

func FuzzParseSubject(f *testing.F) {
	for message := range messages {
		f.Add("state(fix): " + message)
	}
	f.Add(`state("a b"): armed by x`)
	f.Fuzz(func(t *testing.T, line string) {
		s, ok := ParseSubject(line)
		if !ok {
			return
		}
		if again, ok := ParseSubject(s.String()); !ok || again.Verb != s.Verb || again.Slug != s.Slug || again.By != s.By {
			t.Fatalf("%q was written again as %q", line, s)
		}
	})
}

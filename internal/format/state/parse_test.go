package state

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

const minimal = `run: demo
branch: run/demo
phase: plan
profile: patch
gates:
  G1: {approved: false}
  G2: {approved: false}
`

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	raw, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(raw)
}

func byHand(tb testing.TB) string { return readFile(tb, "testdata/by-hand.yaml") }

// gatelineStates returns states that another tool wrote, by slug.
func gatelineStates(tb testing.TB) map[string]string {
	tb.Helper()
	paths, err := filepath.Glob(testenv.Conformance(tb, "gateline", "runs") + "/*/" + FileName)
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no states found: %v", err)
	}
	states := map[string]string{}
	for _, path := range paths {
		states[filepath.Base(filepath.Dir(path))] = readFile(tb, path)
	}
	return states
}

func parse(tb testing.TB, text string) *State {
	tb.Helper()
	s, err := Parse([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func TestParseIsLenient(t *testing.T) {
	t.Parallel()
	want := &State{
		Run: "2026", Branch: "run/2026", Phase: PhaseImplement, Profile: Standard,
		Budget: Budget{LimitUSD: new(12.5), SpentUSD: 1.25, Ledger: []Entry{
			{At: "2026-03-01", Role: Analyst, CostUSD: new(1.25)},
			{At: "2026-03-02T10:00:00.000Z", Role: Implementer, Task: "01", Round: 1},
		}},
		Gates: map[GateID]Gate{
			G0: {Approved: true, By: "yes", At: "2026-03-01", Notes: "two lines folded into one"},
			G1: {Approved: true, By: "Tester", Notes: "# not a comment\nsecond line\n"},
			G2: {},
		},
		Tasks: []Task{{ID: "01", Status: TaskInReview, ReviewRounds: 1}, {ID: "02-docs", Status: "waiting"}},
	}
	text := byHand(t)
	for _, stored := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		if got := parse(t, stored); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestParseGatelineStates(t *testing.T) {
	t.Parallel()
	states := gatelineStates(t)
	for slug, text := range states {
		if s := parse(t, text); s.Run != slug || s.LedgerSum() != s.Budget.SpentUSD && slug != "dupefind" {
			t.Errorf("%s: run %q, spent %v, ledger sum %v", slug, s.Run, s.Budget.SpentUSD, s.LedgerSum())
		}
	}
	s := parse(t, states["csvpeek"])
	if s.Profile != Full || s.Frontier() != G2 || s.ResumePhase() != PhaseImplement || s.Task("02-cli-shell").ReviewRounds != 2 ||
		!reflect.DeepEqual(s.OpenEscalations(), []int{2}) || s.Escalations[0].Disposition != RePlan {
		t.Errorf("csvpeek: %+v", s)
	}
	if s := parse(t, states["escalation-visibility"]); !s.Gates[G0].Declined() || s.Gates[G1].Decided() {
		t.Errorf("escalation-visibility: %+v", s.Gates)
	}
	if s := parse(t, states["budget-guards"]); !s.Staged() || s.Intake.StagedBy != "Run Owner" {
		t.Errorf("budget-guards: %+v", s)
	}
	if ledger := parse(t, states["inbox-decide-link"]).Budget.Ledger; ledger[0].Open() || !ledger[1].Open() {
		t.Errorf("inbox-decide-link: %+v", ledger)
	}
}

func manyTasks(n int) string {
	var b strings.Builder
	b.WriteString(minimal + "tasks:\n")
	for i := range n {
		fmt.Fprintf(&b, "- {id: t%d, status: pending}\n", i)
	}
	return b.String()
}

func TestParseNamesTheProblem(t *testing.T) {
	t.Parallel()
	with := func(old, now string) string { return strings.Replace(minimal, old, now, 1) }
	for _, tt := range []struct{ text, want string }{
		{"", "state.yaml does not match the contract: must be a mapping, not empty (line 1)"},
		{"run: [demo\n", "state.yaml is not valid YAML: line 2: "},
		{"run: a\x00", "state.yaml is not valid YAML: binary data"},
		{minimal + "phase: done\n", `line 8: key "phase" appears twice (first on line 3)`},
		{with("run: demo\n", ""), "run: is missing (line 1)"},
		{with("plan", "planning"), `phase: must be one of spec, plan, implement, integrate, release, done, paused, closed, not "planning" (line 3)`},
		{with("plan", "closed"), "closure: is required when the phase is closed (line 3)"},
		{with("patch", "standard"), "gates.G0: is missing, and profile standard has this gate (line 6)"},
		{with("false", "yes"), `gates.G1.approved: must be true or false, not "yes" (line 6)`},
		{with("false", `"true"`), "gates.G1.approved: must be true or false"},
		{with("false", "!!bool maybe"), "gates.G1.approved: must be true or false"},
		{with("false", "true, by: [a]"), "gates.G1.by: must be text, not a list"},
		{with("false", "true, burden: some"), "gates.G1.burden: must be one of confirmation"},
		{minimal + "closure: {as: lost}\n", "closure.as: must be one of already-delivered"},
		{minimal + "budget: {cost_limit_usd: $5}\n", `budget.cost_limit_usd: must be a number, not "$5" (line 8)`},
		{minimal + "budget: {cost_limit_usd: .nan}\n", "budget.cost_limit_usd: must be a number"},
		{minimal + "budget: {ledger: none}\n", "budget.ledger: must be a list"},
		{minimal + "tasks: [{id: a, status: b, review_rounds: -1}]\n", "tasks[0].review_rounds: must be a whole number"},
		{minimal + "tasks: [{id: a, status: b}, {id: a, status: b}]\n", `tasks[1].id: "a" is listed twice`},
		{minimal + "tasks: [a, b]\n", `tasks[0]: must be a mapping, not "a" (line 8); tasks[1]: must be a mapping, not "b" (line 8)$`},
		{minimal + "escalations: [{reason: r}]\n", "escalations[0].resolved: is missing"},
		{minimal + "escalations: [1, 2, 3, 4, 5, 6]\n", `escalations[4]: must be a mapping, not "5" (line 8)$`},
		{manyTasks(MaxTasks + 1), "limit of 500 tasks"},
		{strings.Repeat("#", MaxSize+1), "limit of 16 MiB"},
	} {
		if _, err := Parse([]byte(tt.text)); err == nil || !strings.Contains(err.Error()+"$", tt.want) {
			t.Errorf("got  %v\nwant %s", err, tt.want)
		}
	}
	if s := parse(t, manyTasks(MaxTasks)); len(s.Tasks) != MaxTasks {
		t.Errorf("read %d tasks at the limit", len(s.Tasks))
	}
}

func BenchmarkParse(b *testing.B) {
	raw := []byte(gatelineStates(b)["csvpeek"])
	b.SetBytes(int64(len(raw)))
	for b.Loop() {
		if _, err := Parse(raw); err != nil {
			b.Fatal(err)
		}
	}
}

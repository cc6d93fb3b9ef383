package view_test

import (
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
)

const (
	byPerson = "Tester <tester@example.test>"
	byBot    = "gateline-orchestrator <orchestrator@gateline.invalid>"
)

// importedHistory is a stream for git fast-import, which sets authors and times exactly.
type importedHistory struct {
	strings.Builder
	branches map[string]bool
}

// commit adds a commit to a branch that starts at main. Unless it is "", the
// run's state.yaml becomes stateFile.
func (h *importedHistory) commit(branch, slug, author string, second int, message, stateFile string) {
	subject := fmt.Sprintf("state(%s): %s", slug, message)
	fmt.Fprintf(h, "commit refs/heads/%s\ncommitter %s %d +0000\ndata %d\n%s\n", branch, author, 1_700_000_000+second, len(subject), subject)
	if !h.branches[branch] {
		h.branches[branch] = true
		h.WriteString("from refs/tags/start^0\n")
	}
	if stateFile != "" {
		fmt.Fprintf(h, "M 644 inline runs/%s/state.yaml\ndata %d\n%s\n", slug, len(stateFile), stateFile)
	}
}

func viewHistory(tb testing.TB, files map[string]string, write func(*importedHistory)) *view.Viewer {
	tb.Helper()
	dir := testenv.Repo(tb, files)
	testenv.Git(tb, dir, "tag", "start")
	h := &importedHistory{branches: map[string]bool{}}
	write(h)
	if _, err := git.Exec(tb.Context(), git.Cmd{Dir: dir, Args: []string{"fast-import", "--quiet"}, Stdin: strings.NewReader(h.String())}); err != nil {
		tb.Fatal(err)
	}
	store, err := record.Open(tb.Context(), dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { store.Close() })
	return view.New(store)
}

func measureHistory(t *testing.T, write func(*importedHistory)) view.Metrics {
	t.Helper()
	m, err := viewHistory(t, map[string]string{"README.md": "x\n"}, write).Metrics(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func stateWith(tb testing.TB, g1 state.Gate, ledger ...state.Entry) string {
	tb.Helper()
	raw, err := state.New(state.State{
		Run: "r", Branch: "run/r", Phase: state.PhasePlan, Gates: map[state.GateID]state.Gate{state.G1: g1}, Budget: state.Budget{Ledger: ledger},
	})
	if err != nil {
		tb.Fatal(err)
	}
	return string(raw)
}

func TestMetricsReadSubjects(t *testing.T) {
	t.Parallel()
	approved := stateWith(t, state.Gate{Approved: true, By: "Tester", Burden: state.HeavyCorrection},
		state.Entry{Role: state.Architect, CostUSD: new(1.25)},
		state.Entry{Role: state.Architect, CostUSD: new(0.5), Failed: true, Estimated: true},
		state.Entry{Role: state.Architect, CostUSD: new(0.0), Refused: true})
	m := measureHistory(t, func(h *importedHistory) {
		// The same run, rebased onto main with its branch left behind, counts once.
		for _, branch := range []string{"run/a", "main"} {
			h.commit(branch, "a", byBot, 0, "bounced plan.md — re-dispatching architect (missing: Risks)", "")
			h.commit(branch, "a", byBot, 100, "metered architect $1.25", "")
			h.commit(branch, "a", byPerson, 110, "G1 declined by Tester", "")
			h.commit(branch, "a", byBot, 200, "metered architect $0.50", "")
			h.commit(branch, "a", byPerson, 490, "edited plan.md by Tester", "")
			h.commit(branch, "a", byPerson, 500, "G1 approved by Tester", approved)
		}
		// A clock that runs behind gives a decision, but no wait.
		h.commit("run/skewed", "skewed", byBot, 900, "metered architect $1.00", stateWith(t, state.Gate{}))
		h.commit("run/skewed", "skewed", byPerson, 800, "G1 declined by Tester", "")
		// Whatever a bot writes, it is no decision.
		h.commit("run/forged", "forged", byBot, 0, "G1 approved by Tester", stateWith(t, state.Gate{Approved: true, By: "Tester"}))
		// A gate decided by editing the file is one.
		h.commit("run/edited", "edited", byPerson, 0, "looks fine", stateWith(t, state.Gate{Approved: true, By: "Tester"}))
		h.commit("run/broken", "broken", byPerson, 0, "G1 approved by Tester", "phase: [")
	})
	gate := view.GateMetrics{
		Gate: state.G1, Decisions: 4, Approvals: 2, Declines: 2, ApprovalRate: new(0.5),
		Burden: view.BurdenMix{HeavyCorrection: 1, Unrecorded: 1}, LatencySeconds: new(int64(300)), Timed: 2,
	}
	want := view.Metrics{
		Runs: 4, Gates: []view.GateMetrics{{Gate: state.G0}, gate, {Gate: state.G2}, {Gate: state.G3}},
		Roles:   []view.RoleMetrics{{Role: state.Architect, Jobs: 2, Failed: 1, Bounces: 1, Units: 1, Rounds: 1, Tried: 1, FirstTryRate: new(0.0), CostUSD: 1.75, Estimated: true}},
		Repeats: []view.Repeat{{Cause: "unrecorded", Jobs: 1, CostUSD: 0.5, Share: 0.2857}}, RepeatShare: 0.2857,
		Reviews: []view.ReviewCount{}, CostUSD: 1.75, Skipped: []string{"broken"},
	}
	if !reflect.DeepEqual(m, want) {
		t.Errorf("got  %+v\nwant %+v", m, want)
	}
}

func TestMetricsTimeAWaitThroughPausesAndReusedSlugs(t *testing.T) {
	t.Parallel()
	m := measureHistory(t, func(h *importedHistory) {
		// An earlier run of the same name was merged, and its folder since removed.
		h.commit("run/a", "a", byPerson, 0, "staged by Tester", stateWith(t, state.Gate{}))
		h.commit("run/a", "a", byBot, 1, "bounced plan.md — re-dispatching architect", "")
		h.commit("run/a", "a", byPerson, 5, "G1 declined by Tester", "")
		h.commit("run/a", "a", byPerson, 1000, "staged by Tester", "")
		h.commit("run/a", "a", byBot, 1100, "metered architect $1.00", "")
		h.commit("run/a", "a", byPerson, 1200, "paused by Tester", "")
		h.commit("run/a", "a", byPerson, 1300, "resumed to plan by Tester", "")
		h.commit("run/a", "a", byPerson, 1400, "G1 approved by Tester", stateWith(t, state.Gate{Approved: true, By: "Tester"}))
	})
	if g := m.Gates[1]; g.Decisions != 1 || g.Approvals != 1 || g.LatencySeconds == nil || *g.LatencySeconds != 300 || len(m.Roles) > 0 {
		t.Errorf("got %+v and roles %+v; want one approval after 300 s", g, m.Roles)
	}
}

func TestMetricsGiveEachRepeatItsCause(t *testing.T) {
	t.Parallel()
	job := func(role state.Role, task string, cause next.Cause, outcome state.Outcome, usd float64) state.Entry {
		return state.Entry{Job: "r/job", Role: role, Task: task, Cause: cause, Outcome: outcome, CostUSD: &usd}
	}
	const landed = state.OutcomeLanded
	ledger := stateWith(t, state.Gate{},
		job(state.Analyst, "", "", landed, 1), job(state.Analyst, "", next.CauseStyle, landed, 0.25),
		job(state.Architect, "", "", state.OutcomeHostFault, 0.75), job(state.Architect, "", "", landed, 3),
		job(state.Implementer, "01-a", "", landed, 2), job(state.Reviewer, "01-a", "", landed, 1),
		job(state.Implementer, "02-b", "", state.OutcomeChecksFailed, 2), job(state.Implementer, "02-b", "", landed, 1),
		job(state.Reviewer, "02-b", "", landed, 1),
		job(state.Implementer, "02-b", next.CauseFix, landed, 2), job(state.Reviewer, "02-b", "", landed, 1),
		job(state.Implementer, "01-a", next.CauseUpdate, landed, 5),
		state.Entry{Job: "r/running", Role: state.Verifier})
	m := measureHistory(t, func(h *importedHistory) { h.commit("run/r", "r", byPerson, 0, "staged by Tester", ledger) })
	var got []string
	for _, r := range m.Roles {
		got = append(got, fmt.Sprint(r.Role, " ", view.Percent(r.FirstTries, r.Tried)))
	}
	for _, r := range m.Repeats {
		got = append(got, fmt.Sprint(r.Cause, " ", r.Jobs, " ", r.Percent()))
	}
	want := []string{
		"analyst 0%", "architect 100%", "implementer 50%", "reviewer 100%", "verifier -",
		"update 1 25%", "fix 2 15%", "checks-failed 1 5%", "host-fault 1 3%", "style 1 1%",
	}
	if !slices.Equal(got, want) || m.RepeatShare != 0.5 || m.Roles[0].Bounces != 1 {
		t.Errorf("got %q, a share of %v and %d bounces\nwant %q, 0.5 and 1", got, m.RepeatShare, m.Roles[0].Bounces, want)
	}
}

func TestMetricsFlagOverTriggering(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		approvals, declines int
		want                bool
	}{{4, 0, false}, {5, 0, true}, {9, 1, false}, {10, 1, true}} {
		m := measureHistory(t, func(h *importedHistory) {
			for i := range c.approvals + c.declines {
				slug, verb := fmt.Sprint("r", i), "approved"
				if i >= c.approvals {
					verb = "declined"
				}
				h.commit("run/"+slug, slug, byPerson, i, "G1 "+verb+" by Tester", stateWith(t, state.Gate{}))
			}
		})
		if got := m.Gates[1]; got.OverTriggering != c.want || got.Approvals != c.approvals || got.Declines != c.declines {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestMetricsOfGatelineRuns(t *testing.T) {
	t.Parallel()
	folder := os.DirFS(testenv.Conformance(t, "gateline"))
	names, err := fs.Glob(folder, "runs/*/state.yaml")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, name := range names {
		raw, err := fs.ReadFile(folder, name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(raw)
	}
	m, err := viewHistory(t, files, func(*importedHistory) {}).Metrics(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(m.Runs, " runs")
	for _, g := range m.Gates {
		got += fmt.Sprintf(", %s %d/%d", g.Gate, g.Approvals, g.Decisions)
	}
	if want := "7 runs, G0 3/4, G1 4/4, G2 1/1, G3 1/1"; got != want || len(m.Skipped) > 0 {
		t.Errorf("got %s, skipping %v; want %s", got, m.Skipped, want)
	}
}

// longRuns returns a function that measures 20 runs of so many commits each, with
// a ledger entry for every two commits and a decision for every twenty.
func longRuns(tb testing.TB, commits int) func() {
	const runs = 20
	entry := state.Entry{At: "2026-01-01T00:00:00.000Z", Role: state.Implementer, Task: "01-a", CostUSD: new(0.1)}
	final := stateWith(tb, state.Gate{}, slices.Repeat([]state.Entry{entry}, commits/2)...)
	viewer := viewHistory(tb, map[string]string{"README.md": "x\n"}, func(h *importedHistory) {
		for run := range runs {
			slug := fmt.Sprint("r", run)
			h.commit("run/"+slug, slug, byPerson, 0, "staged by Tester", final)
			for i := 1; i < commits; i++ {
				if i%20 == 19 {
					h.commit("run/"+slug, slug, byPerson, i, "G2 declined by Tester", "")
				} else {
					h.commit("run/"+slug, slug, byBot, i, "metered implementer(01-a r1) $0.10", "")
				}
			}
		}
	})
	return func() {
		if m, err := viewer.Metrics(tb.Context()); err != nil || m.Gates[2].Declines != runs*commits/20 {
			tb.Fatal(m.Gates, err)
		}
	}
}

// The bytes allocated stand for the work done, since no clock is steady enough.
func TestMetricsAreLinear(t *testing.T) {
	allocated := func(commits int) float64 {
		measure := longRuns(t, commits)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		measure()
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	growth := allocated(400) / allocated(40)
	t.Logf("ten times the commits take %.1f times the memory", growth)
	if growth > 12 {
		t.Error("that is more than linear")
	}
}

func BenchmarkMetrics(b *testing.B) {
	for _, commits := range []int{40, 400} {
		b.Run(fmt.Sprint("commits=", commits), func(b *testing.B) {
			for measure := longRuns(b, commits); b.Loop(); {
				measure()
			}
		})
	}
}

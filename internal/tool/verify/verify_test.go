package verify_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
	"github.com/stile/stile/internal/tool/verify"
	"github.com/stile/stile/internal/ui/cli"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func audit(tb testing.TB, dir string) *verify.Result {
	tb.Helper()
	store := must(record.Open(tb.Context(), dir))
	defer store.Close()
	result := must(verify.Verify(tb.Context(), store, verify.Request{}))
	if err := result.Response.Validate(); err != nil {
		tb.Fatal(err)
	}
	return result
}

func TestGatelineRuns(t *testing.T) {
	t.Parallel()
	runs, dir := testenv.Conformance(t, "gateline", "runs"), testenv.Repo(t, nil)
	if err := os.CopyFS(filepath.Join(dir, "runs"), os.DirFS(runs)); err != nil {
		t.Fatal(err)
	}
	testenv.Git(t, dir, "add", "-A")
	testenv.Git(t, dir, "commit", "-qm", "Bring the runs")

	result := audit(t, dir)
	if want := len(must(filepath.Glob(filepath.Join(runs, "*", record.StateFile)))); len(result.Runs) != want || want == 0 {
		t.Errorf("%d runs were audited, want %d", len(result.Runs), want)
	}
	for _, run := range result.Runs {
		said := slices.ContainsFunc(run.NotChecked, func(gap string) bool { return strings.Contains(gap, "no decision log") })
		if !run.Passed() || !said {
			t.Errorf("%s: findings %v, not checked %q", run.Slug, run.Findings, run.NotChecked)
		}
	}
}

// A run with no decision log is held to its subjects and authors.
func TestGatelineHistory(t *testing.T) {
	t.Parallel()
	const staged = "run: r\nbranch: run/r\nphase: plan\nprofile: patch\ngates:\n  G1: {approved: false}\n  G2: {approved: false}\n"
	approved := strings.Replace(staged, "approved: false", "approved: true, by: Tester", 1)
	for _, tt := range []struct{ name, author, subject, manifest, want string }{
		{"in the grammar", "Tester", "state(r): G1 approved by Tester [burden: confirmation]", "", ""},
		{"synced", "Other", "state(r): G1 approved by Tester [synced from PR #4]", "", ""},
		{"by hand", "Tester", "Approve the plan", "", "advisory " + lint.UnauthorizedChange},
		{"by the engine", "gateline-orchestrator", "state(r): G1 approved by Tester", "", "blocking " + lint.UnauthorizedChange},
		{
			"with approvers", "Tester", "state(r): G1 approved by Tester",
			"approvers: [{name: A, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}]\n",
			"blocking " + lint.UntrustedDecision,
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			dir := testenv.Repo(t, map[string]string{"stile.yaml": tt.manifest})
			testenv.Git(t, dir, "switch", "-qc", "run/r")
			for _, commit := range [][3]string{{staged, "Tester", "Begin"}, {approved, tt.author, tt.subject}} {
				testenv.Write(t, dir, map[string]string{"runs/r/state.yaml": commit[0]})
				testenv.Git(t, dir, "add", "-A")
				testenv.Git(t, dir, "-c", "user.name="+commit[1], "commit", "-qm", commit[2])
			}
			var got []string
			for _, f := range audit(t, dir).Response.Findings {
				got = append(got, fmt.Sprint(f.Severity, " ", f.Class))
			}
			if strings.Join(got, ", ") != tt.want {
				t.Errorf("found %q, want %q", got, tt.want)
			}
		})
	}
}

func TestWorkBeforeItsGate(t *testing.T) {
	t.Parallel()
	findings := audit(t, longRun(t, 4, false)).Response.Findings
	if len(findings) != 1 || findings[0].Class != lint.SkippedGate || !strings.Contains(findings[0].What, "dispatches the implementer although G1") {
		t.Errorf("found %v", findings)
	}
}

// BenchmarkVerify audits a run of 40 commits and one of 400.
func BenchmarkVerify(b *testing.B) {
	cli.TuneMemory() // as in the program
	for _, commits := range []int{40, 400} {
		b.Run(fmt.Sprint("commits-", commits), func(b *testing.B) {
			dir := longRun(b, commits, true)
			runtime.GC() // what made the history is no part of reading it
			for b.Loop() {
				if run := audit(b, dir).Runs[0]; len(run.Findings) > 0 || run.Replayed != commits {
					b.Fatalf("%d commits replayed, with findings %v", run.Replayed, run.Findings)
				}
			}
		})
	}
}

// longRun returns a repository with one run of that many commits. After the
// first few they dispatch and meter a job in turn, and one pair in ten pauses
// and resumes instead.
func longRun(tb testing.TB, commits int, approved bool) string {
	tb.Helper()
	ctx, dir := tb.Context(), testenv.Repo(tb, nil)
	store := must(record.Open(ctx, dir))
	defer store.Close()
	desk := must(decision.Open(ctx, store))
	must(desk.Stage(ctx, decision.Draft{Intent: "a long run", Slug: "r"}))
	s := must(desk.Arm(ctx, "r", ""))
	if approved {
		s = must(desk.Approve(ctx, decision.Approval{Slug: "r", Gate: state.G1}))
	}
	st, log := s.State.Clone(), s.RawLog
	// Writing a whole ledger at every commit would take minutes, so the text of
	// each entry is made once.
	var stream bytes.Buffer
	var ledger []byte
	fmt.Fprintf(&stream, "reset refs/heads/run/r\nfrom %s\n", s.Run.Commit)
	entries := 0
	for i := range commits - len(s.Decisions) {
		author, subject, last := record.Bot(), state.Subject{Slug: "r", Verb: state.VerbDispatched, Text: "implementer"}, ""
		const entry = "    - at: 2026-01-01T00:00:00.000Z\n      role: implementer\n      task: 01-r\n      round: 1\n      adapter: test\n" +
			"      model: null\n      engine: host:1\n      job: r/%03d-implementer\n      tokens_in: %s\n      tokens_out: %[2]s\n      cost_usd: %s\n"
		switch {
		case i%20 >= 18:
			action := trust.Pause
			author, subject = desk.Person, state.Subject{Slug: "r", Verb: state.VerbPaused, By: desk.Person.Name}
			if st.Phase = state.PhasePaused; i%2 == 1 {
				action, subject.Verb, subject.Phase, st.Phase = trust.Resume, state.VerbResumed, s.State.Phase, s.State.Phase
			}
			log = must(trust.Append(log, "r", trust.Decision{Action: action, By: subject.By, Ledger: entries}, nil))
		case i%2 == 0:
			last = fmt.Sprintf(entry, entries, "null", "null")
		default:
			ledger = fmt.Appendf(ledger, entry, entries, "1000", "0.01")
			entries++
			subject.Verb, st.Budget.SpentUSD = state.VerbMetered, float64(entries)/100
		}
		raw := bytes.Replace(must(state.New(*st)), []byte("ledger: []\n"), slices.Concat([]byte("ledger:\n"), ledger, []byte(last)), 1)
		fmt.Fprintf(&stream, "commit refs/heads/run/r\ncommitter %s <%s> %d +0000\ndata <<END\n%s\nEND\n", author.Name, author.Email, 2e9+i, subject)
		if subject.Human() {
			fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", s.Run.Path(record.LogFile), len(log), log)
		}
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", s.Run.Path(record.StateFile), len(raw), raw)
	}
	must(store.Repo.Exec(ctx, git.Cmd{Args: []string{"fast-import", "--quiet"}, Stdin: &stream}))
	return dir
}

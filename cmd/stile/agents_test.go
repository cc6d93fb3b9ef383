package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stile/stile/internal/dev/agenttest"
	"github.com/stile/stile/internal/dev/modelserver"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
)

const (
	paginate = `package page

// Paginate counts the pages that n items fill.
func Paginate(n, size int) int { return n/size + 1 }
`
	paginateFix  = "(n + size - 1) / size"
	paginateTest = `package page

import "testing"

func TestFullPage(t *testing.T) {
	if Paginate(10, 10) != 1 {
		t.Error("a full page is followed by an empty one")
	}
}
`
	paginateReview = `# Review Report: %s

**Verdict:** approve
**Round:** 1 of 3
**Diff reviewed:** the whole task

## Findings

None.

## Coverage

I read the whole change and its test.

| Requirement | Where | Mechanism checked | Status |
|---|---|---|---|
| Page count | page.go:4 | The division rounds up | ✓ |

## Boundary check

The diff touches only the function and its test.
`
)

// fixPaginate plays both roles of a patch run. It first asks the shell where
// and what it is, and approves only if its own workspace holds the fix.
func fixPaginate(req modelserver.Request) modelserver.Reply {
	if len(req.Results) == 0 {
		return modelserver.Shell(`echo "|$STILE_ROLE|$STILE_TASK|$(pwd)|$STILE_ARTIFACT|"; cat page.go; test -e ~/.ssh/key || echo keys hidden`)
	}
	fields := strings.Split(req.Results[0], "|")
	if len(fields) < 6 {
		return modelserver.Say("verdict: escalate\nopen: shell said " + req.Results[0])
	}
	role, task, dir, artifact, source := state.Role(fields[1]), fields[2], fields[3], fields[4], fields[5]
	var work []modelserver.Reply
	switch {
	case role == state.Implementer:
		work = append(work, modelserver.Write(filepath.Join(dir, "page_test.go"), paginateTest),
			modelserver.Shell("sed -i 's#n/size + 1#"+paginateFix+"#' page.go"))
	case role == state.Reviewer && strings.Contains(source, paginateFix):
		work = append(work, modelserver.Write(filepath.Join(dir, artifact), fmt.Sprintf(paginateReview, task)))
	}
	if step := len(req.Results) - 1; step < len(work) {
		return work[step]
	}
	return modelserver.Say("verdict: done\nchanged: see diff\nran: none\nevidence: none\nopen: none")
}

// TestRealAgentFinishesAPatchRun is a new user's first run: their own
// repository, a feature branch, work in progress, and no stile.yaml.
func TestRealAgentFinishesAPatchRun(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		var confined atomic.Bool
		server := agent.Serve(func(req modelserver.Request) modelserver.Reply {
			if len(req.Results) > 0 && strings.Contains(req.Results[0], "keys hidden") {
				confined.Store(true)
			}
			return fixPaginate(req)
		})
		testenv.Write(t, agent.Home, map[string]string{".ssh/key": ""})
		u := newUser(t)
		u.git("switch", "-q", "-c", "feature")
		u.git("commit", "-q", "--allow-empty", "-m", "Begin the feature")
		testenv.Write(t, u.dir, map[string]string{"page.go": paginate + "\n// Unsaved thought.\n", "staged.txt": "staged\n", "notes.txt": "untracked\n"})
		u.git("add", "staged.txt")
		before := u.checkout()

		u.stile(8, "start", "fix the off-by-one in Paginate", "--runner", agent.Name)
		slug := u.waitingFor("gate", "G1").Slug
		if n := server.Answers(); n > 0 {
			t.Errorf("%d model calls were paid for before G1", n)
		}
		u.stile(0, "approve", slug, "G1")
		u.stile(8, "run", slug, "--runner", agent.Name)
		u.waitingFor("gate", "G2")
		u.stile(0, "approve", slug, "G2")
		u.stile(0, "run", slug, "--runner", agent.Name)

		run, branch := u.state(slug), "run/"+slug
		// Only Codex as root does without Stile's sandbox.
		if want := agent.Name != "codex" || os.Geteuid() != 0; confined.Load() != want {
			t.Errorf("the agent was confined: %v, want %v", confined.Load(), want)
		}
		if run.Phase != state.PhaseDone {
			t.Errorf("phase: %s", run.Phase)
		}
		for file, want := range map[string]string{"page.go": strings.Replace(paginate, "n/size + 1", paginateFix, 1), "page_test.go": paginateTest} {
			if got := u.git("show", branch+":"+file); got != strings.TrimSpace(want) {
				t.Errorf("%s:\n%s", file, got)
			}
		}
		if got := u.git("diff", "--name-only", "feature", branch, "--", ":!runs"); got != "page.go\npage_test.go" {
			t.Errorf("the run changed:\n%s", got)
		}
		if got := u.git("grep", "-l", "The division rounds up", branch, "--", "runs/"+slug+"/review*"); got == "" {
			t.Error("no review on the branch")
		}
		wantLedger(t, run, agent.Name, server.Answers())
		if after := u.checkout(); after != before {
			t.Errorf("the checkout was:\n%s\nand is:\n%s", before, after)
		}
	})
}

// wantLedger requires two priced jobs that account for every answer of the model.
func wantLedger(t *testing.T, run *state.State, agent string, answers int64) {
	t.Helper()
	ledger := run.Budget.Ledger
	if len(ledger) != 2 || ledger[0].Role != state.Implementer || ledger[1].Role != state.Reviewer {
		t.Fatalf("ledger: %+v", ledger)
	}
	var in, cached, out int64
	for _, entry := range ledger {
		if entry.Adapter != agent || entry.Session == "" || entry.TokensIn == nil || entry.TokensOut == nil || entry.CostUSD == nil || *entry.CostUSD <= 0 {
			t.Fatalf("entry: %+v", entry)
		}
		in, cached, out = in+*entry.TokensIn, cached+entry.TokensCached, out+*entry.TokensOut
	}
	if in != answers*modelserver.TokensIn || cached != answers*modelserver.TokensCached || out != answers*modelserver.TokensOut {
		t.Errorf("after %d answers the ledger has %d in, %d cached, %d out", answers, in, cached, out)
	}
}

func TestRealAgentRefusalsReachTheInbox(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, agent *agenttest.Agent) {
		agent.Serve(fixPaginate)
		u := newUser(t)
		testenv.Write(t, u.dir, map[string]string{"stile.yaml": "backoff: 0s\n"})
		u.stile(8, "start", "fix the off-by-one in Paginate", "--runner", agent.Name)
		slug := u.waitingFor("gate", "G1").Slug
		u.stile(0, "approve", slug, "G1")

		for _, refusal := range []modelserver.Reply{
			{Status: http.StatusUnauthorized, Text: "Key revoked"},
			{Status: http.StatusTooManyRequests, Text: "Too Many Requests"},
		} {
			agent.Serve(modelserver.Steps(refusal))
			u.stile(8, "run", slug, "--runner", agent.Name)
			summary := u.waitingFor("host-fault", "").Summary
			if !strings.Contains(summary, refusal.Text) && !strings.Contains(summary, strconv.Itoa(refusal.Status)) {
				t.Errorf("the inbox does not name the %d: %s", refusal.Status, summary)
			}
			if run := u.state(slug); run.Budget.SpentUSD != 0 || run.Tasks[0].Status == state.TaskFailed {
				t.Errorf("after a %d: spent %v, task %s", refusal.Status, run.Budget.SpentUSD, run.Tasks[0].Status)
			}
		}

		agent.Serve(fixPaginate)
		u.stile(8, "run", slug, "--runner", agent.Name)
		u.waitingFor("gate", "G2")
	})
}

// A user works in a repository that holds the faulty Paginate.
type user struct {
	t   *testing.T
	dir string
}

func newUser(t *testing.T) user {
	return user{t, testenv.Repo(t, map[string]string{"go.mod": "module page\n", "page.go": paginate})}
}

func (u user) git(args ...string) string {
	u.t.Helper()
	return testenv.Git(u.t, u.dir, args...)
}

// stile runs the program, requires its exit code and returns its stdout.
func (u user) stile(code int, args ...string) []byte {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), "stile", args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = u.dir, &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		u.t.Fatal(err)
	}
	u.t.Logf("$ stile %s\n%s%s", strings.Join(args, " "), &stderr, &stdout)
	if got := cmd.ProcessState.ExitCode(); got != code {
		u.t.Fatalf("exit code %d, want %d", got, code)
	}
	return stdout.Bytes()
}

type inboxItem struct{ Slug, Kind, Gate, Summary string }

// waitingFor requires that the inbox holds one item, of this kind and gate.
func (u user) waitingFor(kind, gate string) inboxItem {
	u.t.Helper()
	var inbox struct{ Items []inboxItem }
	if err := json.Unmarshal(u.stile(0, "inbox", "--json"), &inbox); err != nil {
		u.t.Fatal(err)
	}
	if len(inbox.Items) != 1 || inbox.Items[0].Kind != kind || inbox.Items[0].Gate != gate {
		u.t.Fatalf("want one item: %s %s", kind, gate)
	}
	return inbox.Items[0]
}

func (u user) state(slug string) *state.State {
	u.t.Helper()
	run, err := state.Parse([]byte(u.git("show", "run/"+slug+":runs/"+slug+"/state.yaml")))
	if err != nil {
		u.t.Fatal(err)
	}
	return run
}

// checkout describes HEAD, the index and the files, ignored ones included.
func (u user) checkout() string {
	u.t.Helper()
	notes, err := os.ReadFile(filepath.Join(u.dir, "notes.txt"))
	if err != nil {
		u.t.Fatal(err)
	}
	return u.git("status", "--porcelain=v2", "--branch", "--ignored", "--untracked-files=all") + "\n" + u.git("diff") + "\n" + string(notes)
}

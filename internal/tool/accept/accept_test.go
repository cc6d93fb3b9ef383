package accept_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/text/jsondoc"
	"github.com/stile/stile/internal/tool/accept"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

func command(run string) agc.Check { return agc.Check{Kind: agc.CheckCommand, Run: run} }

func listed(id string, checks ...agc.Check) aac.Criterion {
	return aac.Criterion{ID: id, Class: id, Statement: "It works.", Kind: aac.Enumerable, Cases: &aac.Cases{IDs: []string{"one"}}, Checks: checks}
}

func contractOf(criteria ...aac.Criterion) *aac.Contract {
	return &aac.Contract{
		AAC: aac.Version, Identity: aac.Identity{ID: "c ${{ x }}", Revision: 1, Fingerprint: aac.Fingerprint(criteria)},
		Subject: aac.Subject{Kind: agc.SubjectDiff, Scope: []string{"src"}}, Authority: aac.Authority{Kind: aac.AuthorityOther, Ref: "r"},
		Criteria: criteria, Budget: aac.Budget{Extensions: 1},
	}
}

func run(t *testing.T, req accept.Request, criteria ...aac.Criterion) agc.Response {
	t.Helper()
	var err error
	if req.Contract.Data, err = jsondoc.Marshal(contractOf(criteria...)); err != nil {
		t.Fatal(err)
	}
	response, err := accept.Run(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	if err := response.Validate(); err != nil {
		t.Fatal(err)
	}
	return response
}

func TestUnrulyCheckIsEndedAndFails(t *testing.T) {
	t.Parallel()
	for script, tc := range map[string]struct {
		timeout time.Duration
		want    string
	}{
		"sleep 600":         {100 * time.Millisecond, "timed out"},
		"cat /dev/zero":     {0, "limit of 64 MiB"},
		"sleep 600 & true":  {0, "left processes running"},
		"no-such-program-x": {0, "cannot start"},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			r := run(t, accept.Request{Dir: t.TempDir(), Timeout: tc.timeout}, listed("a", command(script)))
			if r.Verdict != agc.Block || !strings.Contains(r.Text(), tc.want) {
				t.Errorf("got:\n%.2000q", r.Text())
			}
		})
	}
}

func TestSubjectFingerprintFollowsTheScope(t *testing.T) {
	t.Parallel()
	files := map[string]string{"src/a": "1", "other": "1"}
	plain := t.TempDir()
	testenv.Write(t, plain, files)
	for _, dir := range []string{plain, testenv.Repo(t, files)} {
		after := func(name string) string {
			testenv.Write(t, dir, map[string]string{name: "2"})
			return run(t, accept.Request{Dir: dir}, listed("a", command("true"))).Subject.Fingerprint
		}
		if first, outside, inside := after("other"), after("another"), after("src/new"); first != outside || first == inside {
			t.Errorf("got %s, %s, %s", first, outside, inside)
		}
	}
}

const corpus = "it's rows.jsonl"

func awkwardWorkflow(t *testing.T) []byte {
	t.Helper()
	condition := agc.Check{Kind: agc.CheckCondition, Condition: "It holds."}
	text, err := accept.Workflow(contractOf(
		listed("1: a/b", command("false\necho \"a: #b\" '${{ github.sha }}' >out"), command("true")),
		listed("1 a b", agc.Check{Kind: agc.CheckPreview, Run: "lint --dry-run"}, agc.Check{Kind: agc.CheckPreview}),
		aac.Criterion{ID: "行", Kind: aac.Bounded, Domain: &aac.Domain{File: aac.File{Artifact: corpus, Fingerprint: agc.Fingerprint([]byte("row\n"))}}, Checks: []agc.Check{command("true")}},
		aac.Criterion{ID: "j", Kind: aac.Judgment, Checks: []agc.Check{condition}},
	), accept.WorkflowOptions{Setup: "echo ready"})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	lint := exec.CommandContext(t.Context(), testenv.Program(t, "actionlint"), "-shellcheck=", "-")
	lint.Stdin = strings.NewReader(string(awkwardWorkflow(t)))
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestWorkflowJobs(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "sha256sum")
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal(awkwardWorkflow(t), &workflow); err != nil || len(workflow.Jobs) != 5 {
		t.Fatalf("got %+v, %v", workflow, err)
	}
	dir := t.TempDir()
	passes := func(job string) bool {
		for _, step := range workflow.Jobs[job].Steps {
			// The one expression that a command can hold.
			sh := exec.CommandContext(t.Context(), "sh", "-c", strings.ReplaceAll(step.Run, "${{ '$' }}", "$"))
			if sh.Dir = dir; sh.Run() != nil {
				return false
			}
		}
		return true
	}
	if !passes("command-1-a-b") {
		t.Error("a script fails although its last command passes")
	}
	if out, _ := os.ReadFile(filepath.Join(dir, "out")); string(out) != "a: #b ${{ github.sha }}\n" {
		t.Errorf("the command is altered: it printed %q", out)
	}
	if passes("preview-1-a-b_4") {
		t.Error("a preview passes with no gate to run")
	}
	for content, want := range map[string]bool{"row\n": true, "row\nanother\n": false} {
		if testenv.Write(t, dir, map[string]string{corpus: content}); passes("command") != want {
			t.Errorf("with the domain %q the job's success is %v", content, !want)
		}
	}
}

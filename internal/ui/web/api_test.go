package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/view"
)

// verdict returns the body of a decision on a gate of the run "a", as it now stands.
func (s *site) verdict(gate, more string) string {
	s.Helper()
	return fmt.Sprintf(`{"gate":%q,"packet":%q%s}`, gate, fetch[view.Packet](s, "/runs/a/gates/"+gate).Digest, more)
}

func TestEveryDecision(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve("ui")
	s.post("/runs", `{"intent":"fix it","slug":"a","checks":["test -s page.txt"],"surface":["page.txt"],"budget_usd":5}`, 200, `"staged"`)
	s.post("/runs/a/arm", "", 200)
	s.post("/runs/a/arm", "", 409)
	s.post("/runs/b/arm", "", 404)
	s.post("/runs/a/pause", `{"note":"lunch"}`, 200)
	s.get("/runs/a", "lunch", `action="/api/runs/a/resume"`)
	s.post("/runs/a/resume", `{"budget_usd":2}`, 409, "“Budget” must be above")
	s.post("/runs/a/resume", `{"budget_usd":7}`, 200, `"done":"limit set"`, "decide on the brief")
	s.post("/runs/a/close", `{"as":"obsolete","note":"no need"}`, 200)
	s.get("/runs/a", "Closed as obsolete by Tester")
	s.post("/runs/a/reopen", "", 200)

	// An approval holds to the packet that was seen, and an edit to the text.
	seen := s.verdict("G1", "")
	brief := fetch[struct{ Text, Blob string }](s, "/runs/a/files/intent-brief.md")
	edit := func(text string) string {
		quoted, _ := json.Marshal(text)
		return fmt.Sprintf(`{"file":"intent-brief.md","blob":%q,"text":%s}`, brief.Blob, quoted)
	}
	s.post("/runs/a/edit", edit("# Nothing\n"), 409, `"class":"missing-section"`)
	s.post("/runs/a/edit", edit(brief.Text), 200, "nothing was changed")
	s.post("/runs/a/edit", edit(brief.Text+"\nAnd one thing more.\n"), 200)
	s.post("/runs/a/edit", edit(brief.Text), 409, "has changed since")
	s.post("/runs/a/approve", seen, 409, "has changed since you saw it")
	s.post("/runs/a/approve", `{"gate":"G1"}`, 400, "packet is required")
	s.post("/runs/a/approve", s.verdict("G1", `,"burden":"huge"`), 400, "huge")
	s.post("/runs/a/approve", s.verdict("G1", `,"notes":"x"`), 400, `unknown field \"notes\"`)
	s.post("/runs/a/approve", "{", 400)
	s.post("/runs/a/resolve", `{"note":"x"}`, 400, "index is required")
	s.post("/runs/a/approve", s.verdict("G1", `,"burden":"heavy-correction","note":"go"`), 200)

	s.stile("run")
	s.post("/runs/a/route", `{"note":"mend page.txt"}`, 200, `{"tasks":["01-a"]}`)
	s.post("/runs/a/approve", s.verdict("G2", `,"comments":[{"path":"page.txt","line":1,"text":"no"}]`), 400, "only a decline")
	s.post("/runs/a/decline", s.verdict("G2", `,"comments":[{"path":"none.txt","line":1,"text":"no"}]`), 400, "none.txt")
	s.post("/runs/a/tell", `{"note":"be brief"}`, 200, "as request N1")
	s.post("/runs/a/withdraw", `{"request":"N1"}`, 200, "N1 withdrawn")
	s.post("/runs/a/pause", `{"now":true}`, 200)
	s.post("/runs/a/revise", `{"to":"implement","note":"once more"}`, 200, "once an engine is running")
	s.stile("run")
	testenv.Git(t, s.dir, "commit", "--allow-empty", "-qm", "Move the base on")
	s.get("/runs/a", "1 commit behind", `action="/api/runs/a/update"`)
	s.post("/runs/a/update", "", 200, "merged main")
	s.stile("run")
	s.post("/runs/a/approve", s.verdict("G2", ""), 200)
	s.post("/runs/a/land", `{"squash":true}`, 200, "landed on main")
	if _, err := os.Stat(filepath.Join(s.dir, "page.txt")); err != nil {
		t.Error(err)
	}
	run := fetch[view.Detail](s, "/runs/a")
	if !run.Landed || *run.LimitUSD != 7 || run.IDPattern != artifact.IDPattern {
		t.Errorf("the run is %+v", run)
	}
	s.get("/runs/a/history", "heavy-correction", "unsigned")
	for _, path := range []string{"/runs/b", "/runs/a/gates/G0", "/runs/a/gates/G9", "/runs/a/files/none.md", "/runs/a/diff?path=none"} {
		s.call("GET", path, "", http.StatusNotFound, "<h2>This page cannot be shown")
		s.call("GET", "/api"+path, "", http.StatusNotFound, `{"error":`)
	}

	testenv.Write(t, s.dir, map[string]string{"stile.local.yaml": "jobz: 1\n"})
	s.call("GET", "/", "", http.StatusBadRequest, "jobz")
}

// everyPage fetches all that can be shown of each run, as a page and as JSON.
func (s *site) everyPage() (runs []view.Run) {
	s.Helper()
	paths := []string{"/inbox", "/runs", "/metrics", "/new"}
	runs = fetch[view.Status](s, "/runs").Runs
	for _, run := range runs {
		home := "/runs/" + run.Slug
		paths = append(paths, home, home+"/history", home+"/files/")
		if run.Problem == nil {
			paths = append(paths, home+"/diff")
		}
		for gate := range run.Gates {
			paths = append(paths, home+"/gates/"+string(gate))
		}
	}
	for _, path := range paths {
		if strings.Contains(s.get(path, "</html>"), "ZgotmplZ") || !json.Valid([]byte(s.get("/api"+path))) {
			s.Errorf("%s is spoilt", path)
		}
	}
	return runs
}

func TestDemoHasRunsInEveryState(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	s := newSite(t, nil).serve("demo", "--web", "--dir", t.TempDir())
	var states []string
	for _, run := range s.everyPage() {
		states = append(states, string(run.Phase))
	}
	for _, item := range fetch[view.Inbox](s, "/inbox").Items {
		states = append(states, string(item.Kind))
		if item.Kind == "gate" {
			states = append(states, string(*item.Gate))
		}
	}
	for want := range strings.FieldsSeq("staged G0 G1 G2 G3 stale escalation extension round-cap malformed paused done closed") {
		if !slices.Contains(states, want) {
			t.Errorf("no run is %s: %v", want, states)
		}
	}
	if page := s.get("/runs/help-pages/gates/G0", "The packet is malformed", "missing-section", `id="decline"`); strings.Contains(page, `id="approve"`) {
		t.Error("a malformed packet can be approved")
	}
	s.get("/runs/export-pages/gates/G0", "G0 is stale:", `class="added"`, `id="lead"`)
	s.get("/runs/export-pages/diff?since=G0&path=runs/export-pages/spec.md", "never fewer than one")
	s.get("/runs/log-pages", `value="grow"`, `value="close"`, `value="narrow"`)
	s.get("/runs/tab-note", `name="budget_usd"`)
	s.get("/runs/search-pages/gates/G1", "sh test/count.sh", "Compute with arithmetic expansion.", "full-pages", `href="/runs/search-pages/files/test/count.sh"`, `aria-describedby="def-R1"`, `id="def-R1"`)
	s.get("/runs/paging/gates/G2", `<h3 class="group">01-count`, "Pinned by the plan", "A page size of zero")
	s.get("/runs/paging/gates/G2", "declined this", `id="since-lib/range.sh"`, "Split into first and last.", "Each line now does one thing")
	s.get("/runs/sort-note", "In dispute")
	s.post("/runs/help-pages/resume", "", 200, `"done":"still stopped"`)
	s.get("/metrics", "over-triggering")
	if shown := fetch[view.Status](s, "/runs?show=waiting&q=NOTE+patch").Runs; len(shown) != 2 {
		t.Errorf("the filter kept %+v", shown)
	}
}

func TestGatelineRuns(t *testing.T) {
	t.Parallel()
	runs := testenv.Conformance(t, "gateline", "runs")
	s := newSite(t, nil)
	if err := os.CopyFS(filepath.Join(s.dir, "runs"), os.DirFS(runs)); err != nil {
		t.Fatal(err)
	}
	testenv.Git(t, s.dir, "add", ".")
	testenv.Git(t, s.dir, "commit", "-qm", "Add the runs")
	states, _ := filepath.Glob(filepath.Join(runs, "*", "state.yaml"))
	if shown := s.serve("ui").everyPage(); len(shown) != len(states) {
		t.Errorf("%d runs are shown, of %d", len(shown), len(states))
	}
	s.get("/runs/escalation-visibility-2", `<svg class="graph"`)
}

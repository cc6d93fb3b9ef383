package web_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/web"
)

// stream opens the event stream, and returns what waits for its next change.
func (s *site) stream(ctx context.Context) (next func()) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.origin+"/api/events", nil)
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	context.AfterFunc(ctx, func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() {
		for lines.Scan() {
			if lines.Text() == "event: change" {
				return
			}
		}
		s.Fatal("the stream ended:", lines.Err())
	}
}

// crowd opens 200 streams, has each hear of a change, and closes them.
func (s *site) crowd(branch string) {
	ctx, leave := context.WithTimeout(s.Context(), patience)
	defer leave()
	streams := make([]func(), 200)
	for i := range streams {
		streams[i] = s.stream(ctx)
		streams[i]()
	}
	testenv.Git(s, s.dir, "branch", branch)
	for _, next := range streams {
		next()
	}
}

// goroutinesAbove waits for the count to fall to a floor, and returns what stays above it.
func goroutinesAbove(floor int) int {
	for deadline := time.Now().Add(patience); runtime.NumGoroutine() > floor && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	return max(runtime.NumGoroutine()-floor, 0)
}

// idle serves an empty site, and returns it with the goroutines that that takes.
func idle(tb testing.TB) (*site, int) {
	s := newSite(tb, nil)
	s.inProcess(web.DefaultHost)
	s.get("/")
	return s, runtime.NumGoroutine()
}

// It counts the goroutines of the process, so it runs alone.
func TestStreamsLeakNothing(t *testing.T) {
	s, before := idle(t)
	s.crowd("run/a")
	if leaked := goroutinesAbove(before); leaked > 0 {
		t.Errorf("%d goroutines are left", leaked)
	}
}

func BenchmarkStreams(b *testing.B) {
	s, before := idle(b)
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	s.crowd("run/warm")
	goroutinesAbove(before)
	warm := heap()
	for i := 0; b.Loop(); i++ {
		s.crowd(fmt.Sprint("run/", i))
	}
	b.ReportMetric(float64(goroutinesAbove(before)), "goroutines-left")
	b.ReportMetric((heap()-warm)/float64(200*b.N), "B-left/stream")
}

func (s *site) pipe(input, line string) {
	s.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Stdin = s.dir, strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// stageMany makes staged runs, each on its own branch and each an item of the inbox.
func (s *site) stageMany(n int) {
	var commits strings.Builder
	for i := range n {
		slug := fmt.Sprintf("r%04d", i)
		raw, err := state.New(state.State{Run: slug, Branch: "run/" + slug, Phase: state.PhasePaused, PausedReason: state.ReasonStaged, Profile: state.Standard})
		if err != nil {
			s.Fatal(err)
		}
		fmt.Fprintf(&commits, "commit refs/heads/run/%s\ncommitter T <t@example.test> 1700000000 +0000\ndata 0\nfrom refs/heads/main^0\n", slug)
		for name, text := range map[string]string{"state.yaml": string(raw), "intent-brief.md": "# Intent Brief: Change " + slug + "\n"} {
			fmt.Fprintf(&commits, "M 100644 inline runs/%s/%s\ndata %d\n%s\n", slug, name, len(text), text)
		}
	}
	s.pipe(commits.String(), "git fast-import --quiet")
}

func TestPaging(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.stageMany(51)
	s.serve("ui")
	s.get("/runs?q=r00", "Page 1 of 2", `href="?page=2&amp;q=r00"`, "Change r0049")
	if last := fetch[view.Inbox](s, "/inbox?page=9").Items; len(last) != 1 || last[0].Slug != "r0050" {
		t.Errorf("the last page is %+v", last)
	}
	s.call("GET", "/api/runs?page=0", "", http.StatusBadRequest, "page must be")
	s.call("GET", "/api/runs?show=some", "", http.StatusBadRequest, "show must be one of")
}

// BenchmarkLists times warm pages over 1,000 runs, beside git alone listing the
// runs and reading their states.
func BenchmarkLists(b *testing.B) {
	s := newSite(b, nil)
	s.stageMany(1000)
	s.serve("ui").get("/", "1000 waiting")
	b.Run("git", func(b *testing.B) {
		for b.Loop() {
			s.pipe("", `git for-each-ref --format='%(objectname):runs/%(refname:lstrip=3)/state.yaml' refs/heads/run | git cat-file --batch --buffer >/dev/null`)
		}
	})
	for _, path := range []string{"/inbox", "/runs"} {
		b.Run(path[1:], func(b *testing.B) {
			for b.Loop() {
				s.get(path)
			}
		})
	}
}

// BenchmarkDiff times G2's page for a diff of 20,000 lines, and a page of its lines.
func BenchmarkDiff(b *testing.B) {
	s := newSite(b, map[string]string{"implementer.sh": "for i in $(seq 10); do seq -f 'line %g of a file that an agent wrote' 2000 >file$i.txt; done\n"})
	s.stile("start", "write a lot", "--slug=a")
	s.stile("approve", "a", "G1")
	s.stile("run")
	s.serve("ui")
	for name, path := range map[string]string{"packet": "/runs/a/gates/G2", "lines": "/runs/a/diff?path=file9.txt"} {
		b.Run(name, func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = len(s.get(path, "file9.txt"))
			}
			b.ReportMetric(float64(size), "B/page")
		})
	}
}

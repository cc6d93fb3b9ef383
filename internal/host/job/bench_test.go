//go:build unix

package job_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/job"
)

// BenchmarkJob times an agent that edits one of 5,000 files and then a check that
// is "true". Between its rounds it times bare git's two checkouts, commit and
// clean-up, and reports the ratio as x-git. A cold round starts with no workspace
// and deletes it afterwards; a pooled one does neither.
func BenchmarkJob(b *testing.B) {
	files := map[string]string{}
	for i := range 5000 {
		files[fmt.Sprintf("pkg%d/file%d.go", i/50, i)] = strings.Repeat(fmt.Sprintf("// This is file %d.\n", i), 100)
	}
	repo := open(b, testenv.Repo(b, files))
	testenv.Git(b, repo.Dir, "gc", "-q")
	const edited = "pkg0/file0.go"

	round := 0
	stile := func(b *testing.B) {
		round++
		id := fmt.Sprintf("bench/%d", round)
		execute(b, repo, agent(repo, id, "echo edited >"+edited))
		checked := execute(b, repo, job.Spec{ID: id + "-check", Commit: job.RefPrefix + id, Checks: []job.Check{{Run: "true"}}})
		if text, err := repo.ReadFile(checked.Tree, edited); string(text) != "edited\n" || !checked.Checks[0].Passed() {
			b.Fatalf("got %+v, %v", checked, err)
		}
	}
	bare := func(b *testing.B) {
		work, check := filepath.Join(b.TempDir(), "work"), filepath.Join(b.TempDir(), "check")
		testenv.Git(b, repo.Dir, "worktree", "add", "-q", "--detach", work, "main")
		must(b, os.WriteFile(filepath.Join(work, edited), []byte("edited\n"), 0o644))
		testenv.Git(b, work, "commit", "-qam", "Edit")
		testenv.Git(b, work, "worktree", "add", "-q", "--detach", check, "HEAD")
		testenv.Git(b, repo.Dir, "worktree", "remove", "--force", work)
		testenv.Git(b, repo.Dir, "worktree", "remove", "--force", check)
	}
	compare := func(b *testing.B, ours func(*testing.B)) {
		var floor time.Duration
		for b.Loop() {
			ours(b)
			b.StopTimer()
			start := time.Now()
			bare(b)
			floor += time.Since(start)
			b.StartTimer()
		}
		b.ReportMetric(float64(floor)/float64(b.N), "git-ns/op")
		b.ReportMetric(float64(b.Elapsed())/float64(floor), "x-git")
	}

	b.Run("cold", func(b *testing.B) {
		compare(b, func(b *testing.B) {
			stile(b)
			must(b, job.Remove(b.Context(), repo, "bench"))
		})
	})
	b.Run("pooled", func(b *testing.B) {
		stile(b)
		compare(b, stile)
	})
}

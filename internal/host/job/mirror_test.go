//go:build unix

package job_test

import (
	"os"
	"testing"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/runner"
)

func TestMirror(t *testing.T) {
	repo := newRepo(t)
	mirror, err := job.NewMirror(t.Context(), repo, job.Spec{ID: "r/far", Agent: &job.Agent{Role: state.Reviewer}})
	must(t, err)
	mirror.Spent(runner.Usage{TokensIn: 7, Known: true})
	mirror.Say("on a worker")
	if live := job.Running(repo); len(live) != 1 || live[0].ID != "r/far" || live[0].Role != state.Reviewer || live[0].Usage.TokensIn != 7 {
		t.Errorf("running: %+v", live)
	}
	// A worker in the same clone can run the job meanwhile.
	_, err = job.Execute(t.Context(), repo, job.Spec{ID: "r/far", Commit: "main"})
	must(t, err)
	must(t, mirror.Close())
	if live := job.Running(repo); len(live) != 0 {
		t.Errorf("running after Close: %+v", live)
	}

	must(t, job.PruneLogs(repo, time.Now().Add(-time.Hour)))
	if log, _ := os.ReadFile(job.LogPath(repo, "r/far")); string(log) != "stile: on a worker\n" {
		t.Errorf("log: %q", log)
	}
	must(t, job.PruneLogs(repo, time.Now().Add(time.Hour)))
	if _, err := os.Stat(job.LogPath(repo, "r/far")); err == nil {
		t.Error("an old log was kept")
	}
}

func TestKeepHoldsToTheFirstResult(t *testing.T) {
	repo := newRepo(t)
	first, err := job.Execute(t.Context(), repo, job.Spec{ID: "r/once", Commit: "main"})
	must(t, err)
	second := first
	second.Status = job.Failed
	if kept, err := job.Keep(t.Context(), repo, second, &manifest.Manifest{}, "runs"); err != nil || kept.Status != job.OK {
		t.Errorf("Keep: %+v, %v", kept, err)
	}
}

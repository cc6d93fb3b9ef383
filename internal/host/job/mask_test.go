//go:build unix

package job_test

import (
	"slices"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/secret"
)

const madeUp = "made-up-7f3a9c1e55"

func TestResultFromElsewhereIsMaskedHere(t *testing.T) {
	repo := newRepo(t)
	elsewhere := execute(t, repo, agent(repo, "fix/1", "echo "+madeUp+" | tee a.txt; mkdir -p runs/fix; cp a.txt runs/fix/spec.md"))
	testenv.Write(t, repo.Dir, map[string]string{".env": "DB_PASSWORD=" + madeUp})
	elsewhere.ID = "fix/2"
	kept, err := job.Keep(t.Context(), repo, elsewhere, &manifest.Manifest{Copy: []string{".env"}}, "runs")
	must(t, err)
	const marker = secret.Marker + "DB_PASSWORD"
	wantFile(t, repo, kept, "a.txt", marker+"\n")
	wantFile(t, repo, kept, "runs/fix/spec.md", marker+"\n")
	if kept.Text != marker || !slices.Equal(kept.Leaks, []job.Leak{{Path: "a.txt", Name: "DB_PASSWORD"}}) {
		t.Errorf("got %+v", kept)
	}
}

func TestSecretInAVeryLargeFile(t *testing.T) {
	testenv.Heavy(t)
	repo := newRepo(t)
	testenv.Write(t, repo.Dir, map[string]string{".env": "DB_PASSWORD=" + madeUp})
	spec := agent(repo, "fix/1", "head -c 70000000 /dev/zero >dump; cat .env >>dump")
	spec.Copy = []string{".env"}
	wantFile(t, repo, execute(t, repo, spec), "dump", secret.Marker+"DB_PASSWORD")
}

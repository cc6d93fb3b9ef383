package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/corpus"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/ui/demo"
)

// TestTheCacheChangesNoAnswer works on a copy of the demo's run at each of its commits.
func TestTheCacheChangesNoAnswer(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	dir, home, path := t.TempDir(), t.TempDir(), searchPath(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(testenv.MakeHome(home))
	run := func(argv ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, append(testenv.Vars(home), "PATH="+path)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", argv, err, out)
		}
		return string(out)
	}
	run("stile", "demo", "--yes", "--dir", dir)
	var originals []corpus.Original
	for commit := range strings.FieldsSeq(run("git", "rev-list", "main..run/"+demo.Slug)) {
		originals = append(originals, corpus.Original{Slug: demo.Slug, Commit: commit})
	}
	repo, err := git.Open(t.Context(), dir)
	must(err)
	defer repo.Close()
	must(corpus.CopyRuns(t.Context(), repo, len(originals), originals...))

	folder := filepath.Join(repo.StileDir(), "cache")
	file := filepath.Join(folder, "runs")
	answer := func() string { return run("stile", "status", "--json") + run("stile", "inbox", "--json") }
	want := answer()
	sound, err := os.ReadFile(file)
	must(err)
	if !bytes.Contains(sound, []byte("implement")) || !strings.Contains(want, `"kind": "gate"`) {
		t.Fatalf("there is nothing to get wrong:\n%s", want)
	}
	for name, damage := range map[string]func() error{
		"deleted":   func() error { return nil },
		"empty":     func() error { return os.WriteFile(file, nil, 0o666) },
		"cut short": func() error { return os.WriteFile(file, sound[:len(sound)/2], 0o666) },
		"altered": func() error {
			return os.WriteFile(file, bytes.ReplaceAll(sound, []byte("implement"), []byte("integrate")), 0o666)
		},
		"a folder":   func() error { return os.MkdirAll(filepath.Join(file, "inner"), 0o777) },
		"unwritable": func() error { must(os.Remove(folder)); return os.WriteFile(folder, nil, 0o444) }, // by root too
	} {
		must(os.RemoveAll(folder))
		must(os.Mkdir(folder, 0o777))
		must(damage())
		if got := answer(); got != want {
			t.Errorf("with the cache %s:\n%s", name, got)
		}
	}

	must(os.RemoveAll(folder))
	answer()
	for _, change := range []string{
		"git commit -q --allow-empty -m 'Move on'",
		"stile pause copy-00002",
		"git branch -D run/copy-00003",
		"mkdir contracts && printf '# Spec\\n\\n## Threats\\n' >contracts/spec.md && git add contracts && git commit -qm 'Ask for more'",
		"echo 'budget_jobs: 1\nbilling: subscription' >>stile.local.yaml",
		"git merge -q run/copy-00000 -m Land && git branch -d run/copy-00000",
		"sed s/phase:.done/phase:\\ lost/ runs/copy-00000/state.yaml >new && mv new runs/copy-00000/state.yaml && git commit -qam 'Break a landed run'",
	} {
		run("sh", "-c", change)
		warm := answer()
		must(os.RemoveAll(folder))
		if cold := answer(); warm != cold || warm == want {
			t.Errorf("after %s, the answer is out of date (%v) or nothing changed", change, warm != cold)
		}
		want = warm
	}
}

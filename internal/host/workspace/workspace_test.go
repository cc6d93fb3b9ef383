//go:build unix

package workspace_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/workspace"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sh runs a script that must succeed in every step, and returns its trimmed output.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `commit() { git add -A; git commit -qm change; }`+"\n"+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func wantOutput(t *testing.T, dir, script, want string) {
	t.Helper()
	if got := sh(t, dir, script); got != want {
		t.Errorf("%s printed\n%s\nwant\n%s", script, got, want)
	}
}

// newRepo makes a repository with a.txt and src/b.txt, runs a script in it, and
// opens the repository in which the script ends.
func newRepo(t *testing.T, script string) *git.Repo {
	t.Helper()
	t.Parallel()
	out := sh(t, t.TempDir(), "git init -q origin; cd origin; mkdir src; echo a >a.txt; echo b >src/b.txt; commit\n"+script+"\npwd")
	return openRepo(t, out[strings.LastIndexByte(out, '\n')+1:])
}

func openRepo(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { repo.Close() })
	return repo
}

// open opens a workspace on HEAD.
func open(t *testing.T, repo *git.Repo, request workspace.Request) *workspace.Workspace {
	t.Helper()
	request.Owner, request.Commit = "test", testenv.Git(t, repo.Dir, "rev-parse", "HEAD")
	w, err := workspace.Open(t.Context(), repo, request)
	must(t, err)
	t.Cleanup(w.Leave)
	return w
}

// wantTaken takes the files and compares them with HEAD, as "M a.txt, A new".
func wantTaken(t *testing.T, repo *git.Repo, w *workspace.Workspace, want string, nested ...string) (tree string) {
	t.Helper()
	taken, err := w.Take(t.Context())
	must(t, err)
	diff := testenv.Git(t, repo.Dir, "-c", "core.quotePath=false", "diff-tree", "-r", "--name-status", "HEAD", taken.Tree)
	if got := strings.NewReplacer("\t", " ", "\n", ", ").Replace(diff); got != want || !slices.Equal(taken.Nested, nested) {
		t.Errorf("took %q with nested %q, want %q with %q", got, taken.Nested, want, nested)
	}
	return taken.Tree
}

func TestPrivateRepository(t *testing.T) {
	repo := newRepo(t, "git remote add origin ../elsewhere; git tag -am v1 v1; echo dirty >a.txt")
	w := open(t, repo, workspace.Request{})
	refs := sh(t, repo.Dir, "git for-each-ref")
	wantOutput(t, w.Dir, "git remote; git status --porcelain; git describe; cat a.txt", "v1\na")
	sh(t, w.Dir, "echo new >new; commit; git branch main; git tag -d v1; git gc -q --prune=now; echo more >more")
	wantTaken(t, repo, w, "A more, A new")
	wantOutput(t, repo.Dir, "git for-each-ref", refs)
	if strings.HasPrefix(w.Dir, repo.Dir) || strings.Contains(w.Dir, ".git") {
		t.Errorf("tools in %s would see the user's checkout", w.Dir)
	}
}

func TestReuseLeavesNoTrace(t *testing.T) {
	repo := newRepo(t, "echo '*.log' >.gitignore; mkdir keep ../outside; echo k >keep/k; echo safe >../outside/b.txt; commit")
	outside := filepath.Join(repo.Dir, "../outside")
	first := open(t, repo, workspace.Request{})
	sh(t, first.Dir, `echo x >a.txt; echo x >x.log; rm -r src; ln -s `+outside+` src; git init -q keep
		mkdir -p shut/in; touch shut/in/f; chmod 500 shut/in; chmod 0 shut; echo '* ident eol=crlf' >.gitattributes
		git config alias.planted status; touch `+first.Scratch+`/note`)
	must(t, first.Release())
	sh(t, repo.Dir, "echo c >src/c.txt; git mv keep/k keep/l; commit")

	second := open(t, repo, workspace.Request{})
	if second.Dir != first.Dir {
		t.Fatal("the workspace was not reused")
	}
	wantOutput(t, second.Dir, "find . -path ./.git -prune -o -print | sort | xargs", ". ./.gitignore ./a.txt ./keep ./keep/l ./src ./src/b.txt ./src/c.txt")
	wantOutput(t, second.Dir, "cat a.txt src/*; git status --porcelain; git config alias.planted || ls "+second.Scratch, "a\nb\nc")
	wantOutput(t, outside, "ls; cat *", "b.txt\nsafe")
	if third := open(t, repo, workspace.Request{}); third.Dir == second.Dir {
		t.Error("two owners share a workspace")
	}
}

func TestNewAttributesApplyToUnchangedFiles(t *testing.T) {
	repo := newRepo(t, "")
	must(t, open(t, repo, workspace.Request{}).Release())
	sh(t, repo.Dir, "echo 'a.txt eol=crlf' >.gitattributes; commit")
	wantOutput(t, open(t, repo, workspace.Request{}).Dir, "tr '\\r' R <a.txt", "aR")
}

func TestSpoiltWorkspaceIsReplaced(t *testing.T) {
	repo := newRepo(t, "")
	must(t, open(t, repo, workspace.Request{}).Release())
	sh(t, repo.StileDir(), "cd workspaces/*/git; touch index.lock")
	wantOutput(t, open(t, repo, workspace.Request{}).Dir, "cat a.txt", "a")
}

func TestReopen(t *testing.T) {
	repo := newRepo(t, "")
	w := open(t, repo, workspace.Request{})
	sh(t, w.Dir, "echo work >a.txt")
	if _, err := workspace.Reopen(t.Context(), repo, "test"); !errors.Is(err, workspace.ErrGone) {
		t.Fatalf("reopened a workspace in use: %v", err)
	}
	w.Leave()
	must(t, open(t, repo, workspace.Request{}).Release())
	again, err := workspace.Reopen(t.Context(), repo, "test")
	must(t, err)
	wantTaken(t, repo, again, "M a.txt")
	again.Leave()
	must(t, workspace.Drop(repo, func(_ string, held bool) bool { return held }))
	if _, err := os.Stat(w.Dir); err == nil {
		t.Error("the dropped workspace is still there")
	}
}

func TestCopiedRepositoryHasItsOwnPool(t *testing.T) {
	repo := newRepo(t, "")
	original := open(t, repo, workspace.Request{})
	must(t, original.Release())
	sh(t, repo.Dir, "cp -R . ../twin")
	twin := openRepo(t, filepath.Join(repo.Dir, "../twin"))
	if open(t, twin, workspace.Request{}).Dir == original.Dir {
		t.Error("two repositories share a workspace")
	}
	must(t, workspace.Drop(twin, func(string, bool) bool { return true }))
	wantOutput(t, original.Dir, "cat a.txt", "a")
}

func TestFilesOfADeletedPoolAreCollected(t *testing.T) {
	repo := newRepo(t, "")
	stray := open(t, repo, workspace.Request{})
	must(t, errors.Join(stray.Release(), os.RemoveAll(repo.StileDir())))
	inUse := open(t, repo, workspace.Request{})
	for _, w := range []*workspace.Workspace{stray, inUse} {
		must(t, os.Chtimes(filepath.Dir(w.Dir), time.Time{}, time.Unix(1e9, 0)))
	}
	open(t, repo, workspace.Request{})
	if _, err := os.Stat(stray.Dir); err == nil {
		t.Error("the stray files are still there")
	}
	wantOutput(t, inUse.Dir, "cat a.txt", "a")
}

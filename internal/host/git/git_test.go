package git_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// TestMain seeds the property test, whose every case costs a few dozen calls to git.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40")); err != nil {
		panic(err)
	}
	os.Exit(testenv.Isolate(m))
}

func open(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return repo
}

// must is for the steps that a test builds on.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// commit stores a commit that sets one file.
func commit(t *testing.T, repo *git.Repo, parent, path, text string) string {
	t.Helper()
	tree := must(repo.EditTree(parent, []git.Entry{{Path: path, Mode: git.ModeFile, ID: must(repo.WriteBlob([]byte(text)))}}))
	return must(repo.Commit(t.Context(), git.CommitRequest{Tree: tree, Parents: []string{parent}, Message: "Set " + path, Author: git.Identity{Name: "N", Email: "n@example.test"}}))
}

func TestOpen(t *testing.T) {
	t.Parallel()
	dir := must(filepath.EvalSymlinks(testenv.Repo(t, map[string]string{"sub/a": "a"})))
	linked, bare := filepath.Join(dir, "linked"), filepath.Join(dir, "bare.git")
	testenv.Git(t, dir, "worktree", "add", "-q", "--detach", linked)
	testenv.Git(t, dir, "clone", "-q", "--bare", ".", bare)
	for from, want := range map[string][3]string{
		filepath.Join(dir, "sub"): {dir, filepath.Join(dir, ".git"), "main"},
		linked:                    {linked, filepath.Join(dir, ".git"), ""},
		bare:                      {bare, bare, "main"},
	} {
		repo := open(t, from)
		if got := [3]string{repo.Dir, repo.CommonDir, must(repo.CurrentBranch(t.Context()))}; got != want || repo.Bare != (from == bare) {
			t.Errorf("from %s: got %v (bare: %t), want %v", from, got, repo.Bare, want)
		}
	}
	if _, err := git.Open(t.Context(), t.TempDir()); !errors.Is(err, git.ErrNoRepository) || fault.KindOf(err) != fault.Usage {
		t.Errorf("outside a repository: %v", err)
	}
}

func TestVariablesOfAHookDoNotRedirect(t *testing.T) {
	mine, other := testenv.Repo(t, map[string]string{"a": "mine"}), testenv.Repo(t, map[string]string{"a": "other"})
	t.Setenv("GIT_DIR", filepath.Join(other, ".git"))
	if got := must(open(t, mine).ReadFile("HEAD", "a")); string(got) != "mine" {
		t.Errorf("read %q", got)
	}
}

func TestIdentityIsNeverGuessed(t *testing.T) {
	repo := open(t, testenv.Repo(t, nil))
	if got := must(repo.Identity(t.Context())); got.String() != "Tester <tester@example.test>" {
		t.Errorf("got %s", got)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("EMAIL", "")
	if got, err := repo.Identity(t.Context()); fault.KindOf(err) != fault.Usage {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestObjects(t *testing.T) {
	t.Parallel()
	repo := open(t, testenv.Repo(t, map[string]string{"dir/a b é": "text", "empty": "", ".gitattributes": "* text"}))
	// The request is larger than a pipe, and no name may put the answers out of step.
	names := slices.Repeat([]string{"HEAD:dir/a b é", "HEAD:no such", "HEAD\ninfo HEAD", "", "HEAD:empty"}, 2000)
	for i, o := range must(repo.Objects(names)) {
		if exists := i%5 == 0 || i%5 == 4; (o.ID != "") != exists || (string(o.Data) == "text") != (i%5 == 0) {
			t.Fatalf("%q gave %+v", names[i], o)
		}
	}
	if got, err := repo.ReadFile("HEAD", "empty"); err != nil || len(got) > 0 {
		t.Errorf("an empty file: %q, %v", got, err)
	}
	for _, path := range []string{"dir", "nothing"} {
		if _, err := repo.ReadFile("HEAD", path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", path, err)
		}
	}
	const raw = "line\r\nends\r\n"
	id := must(repo.WriteBlob([]byte(raw)))
	if err := repo.Close(); err != nil {
		t.Fatal(err)
	}
	if got := must(repo.Object(id)); string(got.Data) != raw {
		t.Errorf("a blob came back as %q", got.Data)
	}
}

func TestDiffAndEditTreeAgree(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, nil)
	repo := open(t, dir)
	ids := []string{must(repo.WriteBlob([]byte("1"))), must(repo.WriteBlob([]byte("2")))}
	// The names are few, so that files and folders often take each other's place.
	path := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a.b", "é\t\n"}), 1, 3), func(names []string) string { return strings.Join(names, "/") })
	draw := func(t *rapid.T) (tree string, files []git.Entry) {
		for _, name := range slices.Sorted(maps.Keys(rapid.MapOfN(path, rapid.Bool(), 0, 5).Draw(t, "paths"))) {
			if !slices.ContainsFunc(files, func(e git.Entry) bool { return strings.HasPrefix(name, e.Path+"/") }) {
				mode := rapid.SampledFrom([]git.Mode{git.ModeFile, git.ModeExecutable, git.ModeSymlink}).Draw(t, "mode")
				files = append(files, git.Entry{Path: name, Mode: mode, ID: rapid.SampledFrom(ids).Draw(t, "id")})
			}
		}
		return must(repo.EditTree("", files)), files
	}
	rapid.Check(t, func(t *rapid.T) {
		from, _ := draw(t)
		to, files := draw(t)
		if got := must(repo.Files(to)); !slices.Equal(got, files) {
			t.Fatalf("stored %v, listed %v", files, got)
		}
		if got := must(repo.EditTree(from, must(repo.Diff(from, to)))); got != to {
			t.Fatalf("the difference leads to %v, want %v", must(repo.Files(got)), files)
		}
	})
	for _, path := range []string{"../a", "a/.GIT/config", "a//b", "./a"} {
		if _, err := repo.EditTree("", []git.Entry{{Path: path, Mode: git.ModeFile, ID: ids[0]}}); err == nil {
			t.Errorf("%s was stored", path)
		}
	}
	testenv.Git(t, dir, "fsck", "--strict", "--no-dangling")
}

func TestOneOfManyWritersMovesARef(t *testing.T) {
	t.Parallel()
	const ref = "refs/heads/run/x"
	dir := testenv.Repo(t, nil)
	repo := open(t, dir)
	start := must(repo.Resolve("HEAD"))
	if err := repo.UpdateRef(t.Context(), ref, start, ""); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	var won atomic.Int32
	for i := range 4 {
		own := open(t, dir)
		writers.Go(func() {
			if err := own.UpdateRef(t.Context(), ref, commit(t, own, start, "a", fmt.Sprint(i)), start); err == nil {
				won.Add(1)
			} else if !errors.Is(err, git.ErrMoved) {
				t.Error(err)
			}
		})
	}
	if writers.Wait(); won.Load() != 1 {
		t.Fatalf("%d writers won", won.Load())
	}
	if err := repo.UpdateRef(t.Context(), ref, start, ""); !errors.Is(err, git.ErrMoved) {
		t.Errorf("creating it again: %v", err)
	}
	// A name that cannot be is no race, which a caller would try again for ever.
	if err := repo.UpdateRef(t.Context(), ref+"/below", start, ""); err == nil || errors.Is(err, git.ErrMoved) {
		t.Errorf("a ref below a ref: %v", err)
	}
	if err := repo.UpdateRef(t.Context(), ref, "", must(repo.Resolve(ref))); err != nil || len(must(repo.Refs(t.Context(), "refs/heads/run/"))) > 0 {
		t.Errorf("deleting it: %v", err)
	}
}

func TestLogReadsWhatCommitWrote(t *testing.T) {
	t.Parallel()
	repo := open(t, testenv.Repo(t, nil))
	start := must(repo.Resolve("HEAD"))
	first := commit(t, repo, start, "\nodd é", "1")
	author := git.Identity{Name: "Zoë <O'Neil>", Email: "z@example.test"}
	second := must(repo.Commit(t.Context(), git.CommitRequest{
		Tree: must(repo.Resolve(first + "^{tree}")), Parents: []string{first}, Message: "Subject\x00\n\nBody\n\nmore", Author: author,
	}))
	log := must(repo.Log(t.Context(), "--name-only", start+".."+second))
	if len(log) != 2 {
		t.Fatalf("got %+v", log)
	}
	if c := log[0]; c.ID != second || c.Subject != "Subject" || c.Body != "Body\n\nmore" || c.Author.Name != "Zoë O'Neil" || len(c.Paths) > 0 {
		t.Errorf("got %+v", c)
	}
	if c := log[1]; !slices.Equal(c.Paths, []string{"\nodd é"}) || !slices.Equal(c.Parents, []string{start}) || c.Committer.Name != "N" {
		t.Errorf("got %+v", c)
	}
}

func TestMerge(t *testing.T) {
	t.Parallel()
	ctx, repo := t.Context(), open(t, testenv.Repo(t, map[string]string{"é a": "0\n"}))
	start := must(repo.Resolve("HEAD"))
	ours, theirs, aside := commit(t, repo, start, "é a", "1\n"), commit(t, repo, start, "é a", "2\n"), commit(t, repo, start, "b", "3\n")
	if must(repo.MergeBase(ctx, ours, theirs)) != start || !must(repo.IsAncestor(ctx, start, ours)) || must(repo.IsAncestor(ctx, ours, theirs)) {
		t.Error("the ancestry is wrong")
	}
	if tree, conflicts, err := repo.Merge(ctx, ours, aside); err != nil || len(conflicts) > 0 || len(must(repo.Files(tree))) != 2 {
		t.Errorf("a clean merge: %v, %v", conflicts, err)
	}
	tree, conflicts, err := repo.Merge(ctx, ours, theirs)
	if err != nil || !slices.Equal(conflicts, []string{"é a"}) || !strings.Contains(string(must(repo.ReadFile(tree, "é a"))), "=======") {
		t.Errorf("a conflict: %v, %v", conflicts, err)
	}
	if _, _, err := repo.Merge(ctx, ours, "nothing"); git.ExitCode(err) <= 0 {
		t.Errorf("an unknown commit: %v", err)
	}
}

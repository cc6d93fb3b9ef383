package record

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// worktree is a checkout that follows its branch's move.
type worktree struct {
	Move
	Dir string
	// Backup is a folder with the files that the move replaces, each named by
	// its place in the diff. Putting them back needs no filter and no free space.
	Backup string
}

func (w worktree) git(ctx context.Context, repo *git.Repo, args ...string) (string, error) {
	out, err := repo.Exec(ctx, git.Cmd{Dir: w.Dir, Args: args})
	return strings.TrimSuffix(string(out), "\n"), err
}

func (w worktree) file(name string) string { return filepath.Join(w.Dir, filepath.FromSlash(name)) }

// inspect refuses a checkout in which the move would lose anything.
func (w worktree) inspect(ctx context.Context, repo *git.Repo) error {
	changed, err := w.git(ctx, repo, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	if changed != "" {
		return fault.Refusedf("%s is checked out in %s with %w; commit or stash them first", w.Branch, w.Dir, ErrDirty)
	}
	if name, err := w.inTheWay(repo); err != nil {
		return err
	} else if name != "" {
		return fault.Refusedf("%s is checked out in %s, and %w are in the way: %s would be lost, as git does not track it; move it first",
			w.Branch, w.Dir, ErrDirty, strconv.Quote(name))
	}
	if err := w.refresh(ctx, repo); err != nil {
		return err
	}
	if _, err := w.git(ctx, repo, "read-tree", "--dry-run", "-m", "-u", w.From, w.To); err != nil {
		return fault.Refusedf("%s is checked out in %s, and %w are in the way: %w", w.Branch, w.Dir, ErrDirty, err)
	}
	return nil
}

// refresh keeps a file that was touched, but not changed, from counting as in the way.
func (w worktree) refresh(ctx context.Context, repo *git.Repo) error {
	if _, err := w.git(ctx, repo, "update-index", "--ignore-submodules", "--refresh"); git.ExitCode(err) != 1 {
		return err
	}
	return nil
}

// inTheWay returns a file that git does not track and that the move would
// replace, or "". Git itself takes an ignored file for one that nobody needs.
func (w worktree) inTheWay(repo *git.Repo) (found string, err error) {
	before, err := repo.Diff(w.To, w.From)
	if err != nil {
		return "", err
	}
	// Where case is ignored, a file may be on the disk under another spelling.
	tracked := map[string][]string{}
	for _, e := range before {
		if e.ID != "" && e.Mode != git.ModeSubmodule {
			tracked[strings.ToLower(e.Path)] = append(tracked[strings.ToLower(e.Path)], e.Path)
		}
	}
	untracked := func(name string) bool {
		return !slices.ContainsFunc(tracked[strings.ToLower(name)], func(own string) bool { return sameFile(w.file(own), w.file(name)) })
	}
	after, err := repo.Diff(w.From, w.To)
	if err != nil {
		return "", err
	}
	for _, e := range after {
		if e.ID == "" {
			continue
		}
		if above := w.fileAbove(e.Path); above != "" {
			if untracked(above) {
				return above, nil
			}
			continue
		}
		err = filepath.WalkDir(w.file(e.Path), func(file string, d fs.DirEntry, err error) error {
			name := e.Path + filepath.ToSlash(strings.TrimPrefix(file, w.file(e.Path)))
			switch {
			case errors.Is(err, fs.ErrNotExist) || err == nil && d.IsDir() && e.Mode == git.ModeSubmodule:
				return fs.SkipAll
			case err == nil && !d.IsDir() && untracked(name):
				found = name
				return fs.SkipAll
			}
			return err
		})
		if found != "" || err != nil {
			return found, err
		}
	}
	return "", nil
}

// fileAbove returns the file or link that stands where a path needs a folder, or "".
func (w worktree) fileAbove(name string) (found string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(w.file(dir)); err == nil && !info.IsDir() {
			found = dir
		}
	}
	return found
}

func sameFile(a, b string) bool {
	x, errA := os.Lstat(a)
	y, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

func (w worktree) backupOf(index int) string { return filepath.Join(w.Backup, strconv.Itoa(index)) }

func (w worktree) backUp(repo *git.Repo) error {
	before, err := repo.Diff(w.To, w.From)
	if err = errors.Join(err, os.Mkdir(w.Backup, 0o700)); err != nil {
		return err
	}
	for i, e := range before {
		// A sparse checkout need not have the file.
		if _, absent := os.Lstat(w.file(e.Path)); e.ID != "" && e.Mode != git.ModeSubmodule && absent == nil {
			if err := duplicate(w.file(e.Path), w.backupOf(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// duplicate gives a file or a link a second name, or copies it to another disk.
// Git replaces files and never writes into them, so a second name keeps the content.
func duplicate(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	if os.Link(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

// advance updates the files, and then the index.
func (w worktree) advance(ctx context.Context, repo *git.Repo) error {
	if err := w.refresh(ctx, repo); err != nil {
		return err
	}
	_, err := w.git(ctx, repo, "read-tree", "-m", "-u", w.From, w.To)
	if failed, ok := errors.AsType[*git.Error](err); ok && strings.Contains(failed.Stderr, "unable to write") {
		return errors.Join(err, errors.New("is the disk full?"))
	}
	return err
}

// awaitGit waits for a git that has outlived the process that started it.
func (w worktree) awaitGit(ctx context.Context, repo *git.Repo) error {
	const patience, pause = 5 * time.Second, 20 * time.Millisecond
	lock, err := w.git(ctx, repo, "rev-parse", "--path-format=absolute", "--git-path", "index.lock")
	if err != nil {
		return err
	}
	for range patience / pause {
		if _, err := os.Stat(lock); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		time.Sleep(pause)
	}
	return fault.Refusedf(`an update of the checkout in %s was cut short, and git's lock is still there; once no git is running, delete %s, and "stile status" mends the rest`, w.Dir, lock)
}

// staged returns the paths at which the index differs from a commit.
func (w worktree) staged(ctx context.Context, repo *git.Repo, commit string) (map[string]bool, error) {
	out, err := w.git(ctx, repo, "diff-index", "--cached", "--name-only", "--ignore-submodules=none", "-z", commit, "--")
	paths := map[string]bool{}
	for name := range strings.SplitSeq(out, "\x00") {
		paths[name] = true
	}
	return paths, err
}

// arrived reports whether the index has all of the move, and so the files too.
func (w worktree) arrived(ctx context.Context, repo *git.Repo) (bool, error) {
	changes, err := repo.Diff(w.From, w.To)
	if err != nil {
		return false, err
	}
	differs, err := w.staged(ctx, repo, w.To)
	return !slices.ContainsFunc(changes, func(e git.Entry) bool { return differs[e.Path] }), err
}

// putBack undoes as much of the move as was done. It leaves alone what the user
// has edited or committed since, and can be repeated.
func (w worktree) putBack(ctx context.Context, repo *git.Repo) error {
	after, errAfter := repo.Diff(w.From, w.To)
	before, errBefore := repo.Diff(w.To, w.From)
	since, errSince := repo.Diff(w.From, localRefs+w.Branch)
	notOld, errOld := w.staged(ctx, repo, w.From)
	notNew, errNew := w.staged(ctx, repo, w.To)
	if err := errors.Join(errAfter, errBefore, errSince, errOld, errNew); err != nil {
		return err
	}
	committed := map[string]bool{}
	for _, e := range since {
		committed[e.Path] = true
	}
	// Deleting comes first, as it makes the room for the rest.
	var unstage []string
	for i, e := range after {
		if committed[e.Path] {
			continue
		}
		if notOld[e.Path] && !notNew[e.Path] {
			unstage = append(unstage, e.Path)
		}
		if e.ID == "" || w.fileAbove(e.Path) != "" || sameFile(w.file(e.Path), w.backupOf(i)) || !w.wrote(ctx, repo, e) {
			continue
		}
		for name := e.Path; name != "." && os.Remove(w.file(name)) == nil; {
			name = path.Dir(name)
		}
	}
	for i, e := range before {
		_, noBackup := os.Lstat(w.backupOf(i))
		if _, absent := os.Lstat(w.file(e.Path)); committed[e.Path] || noBackup != nil || absent == nil || w.fileAbove(e.Path) != "" {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(w.file(e.Path)), 0o777), duplicate(w.backupOf(i), w.file(e.Path))); err != nil {
			return err
		}
	}
	if len(unstage) == 0 {
		return nil
	}
	_, err := repo.Exec(ctx, git.Cmd{
		Dir: w.Dir, Args: []string{"reset", "--quiet", "--no-refresh", "--pathspec-from-file=-", "--pathspec-file-nul", w.From},
		Stdin: strings.NewReader(strings.Join(Literal(unstage...), "\x00")),
	})
	return err
}

// wrote reports whether what is on the disk is the move's version of a file, or
// the start of it, which is all that git leaves when it is stopped.
func (w worktree) wrote(ctx context.Context, repo *git.Repo, e git.Entry) bool {
	info, err := os.Lstat(w.file(e.Path))
	if err != nil || info.IsDir() {
		return err == nil && e.Mode == git.ModeSubmodule
	}
	blob, _ := repo.Object(e.ID)
	if target, err := os.Readlink(w.file(e.Path)); err == nil {
		return target == string(blob.Data)
	}
	if info.Size() <= 2*blob.Size {
		unix := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), nil) }
		if content, err := os.ReadFile(w.file(e.Path)); err == nil && bytes.HasPrefix(unix(blob.Data), unix(content)) {
			return true
		}
	}
	id, _ := w.git(ctx, repo, "hash-object", "--", e.Path)
	return id == e.ID
}

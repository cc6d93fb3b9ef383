package setup

import (
	"errors"
	"io/fs"
	"path"

	"github.com/stile/stile/internal/host/git"
)

// Guess returns the likeliest toolchain of a commit, or the zero one.
func Guess(repo *git.Repo, commit string) (Toolchain, error) {
	files, err := repo.Files(commit + "^{tree}")
	if err != nil {
		return Toolchain{}, err
	}
	if found := detect(committed{repo, commit, files}); len(found) > 0 {
		return found[0], nil
	}
	return Toolchain{}, nil
}

// committed is the files of a commit, for [fs.Glob] and [fs.ReadFile] alone.
type committed struct {
	repo   *git.Repo
	commit string
	files  []git.Entry
}

func (committed) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (c committed) ReadFile(name string) ([]byte, error) { return c.repo.ReadFile(c.commit, name) }

func (c committed) Glob(pattern string) ([]string, error) {
	var matches []string
	for _, file := range c.files {
		for name := file.Path; name != "."; name = path.Dir(name) {
			// The patterns are constants, and valid. The files of a folder follow one another.
			if ok, _ := path.Match(pattern, name); ok && (len(matches) == 0 || matches[len(matches)-1] != name) {
				matches = append(matches, name)
			}
		}
	}
	return matches, nil
}

// Package secret keeps secrets out of what Stile commits, posts or sends.
//
// A secret is the value of a variable whose name looks like a secret's, a value
// that a "copy" file assigns, or text in the shape of a well-known token. A value
// that the base commit already holds is no secret.
package secret

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
)

// Marker replaces a secret, and is followed by its name. It is one word, so
// that it means nothing special in YAML, JSON, Markdown, a shell line or a path.
const Marker = "STILE_MASKED_"

// Set is the secrets that this process can know of. It is safe for concurrent
// use. The zero value knows only the shapes of tokens.
type Set struct {
	values []value
	repo   *git.Repo
	base   string

	mu     sync.Mutex
	inBase map[string]bool // for each line that has been looked for
}

// Gather collects the secrets of the environment and of the copy paths in the
// repository's checkout and main worktree. Variables names more secrets than those that look like one.
// Base is the commit whose text is public, or "".
func Gather(repo *git.Repo, base string, copyPaths []string, variables ...string) *Set {
	s := &Set{repo: repo, base: base, inBase: map[string]bool{}}
	for _, variable := range os.Environ() {
		name, text, _ := strings.Cut(variable, "=")
		if slices.Contains(variables, name) {
			s.Add(name, text)
		}
		s.consider(name, text, false)
	}
	if len(copyPaths) == 0 {
		return s
	}
	// A linked worktree often lacks the ignored files of the main one, whose secrets are secrets all the same.
	main, _, _ := repo.Worktrees()[0].Dir(context.Background())
	for _, checkout := range slices.Compact([]string{repo.Dir, cmp.Or(main, repo.Dir)}) {
		for _, path := range copyPaths {
			s.readCopy(checkout, path)
		}
	}
	return s
}

// ForProject is [Gather] with the paths and variables that a manifest names.
func ForProject(repo *git.Repo, base string, m *manifest.Manifest) *Set {
	return Gather(repo, base, m.Copy, Variables(m)...)
}

// Variables returns the names of the variables that hold Stile's own secrets.
func Variables(m *manifest.Manifest) []string {
	return strings.Fields(m.Repair.Provider.TokenEnv + " " + m.NotifyWebhookEnv)
}

// public reports whether the base holds every line of a text that [Set.lookUp] was given.
func (s *Set) public(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(lines(text), func(line string) bool { return !s.inBase[line] })
}

// lookUp searches the base for texts. Only what has turned up somewhere is looked
// for, as the search reads every file. If git fails, the texts stay secret.
func (s *Set) lookUp(texts []string) {
	if s.base == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var wanted []string
	for _, line := range lines(strings.Join(texts, "\n")) {
		if _, known := s.inBase[line]; !known {
			s.inBase[line] = false
			if !strings.Contains(line, "\x00") { // git refuses the whole search for one such pattern
				wanted = append(wanted, line)
			}
		}
	}
	if len(wanted) == 0 {
		return
	}
	out, _ := s.repo.Exec(context.Background(), git.Cmd{
		Args:  []string{"grep", "--no-color", "--no-recurse-submodules", "--text", "-h", "-F", "-f", "-", s.base, "--"},
		Stdin: strings.NewReader(strings.Join(wanted, "\n") + "\n"),
	})
	found := string(out)
	for _, line := range wanted {
		s.inBase[line] = strings.Contains(found, line)
	}
}

// lines returns the lines of a text, trimmed, without the empty ones.
func lines(text string) []string {
	var list []string
	for line := range strings.Lines(text) {
		if line := strings.TrimSpace(line); line != "" {
			list = append(list, line)
		}
	}
	return list
}

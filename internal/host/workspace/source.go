package workspace

import (
	"context"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/host/git"
)

// source is a real repository, the user's own or one of its submodules.
type source struct {
	dir          string // its checkout, or its git directory if it has none
	gitDir       string
	commonDir    string
	objectFormat string
	config       []setting
}

// setting is one line of git configuration. In a list, a later one overrides.
type setting struct{ key, value string }

func openSource(ctx context.Context, dir string) (*source, error) {
	s := &source{dir: dir}
	out, err := s.git(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--show-object-format")
	if err != nil {
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 4 {
		return nil, fmt.Errorf("git rev-parse answered %q", out)
	}
	s.gitDir, s.commonDir, s.objectFormat = lines[0], lines[1], lines[2]
	s.config, err = s.settings(ctx)
	return s, err
}

func (s *source) git(ctx context.Context, args ...string) (string, error) {
	out, err := git.Exec(ctx, git.Cmd{Dir: s.dir, Args: args})
	return string(out), err
}

// settings lists the configuration, or that of the file which args name.
func (s *source) settings(ctx context.Context, args ...string) ([]setting, error) {
	out, err := s.git(ctx, append([]string{"config", "-z", "--list"}, args...)...)
	var list []setting
	for _, entry := range splitNUL(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		list = append(list, setting{key, value})
	}
	return list, err
}

func (s *source) get(key string) (value string) {
	for _, setting := range s.config {
		if setting.key == key {
			value = setting.value
		}
	}
	return value
}

func isTrue(value string) bool {
	switch strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true
	}
	return false
}

// files lists a commit's files and submodules, and sees to it that their contents are here.
func (s *source) files(ctx context.Context, commit string) ([]git.Entry, error) {
	if err := s.fetchMissing(ctx, commit); err != nil {
		return nil, err
	}
	out, err := s.git(ctx, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit)
	if err != nil {
		return nil, err
	}
	lines := splitNUL(out)
	entries := make([]git.Entry, len(lines))
	for i, line := range lines {
		head, path, _ := strings.Cut(line, "\t")
		mode, _, _ := strings.Cut(head, " ")
		entries[i] = git.Entry{Path: path, Mode: git.Mode(mode), ID: head[strings.LastIndexByte(head, ' ')+1:]}
	}
	return entries, nil
}

// fetchMissing gets, in bulk, what a partial clone lacks of a commit. A workspace
// has no remote, so it cannot fetch on demand.
func (s *source) fetchMissing(ctx context.Context, commit string) error {
	remote := s.promisor()
	if remote == "" {
		return nil
	}
	// A missing tree hides its missing blobs until it has been fetched.
	for last := ""; ; {
		out, err := s.git(ctx, "rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print", "--end-of-options", commit)
		if err != nil {
			return err
		}
		var missing strings.Builder
		for line := range strings.Lines(out) {
			if id, ok := strings.CutPrefix(line, "?"); ok {
				missing.WriteString(id)
			}
		}
		if missing.Len() == 0 {
			return nil
		}
		if missing.String() == last {
			return fmt.Errorf("%s does not have the files that this partial clone lacks", remote)
		}
		last = missing.String()
		if err := s.fetch(ctx, remote, last, "--filter=blob:none"); err != nil {
			return fmt.Errorf("fetch the files that this partial clone lacks: %w", err)
		}
	}
}

// promisor returns the remote that has what a partial clone lacks, or "".
func (s *source) promisor() string {
	for _, setting := range s.config {
		if section, remote, name := splitKey(setting.key); section == "remote" && name == "promisor" && isTrue(setting.value) {
			return remote
		}
	}
	return s.get("extensions.partialclone")
}

// fetch gets objects, given one a line, and moves no ref.
func (s *source) fetch(ctx context.Context, remote, ids string, options ...string) error {
	args := append([]string{
		"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--stdin", "--no-tags",
		"--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no",
	}, options...)
	_, err := git.Exec(ctx, git.Cmd{
		Dir: s.dir, Args: append(args, "--", remote), Stdin: strings.NewReader(ids), Env: []string{"GIT_TERMINAL_PROMPT=0"},
	})
	return err
}

// splitKey splits "section.subsection.name". The subsection is optional and may hold dots.
func splitKey(key string) (section, subsection, name string) {
	section, name, _ = strings.Cut(key, ".")
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		subsection, name = name[:i], name[i+1:]
	}
	return section, subsection, name
}

func splitNUL(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\x00"), "\x00")
}

package check

import (
	"context"
	"path"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
)

// checkCommits applies the commit grammar to a range, and returns how many of its commits change a state.
func checkCommits(ctx context.Context, revisions string, o *outcome) (int, error) {
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return 0, err
	}
	defer repo.Close()
	m, err := manifest.LoadDir(repo.Dir)
	if err != nil {
		return 0, err
	}
	if _, err := repo.Run(ctx, "rev-list", "--max-count=0", "--end-of-options", revisions, "--"); err != nil {
		return 0, fault.Usagef("--commits: %q is no range of this repository, such as main..HEAD", revisions)
	}
	// A merge lists no paths, so merges are exempt.
	log, err := repo.Log(ctx, "--reverse", "--full-history", "--no-merges", "--name-only",
		"--end-of-options", revisions, "--", ":(top,glob)**/"+state.FileName)
	if err != nil {
		return 0, err
	}
	var commits []lint.Commit
	var ids strings.Builder
	n := 0
	for _, c := range log {
		before := len(commits)
		for _, file := range c.Paths {
			if inRuns(file, m) {
				commits = append(commits, lint.Commit{
					ID: c.ID, Subject: c.Subject, Name: c.Author.Name, Email: c.Author.Email, Path: file, Lands: squashes(repo, c, file),
				})
			}
		}
		if len(commits) > before {
			ids.WriteString(c.ID + "\n")
			n++
		}
	}
	o.saw(revisions, []byte(ids.String()))
	o.findings = append(o.findings, lint.Commits(commits)...)
	o.classes = append(o.classes, lint.CommitClasses()...)
	return n, nil
}

// inRuns reports whether a state.yaml is a run's.
func inRuns(file string, m *manifest.Manifest) bool {
	runs := path.Dir(path.Dir(file))
	return path.Base(runs) == "runs" || runs == path.Clean(m.RunsDir) && m.RunsDir != ""
}

// squashes recognises a commit that brings in a whole run: its state is new, yet has a decided gate or has ended.
func squashes(repo *git.Repo, c git.Commit, file string) bool {
	if _, inGrammar := state.ParseSubject(c.Subject); inGrammar {
		return false
	}
	if len(c.Parents) > 0 {
		if _, err := repo.ReadFile(c.Parents[0], file); err == nil {
			return false
		}
	}
	raw, err := repo.ReadFile(c.ID, file)
	if err != nil {
		return false
	}
	s, err := state.Parse(raw)
	return err == nil && (s.Phase.Terminal() || s.Frontier() != s.Profile.Gates()[0])
}

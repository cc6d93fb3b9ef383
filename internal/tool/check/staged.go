package check

import (
	"context"
	"os"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
)

// Staged applies the commit grammar to the commit that git is about to make
// with a message. It is for git's commit-msg hook.
func Staged(ctx context.Context, repo *git.Repo, message string) ([]agc.Finding, error) {
	// "git commit -a" stages in an index of its own, and tells its hooks so.
	var env []string
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		env = []string{"GIT_INDEX_FILE=" + index}
	}
	var failed error
	ask := func(args ...string) string {
		out, err := repo.Exec(ctx, git.Cmd{Args: args, Env: env, Stdin: strings.NewReader(message)})
		if err != nil {
			failed = err
		}
		return strings.TrimSpace(string(out))
	}
	states := ask("diff", "--cached", "--name-only", "--no-renames", "-z", "--", ":(top,glob)**/"+state.FileName)
	if states == "" {
		return nil, failed
	}
	if merging, err := repo.Lookup("MERGE_HEAD"); err != nil || merging != "" {
		return nil, err
	}
	m, err := manifest.LoadDir(repo.Dir)
	if err != nil {
		return nil, err
	}
	firstParagraph, _, _ := strings.Cut(ask("stripspace", "--strip-comments"), "\n\n")
	subject := strings.ReplaceAll(firstParagraph, "\n", " ")
	name, email, _ := strings.Cut(ask("var", "GIT_AUTHOR_IDENT"), " <")
	email, _, _ = strings.Cut(email, ">")
	coming := git.Commit{ID: ask("write-tree"), Parents: []string{"HEAD"}, Subject: subject}
	var commits []lint.Commit
	for file := range strings.SplitSeq(states, "\x00") {
		if inRuns(file, m) {
			commits = append(commits, lint.Commit{ID: "new", Subject: subject, Name: name, Email: email, Path: file, Lands: squashes(repo, coming, file)})
		}
	}
	return lint.Commits(commits), failed
}

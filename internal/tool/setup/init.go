// Package setup prepares a repository for Stile and diagnoses it. It looks for
// agent programs but never launches one.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/runner"
)

// Draft is a first manifest for a repository.
type Draft struct {
	// Exists is set when the repository has a manifest already.
	Exists bool
	// Toolchains are those detected; the first gives the commands.
	Toolchains []Toolchain
	// Found lists the agent programs on PATH.
	Found []string

	path string
	// runner stays empty until a person chooses.
	runner string
}

// NewDraft looks at a repository's files and at PATH.
func NewDraft(repo *git.Repo) (*Draft, error) {
	path, err := manifestPath(repo)
	if err != nil {
		return nil, err
	}
	_, err = os.Lstat(path)
	return &Draft{Exists: err == nil, Toolchains: detect(os.DirFS(repo.Dir)), Found: runner.Found(), path: path}, nil
}

func manifestPath(repo *git.Repo) (string, error) {
	if repo.Bare {
		return "", fault.Usagef("a bare repository has no place for %s; run this in a checkout", manifest.File)
	}
	return filepath.Join(repo.Dir, manifest.File), nil
}

// Choose sets the runner, which must be a built-in one.
func (d *Draft) Choose(name string) error {
	if !slices.Contains(runner.Names(), name) {
		return fault.Usagef("unknown runner %q%s; the built-in ones are %s", name, fault.Suggest(name, runner.Names()), strings.Join(runner.Names(), ", "))
	}
	d.runner = name
	return nil
}

// Text returns the manifest. What was not detected or chosen is a comment.
func (d *Draft) Text() string {
	var b strings.Builder
	b.WriteString("# Stile's settings. Every key is optional; \"stile doctor\" checks them.\n\n")

	fmt.Fprintf(&b, "# The agent program: %s, or a name under runners.\n", strings.Join(runner.Names(), ", "))
	if d.runner != "" {
		fmt.Fprintf(&b, "runner: %s\n", d.runner)
	} else {
		b.WriteString("# runner: NAME\n")
	}

	b.WriteString("\n# Work lands only when test passes. setup prepares each workspace for it.\n")
	if len(d.Toolchains) == 0 {
		b.WriteString("# setup: COMMAND\n# test: COMMAND\n")
	}
	for i, t := range d.Toolchains {
		prefix := ""
		if i > 0 {
			prefix = "# "
			fmt.Fprintf(&b, "# Also found, by %q:\n", t.Marker)
		}
		if t.Setup != "" {
			fmt.Fprintf(&b, "%ssetup: %s\n", prefix, t.Setup)
		}
		fmt.Fprintf(&b, "%stest: %s\n", prefix, t.Test)
	}

	fmt.Fprintf(&b, `
# A landing is one commit of code; the runs' records go to the branch stile-records.
land: {record: branch}

# Ignored files that the tests need. Agents can read them.
# copy: [.env]

# The limit of one run. With "billing: subscription" jobs are counted instead.
# budget_usd: %g
`, manifest.Default().BudgetUSD)
	return b.String()
}

// Write creates the manifest. It never replaces one.
func (d *Draft) Write() error {
	f, err := os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fault.Refusedf("%s exists already; edit it to change a setting", manifest.File)
	}
	if err != nil {
		return err
	}
	_, err = f.WriteString(d.Text())
	if err := errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(d.path))
	}
	return nil
}

// IgnoreLocalFile has git overlook a person's own settings, in this clone alone.
func IgnoreLocalFile(ctx context.Context, repo *git.Repo) error {
	// The command fails if no pattern matches.
	if _, err := repo.Run(ctx, "check-ignore", "--quiet", "--no-index", manifest.LocalFile); err == nil {
		return nil
	}
	info := filepath.Join(repo.CommonDir, "info")
	if err := os.MkdirAll(info, 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Join(info, "exclude"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	// The file's last line may lack its end.
	_, err = f.WriteString("\n/" + manifest.LocalFile + "\n")
	return errors.Join(err, f.Close())
}

// Package demo is a whole run in miniature: a scratch repository with a small
// shell program, and scripted agents that get it wrong in the ways real ones do.
package demo

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
)

// Slug names the demo's run.
const Slug = "paging"

// AgentCommand is the subcommand under which this program is the demo's agent.
const AgentCommand = "demo-agent"

// The name under which the demo decides.
const name, email = "demo", "demo@stile.invalid"

//go:embed all:script
var script embed.FS

// Create makes the demo's repository in dir, or in a temporary folder if that
// is "". From then on this process is "demo" to git, whoever the user is.
func Create(ctx context.Context, dir string) (*record.Store, error) {
	dir, err := emptyFolder(dir)
	if err != nil {
		return nil, err
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		_, _ = os.Setenv("GIT_"+role+"_NAME", name), os.Setenv("GIT_"+role+"_EMAIL", email)
	}
	if err := unpack("repo", dir); err != nil {
		return nil, err
	}
	local := fmt.Sprintf("runner: scripted\nrunners:\n  scripted: {command: [%s, %s]}\n", strconv.Quote(program), AgentCommand)
	if err := os.WriteFile(filepath.Join(dir, manifest.LocalFile), []byte(local), 0o666); err != nil {
		return nil, err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main", "--template="},
		{"config", "user.name", name}, {"config", "user.email", email}, {"config", "user.signingkey", ""},
		{"config", "commit.gpgsign", "false"}, {"config", "core.autocrlf", "false"}, {"config", "core.hooksPath", ".git/hooks"},
		{"add", "--force", "--", ".", ":!" + manifest.LocalFile}, {"commit", "--quiet", "--message=Number the lines of a list"},
	} {
		if _, err := git.Exec(ctx, git.Cmd{Dir: dir, Args: args}); err != nil {
			return nil, err
		}
	}
	return record.Open(ctx, dir)
}

func emptyFolder(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "stile-demo-")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fault.Usagef("--dir: %w", err)
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		return "", fault.Usagef("--dir: %s is not an empty folder", dir)
	}
	return dir, nil
}

// unpack writes a folder of the script over a folder on disk.
func unpack(from, to string) error {
	folder, err := fs.Sub(script, "script/"+from)
	if err != nil {
		return err
	}
	return fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		if err != nil {
			return err
		}
		return write(filepath.Join(to, path), string(content))
	})
}

func write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}

// text returns a file of the script, which is compiled in.
func text(path string) string {
	content, err := script.ReadFile("script/" + path)
	if err != nil {
		panic(err)
	}
	return string(content)
}

// Start stages and arms the demo's request under a slug.
func Start(ctx context.Context, store *record.Store, slug string) error {
	desk, err := decision.Open(ctx, store)
	if err != nil {
		return err
	}
	if _, err := desk.Stage(ctx, decision.Draft{Slug: slug, Profile: state.Full, Brief: []byte(text("intent-brief.md")), Source: name}); err != nil {
		return err
	}
	_, err = desk.Arm(ctx, slug, "")
	return err
}

// Agree decides an item as the demo's person would, and says what they did. It
// returns "" for an item that the script does not foresee.
func Agree(ctx context.Context, desk *decision.Desk, item view.Item) (did string, err error) {
	switch item.Kind {
	case next.KindGate:
		_, err = desk.Approve(ctx, decision.Approval{Slug: item.Slug, Gate: *item.Gate})
		did = "approves " + string(*item.Gate)
	case next.KindExtension:
		_, err = desk.Resolve(ctx, decision.Resolution{Slug: item.Slug, Index: *item.Index, Answer: state.Grow, Note: "An empty list still shows one page."})
		did = "answers grow: the case joins the contract, and goes to the builder"
	}
	if err != nil {
		return "", err
	}
	return did, nil
}

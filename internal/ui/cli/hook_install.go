package cli

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/runner"
	"github.com/stile/stile/internal/ui/hook/install"
)

func (a *app) hookInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install [claude|codex|gemini|git]...",
		Short: "Add Stile's hooks to this repository's settings",
		Long: `Add Stile's hooks to .claude/settings.json, .codex/hooks.json, .gemini/settings.json
or git's commit-msg hook, and leave all else in those files as it is. With no name,
do so for the agent programs on PATH. Nothing is committed.`,
		Example:   "  stile hook install claude git",
		ValidArgs: install.Targets(),
		RunE: func(cmd *cobra.Command, targets []string) error {
			if len(targets) == 0 {
				targets = slices.DeleteFunc(runner.Found(), func(name string) bool { return !slices.Contains(install.Targets(), name) })
			}
			if len(targets) == 0 {
				return fault.Usagef("no agent program with hooks is on PATH; name one of %s", strings.Join(install.Targets(), ", "))
			}
			if err := a.editHooks(cmd.Context(), install.Install, targets, "hooks installed", "hooks are there already"); err != nil {
				return err
			}
			if slices.Contains(targets, "codex") {
				fmt.Fprintln(a.Err, "Codex skips these silently until you trust the project and approve them with /hooks.")
			}
			if slices.Contains(targets, "gemini") {
				fmt.Fprintln(a.Err, "Gemini runs these only in a folder that you have trusted.")
			}
			if _, err := exec.LookPath("stile"); err != nil {
				fmt.Fprintln(a.Err, "warning: the hooks call stile, which is not on PATH")
			}
			return nil
		},
	}
}

func (a *app) hookUninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall [claude|codex|gemini|git]...",
		Short: "Take Stile's hooks out again",
		Long: `Take Stile's hooks out, by default everywhere. A file that has not changed since
"stile hook install" is restored byte for byte; later changes are kept.`,
		ValidArgs: install.Targets(),
		RunE: func(cmd *cobra.Command, targets []string) error {
			if len(targets) == 0 {
				targets = install.Targets()
			}
			return a.editHooks(cmd.Context(), install.Uninstall, targets, "hooks removed", "no hooks to remove")
		},
	}
}

// editHooks changes no file unless all can be read.
func (a *app) editHooks(ctx context.Context, plan func(context.Context, *git.Repo, []string) ([]*install.Edit, error), targets []string, changed, unchanged string) error {
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return err
	}
	defer repo.Close()
	edits, err := plan(ctx, repo, targets)
	if err != nil {
		return err
	}
	for _, edit := range edits {
		if err := edit.Apply(); err != nil {
			return err
		}
		outcome := unchanged
		if edit.Changes() {
			outcome = changed
		}
		fmt.Fprintf(a.Out, "%s: %s\n", filepath.ToSlash(strings.TrimPrefix(edit.Path, repo.Dir+string(filepath.Separator))), outcome)
	}
	return nil
}

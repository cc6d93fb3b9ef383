package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/terminal"
)

func (a *app) editCommand() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "edit SLUG FILE",
		Short: "Correct one of a run's files",
		Long: `Open a file of the run's folder in git's editor, check it, and commit it to the
run's branch. Your checkout is not touched. If a gate has approved the file,
that gate goes stale.`,
		Example: `  stile edit slugify spec.md
  stile edit slugify acceptance.yaml --from better.yaml`,
		Args: needs(2, 2), ValidArgsFunction: completeSlug,
		RunE: withStore(func(ctx context.Context, store *record.Store, args []string) error {
			desk, err := decision.Open(ctx, store)
			if err != nil {
				return err
			}
			before, err := view.New(store).Readable(ctx, args[0])
			if err != nil {
				return err
			}
			var after *snapshot.Snapshot
			c := decision.Correction{Slug: args[0], File: args[1]}
			if from == "" {
				after, err = a.editInEditor(ctx, store, desk, before, c.File)
			} else if c.Content, err = a.readInput("--from", from); err == nil {
				after, err = desk.Edit(ctx, c)
				err = a.explainMalformed(err)
			}
			if err != nil {
				return err
			}
			if after.Run.Commit == before.Run.Commit {
				printer(a.Out).Say("%s: %s is unchanged", after.Run.Slug, c.File)
				return nil
			}
			printer(a.Out).Say("%s: %s edited by %s", after.Run.Slug, c.File, desk.Person.Name)
			a.printNext(ctx, store, after)
			return nil
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "take the new text from `FILE`, or - for standard input")
	return cmd
}

// editInEditor commits what the person makes of a file. If that is refused,
// their text stays on disk and the error says where.
func (a *app) editInEditor(ctx context.Context, store *record.Store, desk *decision.Desk, s *snapshot.Snapshot, file string) (*snapshot.Snapshot, error) {
	name, err := decision.Editable(s, file)
	if err != nil {
		return nil, err
	}
	asker, interactive := a.asker()
	if !interactive && os.Getenv("GIT_EDITOR")+os.Getenv("VISUAL")+os.Getenv("EDITOR") == "" {
		return nil, fault.Usagef("there is no terminal for an editor; give the new text with --from")
	}
	editor, err := store.Repo.Run(ctx, "var", "GIT_EDITOR")
	if err != nil {
		return nil, fault.Usagef("git knows no editor; set EDITOR, or give the new text with --from")
	}
	files, err := snapshot.NewLoader(store).Read(s, name)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "stile-edit-")
	if err != nil {
		return nil, err
	}
	c := decision.Correction{Slug: s.Run.Slug, File: name, Was: append([]byte{}, files[name]...)}
	copied := filepath.Join(dir, path.Base(name))
	if err := os.WriteFile(copied, c.Was, 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	for {
		// The editor is a shell command, as it is for git.
		cmd := exec.CommandContext(ctx, "sh", "-c", editor+` "$@"`, editor, copied)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = a.In, a.Err, a.Err
		if err = cmd.Run(); err != nil {
			err = fault.Usagef("the editor %s: %w", editor, err)
		} else if c.Content, err = a.readInput(name, copied); err == nil {
			s, err = desk.Edit(ctx, c)
		}
		if err == nil {
			return s, os.RemoveAll(dir)
		}
		_, mendable := errors.AsType[*decision.Malformed](err)
		if err = a.explainMalformed(err); mendable && interactive {
			if key, askErr := asker.Key("[e]dit again"); askErr == nil && key != terminal.Quit {
				continue
			}
		}
		return nil, fmt.Errorf("%w (your text is kept in %s)", err, copied)
	}
}

package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/notify"
	"github.com/stile/stile/internal/ui/terminal"
)

// runE is the body of a command.
type runE = func(*cobra.Command, []string) error

// withStore gives a command the repository that it was started in.
func withStore(do func(ctx context.Context, store *record.Store, args []string) error) runE {
	return func(cmd *cobra.Command, args []string) error {
		store, err := record.Open(cmd.Context(), ".")
		if err != nil {
			return err
		}
		defer store.Close()
		if store.Recovered != "" {
			printer(cmd.ErrOrStderr()).Say("stile: %s", store.Recovered)
		}
		return do(cmd.Context(), store, args)
	}
}

// synced returns the store after a fetch, where runs are shared. If the remote
// is unreachable it says so, and returns the store as it is with the reason.
func (a *app) synced(ctx context.Context, store *record.Store) (fresh *record.Store, offline string, err error) {
	if !store.Manifest.Push {
		return store, "", nil
	}
	if err = store.Sync(ctx); errors.Is(err, record.ErrUnreachable) {
		printer(a.Err).Say("warning: %v; this is the record as last fetched, and no job can start", err)
		return store, err.Error(), nil
	} else if err != nil {
		return nil, "", err
	}
	if fresh, err = store.Reload(ctx); err != nil {
		return nil, "", err
	}
	warnings, err := fresh.Divergence(ctx)
	for _, warning := range warnings {
		printer(a.Err).Say("warning: %s", warning)
	}
	return fresh, "", err
}

// deciding gives a command the person's desk, and then reports what was decided
// and what comes next.
func (a *app) deciding(do func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error)) runE {
	return withStore(func(ctx context.Context, store *record.Store, args []string) error {
		desk, err := decision.Open(ctx, store)
		if err != nil {
			return err
		}
		s, done, err := do(ctx, desk, args)
		if err != nil {
			return a.explainMalformed(err)
		}
		printer(a.Out).Say("%s: %s", s.Run.Slug, done)
		a.printNext(ctx, store, s)
		_ = engine.Tidy(ctx, store) // the decision stands, and the next engine tries again
		return nil
	})
}

// printNext tells a person who has just decided what to type next, and announces
// any inbox item that the decision has made.
func (a *app) printNext(ctx context.Context, store *record.Store, s *snapshot.Snapshot) {
	out, run := printer(a.Out), view.New(store).Summary(ctx, s)
	switch {
	case run.Waits():
		out.Say("%s", run.Items[0].Summary)
		out.Moves("", run.Items[0])
	case run.Phase == state.PhaseDone:
		a.printDone(run)
	case run.Phase != state.PhaseClosed:
		out.Hint("next:", "stile run "+run.Slug)
	}
	(&notify.Notifier{Store: store, Warn: func(text string) { printer(a.Err).Say("%s", text) }}).Announce(ctx)
}

func (a *app) printDone(run view.Run) {
	out, cost := printer(a.Out), view.Money(run.SpentUSD, run.Estimated)
	if run.Estimated {
		cost += " (partly estimated)"
	}
	if run.Landed {
		out.Say("%s is done and has landed. It cost %s.", run.Slug, cost)
		return
	}
	out.Say("%s is done, on branch %s. It cost %s.", run.Slug, run.Branch, cost)
	out.Hint("to merge it:", "stile land "+run.Slug)
}

// explainMalformed prints the findings behind a refused file.
func (a *app) explainMalformed(err error) error {
	if bad, ok := errors.AsType[*decision.Malformed](err); ok {
		text, _, _ := textfile.Decode(bad.Content)
		options := report.Options{Source: func(string) []byte { return text }, Color: wantsColor(a.Err)}
		err = errors.Join(err, report.Write(a.Err, report.Text, agc.Response{Findings: bad.Findings}, options))
	}
	return err
}

func printer(w io.Writer) terminal.Printer {
	p := terminal.Printer{W: w, Color: wantsColor(w)}
	if f, ok := w.(*os.File); ok && isTerminal(f) {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil {
			p.Width = min(width, 120)
		}
	}
	return p
}

// asker returns the way to ask the person, if there is one at a terminal.
func (a *app) asker() (terminal.Asker, bool) {
	in, _ := a.In.(*os.File)
	return terminal.Asker{In: in, Printer: printer(a.Err)}, isTerminal(a.In) && isTerminal(a.Err)
}

// completeSlug completes the first argument with the slugs of the runs.
func completeSlug(cmd *cobra.Command, args []string, _ string) (slugs []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		_ = withStore(func(ctx context.Context, store *record.Store, _ []string) error {
			runs, err := store.List(ctx)
			for _, run := range runs {
				slugs = append(slugs, run.Slug)
			}
			return err
		})(cmd, nil)
	}
	return slugs, cobra.ShellCompDirectiveNoFileComp
}

// needs accepts the arguments that a command's usage line names, and says which is missing.
func needs(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return errors.New("usage: " + cmd.Parent().CommandPath() + " " + cmd.Use)
		}
		return nil
	}
}

// readInput reads a file that a person named, or standard input for "-".
func (a *app) readInput(flag, path string) ([]byte, error) {
	read := func() ([]byte, error) { return textfile.Read(path) }
	if path == "-" {
		read = func() ([]byte, error) { return textfile.ReadAll(a.In) }
	}
	content, err := read()
	if err != nil {
		return nil, fault.Usagef("%s: %w", flag, err)
	}
	if _, err := textfile.UTF8(content); err != nil {
		return nil, fault.Usagef("%s: %s: %w", flag, path, err)
	}
	return append([]byte{}, content...), nil
}

// buffered prints a long listing in few writes.
func buffered(w io.Writer, list func(terminal.Printer)) error {
	p, buffer := printer(w), bufio.NewWriterSize(w, 64<<10)
	p.W = buffer
	list(p)
	return buffer.Flush()
}

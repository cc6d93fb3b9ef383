package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/tool/forge"
	"github.com/stile/stile/internal/ui/terminal"
)

func (a *app) showCommand() *cobra.Command {
	var diff, summary, asJSON, raw, all bool
	cmd := &cobra.Command{
		Use:   "show SLUG [FILE | GATE]",
		Short: "Show a run, one of its files, a gate's packet or its diff",
		Long: `Show where a run stands. Given a file of its folder, print that, with a footnote
for each requirement, criterion and decision that it cites. Given a gate, print
the packet that the gate decides, with what is doubtful first. On a terminal a
long packet is shown a screen at a time.`,
		Example: `  stile show slugify
  stile show slugify G1
  stile show slugify spec.md
  stile show slugify --diff
  stile show slugify --summary`,
		Args: needs(1, 2), ValidArgsFunction: completeSlug,
		RunE: withStore(func(ctx context.Context, store *record.Store, args []string) error {
			store, _, err := a.synced(ctx, store)
			if err != nil {
				return err
			}
			viewer, what := view.New(store), strings.Join(args[1:], "")
			gate, notGate := state.ParseGate(strings.ToUpper(what))
			switch file := what != "" && notGate != nil; {
			case summary && what != "":
				return fault.Usagef("--summary is of the whole run; leave out %s", what)
			case all && (file || what == ""):
				return fault.Usagef("--all unfolds a gate's packet; name the gate, as in: stile show %s %s --all", args[0], state.Full.Gates()[0])
			case file && diff:
				return fault.Usagef("--diff is of the run or of a gate, not of a file; leave out %s", what)
			case file:
				return a.showFile(ctx, viewer, args[0], what, raw, asJSON)
			}
			s, err := viewer.Readable(ctx, args[0])
			if err != nil {
				return err
			}
			var packet *view.Packet
			if what != "" {
				if packet, err = viewer.Packet(ctx, s, gate); err != nil {
					return err
				}
			}
			switch {
			case diff:
				return printDiff(ctx, printer(a.Out), viewer, s, packet)
			case summary:
				text, err := forge.Summarize(ctx, store, s)
				fmt.Fprint(a.Out, text.Body)
				return err
			case packet != nil && asJSON:
				return writeJSON(a.Out, packet)
			case all:
				return a.page(func(p terminal.Printer) { p.Unfolded(packet) })
			case packet != nil:
				return a.page(func(p terminal.Printer) { p.Packet(packet) })
			case asJSON:
				return writeJSON(a.Out, viewer.Summary(ctx, s))
			default:
				a.showRun(viewer.Detail(ctx, s), s, engine.Alive(store.Repo))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&diff, "diff", false, "print the run's changes; with a gate that is back, what has changed since you decided it")
	cmd.Flags().BoolVar(&all, "all", false, "print a gate's packet with nothing folded")
	cmd.Flags().BoolVar(&summary, "summary", false, "print the body of the run's pull request, as Markdown")
	cmd.Flags().BoolVar(&raw, "raw", false, "print a file without footnotes")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("diff", "summary", "raw", "json", "all")
	return cmd
}

// page prints to standard output, a screen at a time if a person reads along.
func (a *app) page(show func(terminal.Printer)) error {
	asker, ok := a.asker()
	if !ok || !isTerminal(a.Out) {
		return buffered(a.Out, show)
	}
	asker.Printer = printer(a.Out)
	_, err := asker.Page(show)
	return err
}

func (a *app) showRun(run *view.Detail, s *snapshot.Snapshot, alive bool) {
	out := printer(a.Out)
	out.Run(run.Run, s, run.Requests, alive)
	for _, question := range run.Questions {
		out.Question(question)
	}
	if len(run.Items) > 0 {
		fmt.Fprintln(a.Out)
	}
	label := "to merge it:"
	if run.Waits() {
		label = "next:"
	}
	for _, item := range run.Items {
		out.Hint(label, item.Next)
	}
}

// showFile works on a malformed run too, whose state.yaml is then what one wants to see.
func (a *app) showFile(ctx context.Context, viewer *view.Viewer, slug, name string, raw, asJSON bool) error {
	s, err := viewer.Find(ctx, slug)
	if err != nil {
		return err
	}
	file, err := viewer.File(s, strings.TrimPrefix(name, s.Run.Dir+"/"))
	switch {
	case err != nil:
		return err
	case asJSON:
		return writeJSON(a.Out, file)
	case raw:
		file.Cited = nil
	}
	printer(a.Out).File(file)
	return nil
}

// printDiff prints what has changed since a gate was decided, or else the run's own changes.
func printDiff(ctx context.Context, p terminal.Printer, viewer *view.Viewer, s *snapshot.Snapshot, packet *view.Packet) error {
	if packet != nil && packet.Difference != "" {
		p.Patch(packet.Difference)
		return nil
	}
	var patch strings.Builder
	if err := viewer.Diff(ctx, s, &patch); err != nil {
		return err
	}
	if patch.Len() > 0 || isTerminal(p.W) {
		p.Diff(s.Run.Slug, patch.String())
	}
	return nil
}

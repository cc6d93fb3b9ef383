package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
	"github.com/stile/stile/internal/text/words"
	"github.com/stile/stile/internal/tool/forge"
	"github.com/stile/stile/internal/tool/forge/api"
	"github.com/stile/stile/internal/ui/terminal"
)

func (a *app) syncCommand() *cobra.Command {
	var take []string
	var remote string
	var anyone, asJSON bool
	cmd := &cobra.Command{
		Use:   "sync SLUG",
		Short: "Bring back a pull request's comments and failed checks",
		Long: `Show the unresolved comments and the failed CI checks of the run's pull request, or
that it was merged or closed. Those that you take become requests on their lines, and
send the run back to its builders. The next "stile pr" replies to each. At a terminal
it asks about each one; elsewhere it takes only what --take names.`,
		Example: `  stile sync slugify
  stile sync slugify --take all`,
		Args: needs(1, 1), ValidArgsFunction: completeSlug,
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var chosen []trust.Comment
		err := withStore(func(ctx context.Context, store *record.Store, args []string) error {
			f, err := forge.Sync(ctx, store, args[0], remote, anyone)
			if err == nil && asJSON {
				return writeJSON(a.Out, f)
			} else if err == nil {
				chosen, err = a.chooseFeedback(f, take)
			}
			return err
		})(cmd, args)
		if err != nil || len(chosen) == 0 {
			return err
		}
		return a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			s, err := desk.Revise(ctx, decision.Revision{Slug: args[0], To: state.PhaseImplement, Comments: chosen})
			if err != nil {
				return nil, "", err
			}
			return s, "sent back to implement" + recipients(s) + madeRequests(s), nil
		})(cmd, args)
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&take, "take", nil, "make a request of the item with this `ID`, or of all; repeatable")
	flags.BoolVar(&anyone, "anyone", false, "include comments from people who cannot write to the repository")
	flags.StringVar(&remote, "to", "", "look in the `REMOTE` that origin is a fork of (default: as for \"stile pr\")")
	flags.BoolVar(&asJSON, "json", false, "print JSON, and take nothing")
	cmd.MarkFlagsMutuallyExclusive("json", "take")
	return cmd
}

// chooseFeedback shows a pull request's news, and returns what the person takes of it.
func (a *app) chooseFeedback(f forge.Feedback, take []string) ([]trust.Comment, error) {
	out := printer(a.Out)
	printPull(out, f)
	asker, asking := a.asker()
	asking = asking && len(take) == 0
	var ids []string
	for _, item := range f.Items {
		printItem(out, item)
		ids = append(ids, item.ID)
		if !asking {
			continue
		}
		switch key, err := asker.Key("[t]ake it", "[s]kip it"); {
		case err != nil || key == terminal.Quit:
			return nil, err
		case key == 't':
			take = append(take, item.ID)
		}
	}
	if len(ids) > 0 {
		fmt.Fprintln(a.Out)
	}
	if len(ids) > 0 && len(take) == 0 && !asking {
		out.Hint("to make them requests:", "stile sync "+f.Slug+" --take "+strings.Join(ids, ","))
	}
	return f.Choose(take)
}

func printPull(out terminal.Printer, f forge.Feedback) {
	switch {
	case f.State == api.Merged && f.Landed:
		out.Say("%s: %s was merged into %s, so the run has landed", f.Slug, f.URL, f.Base)
	case f.State == api.Merged:
		out.Say("%s: %s was merged into %s, but this clone has no sign of the run on its base yet; pull that branch", f.Slug, f.URL, f.Base)
	case f.State == api.Closed:
		out.Say("%s: %s was closed without a merge, and the run stays as it is", f.Slug, f.URL)
		out.Hint("to open another:", "stile pr "+f.Slug)
	case len(f.Items) == 0:
		out.Say("%s: nothing new on %s", f.Slug, f.URL)
	default:
		out.Say("%s: %s on %s", f.Slug, words.Count(len(f.Items), "new item"), f.URL)
	}
	if len(f.ApprovedBy) > 0 {
		out.Say("Approved there by %s, which decides no gate.", words.List(f.ApprovedBy))
	}
	if len(f.LeftOut) > 0 {
		out.Say("Left out: comments by %s, who cannot write to the repository; --anyone shows them.", words.List(f.LeftOut))
	}
}

func printItem(out terminal.Printer, item forge.Item) {
	place := item.Comment
	place.Text = ""
	out.Say("")
	out.Say("%s", item.ID+"  "+cmp.Or(strings.TrimRight(place.String(), ": "), "the whole change"))
	for line := range strings.SplitSeq(item.Text, "\n") {
		out.Say("    %s", line)
	}
}

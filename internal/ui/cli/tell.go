package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/words"
)

// madeRequests names the requests of the last decision that made any.
func madeRequests(s *snapshot.Snapshot) string {
	var ids []string
	for _, request := range s.Last(func(d snapshot.Decision) bool { return len(d.Requests) > 0 }).Requests {
		ids = append(ids, request.ID)
	}
	return "; builders and judges now hold your words as " + words.List(ids)
}

func (a *app) tellCommand() *cobra.Command {
	var m decision.Message
	cmd := &cobra.Command{
		Use:   "tell SLUG TEXT",
		Short: "Make a request of a run while it works",
		Long: `Make a request now. The builder that it is for is interrupted, keeps its files, and
goes on with your note. Builders and judges hold the request in every later job, above
the intent and earlier requests, until you withdraw it. No approval goes stale.`,
		Example: `  stile tell slugify "leave File() alone"`,
		Args:    needs(2, 2), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			m.Slug, m.Text = args[0], args[1]
			s, err := desk.Tell(ctx, m)
			if err != nil {
				return nil, "", err
			}
			return s, "told by " + desk.Person.Name + recipients(s) + madeRequests(s), nil
		}),
	}
	cmd.Flags().StringArrayVar(&m.Tasks, "task", nil, taskUsage)
	return cmd
}

func (a *app) withdrawCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "withdraw SLUG REQUEST",
		Short:   "Take back a request",
		Long:    `Take a request out of the contract. What was built for it stays, and no job is started.`,
		Example: "  stile withdraw slugify N1",
		Args:    needs(2, 2), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (*snapshot.Snapshot, string, error) {
			s, err := desk.Withdraw(ctx, args[0], args[1])
			return s, strings.ToUpper(args[1]) + " withdrawn by " + desk.Person.Name, err
		}),
	}
}

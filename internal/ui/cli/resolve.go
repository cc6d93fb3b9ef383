package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
)

func (a *app) resolveCommand() *cobra.Command {
	var r decision.Resolution
	var disposition, answer string
	cmd := &cobra.Command{
		Use:     "resolve SLUG INDEX --note TEXT",
		Aliases: []string{"resolve-escalation"},
		Short:   "Answer an escalation",
		Long: `Answer an escalation. The note reaches the agent that works next, and answering
the last open one resumes the run.

An extension, a finding that the contract does not declare, needs --answer:
  grow    add the case to the contract, for the builder to meet
  close   have the criteria amended, and approve G1 again
  narrow  restate the criterion as your note, or add the note to Out of scope

If the tests give no verdict on the base, mend that and resolve. Or answer:
  waive   go on without a regression check, which G2 then says first`,
		Example: `  stile resolve slugify 0 --answer narrow --note "Only ASCII titles are supported."
  stile resolve slugify 1 --disposition re-plan --note "Split the parser out."`,
		Args: needs(2, 2), ValidArgsFunction: completeSlug,
		RunE: a.deciding(func(ctx context.Context, desk *decision.Desk, args []string) (s *snapshot.Snapshot, done string, err error) {
			r.Slug = args[0]
			if r.Index, err = strconv.Atoi(args[1]); err != nil {
				return nil, "", fault.Usagef(`INDEX is the escalation's number in "stile inbox", not %q`, args[1])
			}
			if r.Disposition, err = parseIf(disposition, state.ParseDisposition); err != nil {
				return nil, "", err
			}
			if r.Answer, err = parseIf(answer, state.ParseAnswer); err != nil {
				return nil, "", err
			}
			s, err = desk.Resolve(ctx, r)
			done = fmt.Sprintf("escalation %d resolved by %s", r.Index, desk.Person.Name)
			if err == nil && s.State.Profile == state.Patch && (r.Answer == state.Close || r.Disposition == state.RePlan) {
				done += fmt.Sprintf(`; a patch run has no architect, so amend it with "stile edit %s acceptance.yaml"`, s.Run.Slug)
			}
			return s, done, err
		}),
	}
	flags := cmd.Flags()
	noteFlag(cmd, &r.Note, "note", "your answer, as `TEXT`")
	flags.StringVar(&disposition, "disposition", "", "send the work to `D`: re-review, return-to-implement or re-plan")
	flags.StringVar(&answer, "answer", "", "`ANSWER` an extension: grow, close or narrow; or waive the regression check")
	flags.StringVar(&r.Hold, "hold", "", holdUsage)
	return cmd
}

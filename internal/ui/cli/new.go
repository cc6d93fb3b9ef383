package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/forge"
)

// draftFlags are the flags that new and start share.
type draftFlags struct {
	cmd     *cobra.Command
	draft   decision.Draft
	profile string
	issue   string
}

// addStagingFlags adds the flags of every command that makes a run. --budget is read with [budgetFlag].
func addStagingFlags(cmd *cobra.Command, draft *decision.Draft, slugFrom string) {
	flags := cmd.Flags()
	flags.StringVar(&draft.Slug, "slug", "", "name the run `SLUG` (default: from "+slugFrom+")")
	flags.StringVar(&draft.Base, "base", "", "start from `REF` (default: the branch that is checked out)")
	flags.Float64("budget", 0, "the most that the run may spend, in `USD` (default: budget_usd)")
	flags.IntVar(&draft.BudgetJobs, "budget-jobs", 0, "under a subscription, allow the run `N` jobs (default: budget_jobs)")
	flags.StringVar(&draft.Key, "key", "", "stage nothing if a run with this `KEY` exists")
}

func addDraftFlags(cmd *cobra.Command) *draftFlags {
	f := &draftFlags{cmd: cmd}
	addStagingFlags(cmd, &f.draft, "the intent")
	flags := cmd.Flags()
	flags.StringVar(&f.draft.BriefPath, "brief", "", "take the intent brief from `FILE`, or - for standard input")
	flags.StringVar(&f.issue, "issue", "", "quote and link an `ISSUE`: its number in origin, or its URL")
	flags.StringVar(&f.draft.From, "from", "", "adopt the work on `BRANCH`, to be checked and reviewed")
	flags.StringVar(&f.profile, "profile", "", "`PROFILE` is patch, standard or full (default: patch)")
	flags.StringArrayVar(&f.draft.Checks, "check", nil, "a `COMMAND` that the change must make pass; repeatable")
	flags.StringArrayVar(&f.draft.Surface, "surface", nil, "a `PATH`, folder or glob that may change; repeatable (default: all)")
	flags.StringArrayVar(&f.draft.Pins, "pin", nil, "a `PATH`, folder or glob that no builder may change, such as a test; repeatable")
	return f
}

// stage makes the run that the flags and arguments describe.
func (a *app) stage(ctx context.Context, store *record.Store, desk *decision.Desk, f *draftFlags, args []string) (staged decision.Staged, err error) {
	draft := f.draft
	draft.Intent, draft.BudgetUSD = strings.Join(args, " "), budgetFlag(f.cmd)
	if draft.Profile, err = parseIf(f.profile, state.ParseProfile); err != nil {
		return staged, err
	}
	if len(draft.Surface)+len(draft.Pins) > 0 {
		prefix, _ := git.Exec(ctx, git.Cmd{Args: []string{"rev-parse", "--show-prefix"}})
		draft.Within = strings.TrimSuffix(string(prefix), "\n")
	}
	if err := a.readIntent(ctx, store, &draft, f.issue); err != nil {
		return staged, err
	}
	if staged, err = desk.Stage(ctx, draft); err != nil {
		return staged, a.explainMalformed(err)
	}
	a.printStaged(staged)
	return staged, nil
}

// readIntent fetches or reads what the arguments only point to, and asks if there is nothing.
func (a *app) readIntent(ctx context.Context, store *record.Store, draft *decision.Draft, issue string) (err error) {
	if issue != "" {
		if draft.Quote, err = forge.FetchIssue(ctx, store, issue); err != nil {
			return err
		}
	}
	switch asker, asking := a.asker(); {
	case draft.BriefPath != "":
		draft.Brief, err = a.readInput("--brief", draft.BriefPath)
	case draft.Intent == "-":
		var text []byte
		if text, err = a.readInput("the intent", "-"); err == nil {
			text, _, err = textfile.Decode(text)
		}
		draft.Intent = string(text)
	case asking && draft.Intent+issue+draft.From == "":
		draft.Intent, err = asker.Line("What should change?")
	}
	return err
}

func (a *app) printStaged(staged decision.Staged) {
	for _, warning := range staged.Warnings {
		printer(a.Err).Say("warning: %s", warning)
	}
	if staged.Existed {
		printer(a.Out).Say("%s: already exists, on branch %s", staged.Run.Slug, staged.Run.Branch)
		return
	}
	printer(a.Out).Say("%s: staged as a %s run on branch %s, from %s", staged.Run.Slug, staged.State.Profile, staged.Run.Branch, staged.State.Base.Ref)
}

func (a *app) newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new [INTENT]",
		Short: "Stage a run, without starting it",
		Long: `Stage a run: a branch that holds the brief and the run's state. Nothing is spent
until the run is armed and run, and your checkout is not touched. An INTENT of - is
read from standard input.`,
		Example: `  stile new "fix the off-by-one in Paginate" --check "go test ./page"
  stile new --brief export.md --profile standard --budget 40
  stile new --issue 12
  stile new --from fix-paging`,
	}
	flags := addDraftFlags(cmd)
	cmd.RunE = withStore(func(ctx context.Context, store *record.Store, args []string) error {
		desk, err := decision.Open(ctx, store)
		if err != nil {
			return err
		}
		staged, err := a.stage(ctx, store, desk, flags, args)
		if err == nil && staged.State.Staged() {
			printer(a.Out).Hint("next:", "stile arm "+staged.Run.Slug)
		}
		return err
	})
	return cmd
}

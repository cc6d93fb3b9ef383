package cli

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/tool/setup"
)

func (a *app) initCommand() *cobra.Command {
	var dryRun, agents, verify bool
	var runner string
	cmd := &cobra.Command{
		Use:   "init [--agents [PROGRAM...]]",
		Short: "Write a first stile.yaml, or the roles as sub-agents",
		Long: `Init writes stile.yaml at the top of the repository, with the test and setup
commands that the project's files suggest. It lists the agent programs on PATH
without launching them, and sets a runner only if you name one. It never
replaces a manifest, and commits nothing. It adds stile.local.yaml to this
clone's .git/info/exclude. On a terminal it offers to try the commands, as
"stile doctor --test" does.

With --agents it writes the roles as sub-agent files instead, for the programs
named: by default those that have them already, or else all five.`,
		Example: "  stile init --dry-run\n  stile init --runner claude\n  stile init --agents claude codex\n  stile init --agents --verify",
		RunE: func(cmd *cobra.Command, programs []string) error {
			if !agents && (verify || len(programs) > 0) {
				return fault.Usagef("init takes --verify and the names of programs only with --agents")
			}
			repo, err := git.Open(cmd.Context(), ".")
			if err != nil {
				return err
			}
			defer repo.Close()
			if agents {
				return a.initAgents(repo.Dir, programs, verify, dryRun)
			}
			draft, err := setup.NewDraft(repo)
			if err != nil {
				return err
			}
			if !dryRun {
				if err := setup.IgnoreLocalFile(cmd.Context(), repo); err != nil {
					return err
				}
			}
			if draft.Exists && runner == "" && !dryRun {
				fmt.Fprintf(a.Out, "%s exists already and is left as it is. \"stile doctor\" checks it.\n", manifest.File)
				return nil
			}
			if runner == "" && !dryRun {
				runner = a.offerRunners(draft)
			}
			if runner != "" {
				if err := draft.Choose(runner); err != nil {
					return err
				}
			}
			if dryRun {
				fmt.Fprint(a.Out, draft.Text())
				fmt.Fprintf(a.Err, "Nothing was written. Agent programs: %s.\n", setup.FoundText(draft.Found))
				return nil
			}
			if err := draft.Write(); err != nil {
				return err
			}
			a.printDraft(draft, runner)
			a.offerTests(cmd.Context(), draft)
			return nil
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print what would be written")
	cmd.Flags().StringVar(&runner, "runner", "", "the agent program `NAME` that takes every role")
	cmd.Flags().BoolVar(&agents, "agents", false, "write the roles as sub-agent files")
	cmd.Flags().BoolVar(&verify, "verify", false, "with --agents, write nothing and exit 1 if a file is out of date")
	cmd.MarkFlagsMutuallyExclusive("agents", "runner")
	return cmd
}

func (a *app) initAgents(dir string, programs []string, verify, dryRun bool) error {
	stale, err := setup.StaleSubAgents(dir, programs)
	if err != nil {
		return err
	}
	if len(stale) == 0 {
		fmt.Fprintln(a.Out, "The sub-agent files are up to date.")
		return nil
	}
	if verify || dryRun {
		for _, file := range stale {
			fmt.Fprintf(a.Out, "%s: %s\n", file.Path, file.Drift)
		}
		fmt.Fprintln(a.Err, `Nothing was written. "stile init --agents" writes them.`)
		if verify {
			return exitFindings
		}
		return nil
	}
	if err := setup.WriteSubAgents(dir, stale); err != nil {
		return err
	}
	for _, file := range stale {
		fmt.Fprintln(a.Out, "wrote", file.Path)
	}
	return nil
}

// offerRunners returns the person's choice, or "" if there is nobody to ask or
// nothing to offer.
func (a *app) offerRunners(draft *setup.Draft) string {
	if len(draft.Found) == 0 {
		return ""
	}
	answer, _ := a.askLine("Which agent program shall do the work: " + strings.Join(draft.Found, ", ") + "? (Enter decides later)")
	return answer
}

// offerTests tries the guessed commands, if a person wants that.
func (a *app) offerTests(ctx context.Context, draft *setup.Draft) {
	if len(draft.Toolchains) == 0 {
		return
	}
	if answer, ok := a.askLine("Try the tests now, in a clean workspace? [Y/n]"); ok && slices.Contains([]string{"", "y", "yes"}, strings.ToLower(answer)) {
		a.printDiagnoses(setup.Diagnose(ctx, ".", true))
	}
}

// askLine reports false if there is nobody to answer.
func (a *app) askLine(question string) (string, bool) {
	if !isTerminal(a.In) || !isTerminal(a.Err) {
		return "", false
	}
	fmt.Fprint(a.Err, question+" ")
	answer, err := bufio.NewReader(a.In).ReadString('\n')
	return strings.TrimSpace(answer), err == nil
}

func (a *app) printDraft(draft *setup.Draft, runner string) {
	fmt.Fprintf(a.Out, "Wrote %s.\n", manifest.File)
	if len(draft.Toolchains) == 0 {
		fmt.Fprintln(a.Out, "  test:   none detected; set one, so that work is checked before it lands")
	} else {
		t := draft.Toolchains[0]
		fmt.Fprintf(a.Out, "  test:   %s (from %s)\n", t.Test, report.Line(t.Marker))
		if t.Setup != "" {
			fmt.Fprintf(a.Out, "  setup:  %s\n", t.Setup)
		}
	}
	if runner == "" {
		runner = "not chosen"
	}
	fmt.Fprintf(a.Out, "  runner: %s (%s)\n", runner, setup.FoundText(draft.Found))
	fmt.Fprintln(a.Out, `Read it over and commit it. Then: stile doctor --test, and stile start "what to change".`)
}

// Package cli is Stile's command line. A command parses its flags, calls a
// domain package and prints; it holds no rules of its own.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/record"
)

// Streams are a process's standard streams. Results go to Out; progress,
// prompts and errors go to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// app is what every command shares.
type app struct {
	Streams
	// dir is the value of -C. It has been entered before a command runs.
	dir string
	// started is set once flags and arguments have been accepted, so an
	// earlier error is known to be one of usage.
	started bool
	// elsewhere, if set, gives a resident engine its job service in place of
	// the local one, with what releases it. It may adjust the engine's options.
	elsewhere func(context.Context, *record.Store, *engine.Options) (job.Service, func(), error)
}

// Main runs the command that args name and returns its exit code.
func Main(ctx context.Context, args []string, streams Streams) int {
	a := &app{Streams: streams}
	return a.execute(ctx, a.root(), args)
}

func (a *app) execute(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	return a.report(cmd, err)
}

// program returns a root command that has no subcommands yet.
func (a *app) program(name, short, long string) *cobra.Command {
	root := &cobra.Command{
		Use: name, Short: short, Long: long, Version: version(),
		SilenceErrors: true, SilenceUsage: true, PersistentPreRunE: a.begin,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "run as if started in `DIR`")
	return root
}

func (a *app) root() *cobra.Command {
	root := a.program("stile", "Take a change from an intent to a mergeable branch through coding agents",
		`Stile takes a change from an intent to a mergeable branch through coding agents.
A machine checks every handoff, builder and judge hold one acceptance contract,
and named people decide at gates. Git is the only database.

New here? "stile demo" plays a whole run on a scratch repository.`)
	group := func(id, title string, lists ...[]*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, list := range lists {
			for _, cmd := range list {
				cmd.GroupID = id
				root.AddCommand(cmd)
			}
		}
	}
	group("setup", "Set up:", []*cobra.Command{a.demoCommand()}, a.setupCommands(), a.hookCommands())
	group("run", "Run a change:", a.runCommands(), a.importCommands(), a.serveCommands())
	group("look", "Look:", a.lookCommands())
	group("decide", "Decide:", a.decideCommands())
	group("finish", "Revise and finish:", a.finishCommands())
	group("upkeep", "Upkeep:", a.upkeepCommands())
	group("check", "Check:", a.checkCommands(), a.acceptCommands(), a.verifyCommands())
	group("text", "Text for agents:", a.terseCommands(), a.contextCommands(), a.evidenceCommands(), a.repairCommands())
	root.AddCommand(a.demoAgentCommand())
	return root
}

func (a *app) begin(cmd *cobra.Command, _ []string) error {
	// Cobra validates these only after this hook, too late to count as usage.
	if err := cmd.ValidateRequiredFlags(); err != nil {
		return err
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		// Cobra lists the flags at fault last, in brackets.
		if given := regexp.MustCompile(`\[([^]]+)\] were all set$`).FindStringSubmatch(err.Error()); given != nil {
			return fmt.Errorf("--%s cannot be used together", strings.ReplaceAll(given[1], " ", " and --"))
		}
		return err
	}
	a.started = true
	if a.dir == "" {
		return nil
	}
	if err := os.Chdir(a.dir); err != nil {
		return fault.Usagef("-C: %w", err)
	}
	return nil
}

// parent returns a command that only holds subcommands. Unlike cobra's default,
// it refuses an unknown one.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.AddCommand(children...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		var names []string
		for _, child := range cmd.Commands() {
			names = append(names, child.Name())
		}
		return fault.Usagef("%s has no command %q%s", cmd.CommandPath(), args[0], fault.Suggest(args[0], names))
	}
	return cmd
}

package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/words"
	"github.com/stile/stile/internal/tool/check"
)

func (a *app) checkCommands() []*cobra.Command {
	return []*cobra.Command{a.checkCommand(), a.explainCommand()}
}

func (a *app) checkCommand() *cobra.Command {
	var req check.Request
	var formatName string
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Check artifacts, responses, contracts and commits against their rules",
		Long: `Check files, folders or standard input (-), by default the current folder.

A file is known by its name or its title: the ten artifacts, acceptance.yaml, AGC
responses and AAC contracts. Other files in a folder are skipped. The artifacts of
one folder are a run, and the links between them are checked too. Required sections
come from the nearest contracts folder above a file, else from the built-in ones.

Exit 0 means that nothing blocks, and 1 that something does.`,
		Example: `  stile check runs/slugify
  stile check --fix runs/slugify/spec.md
  stile check --contract spec.md - < draft.md
  stile check --commits main..run/slugify
  stile check --format sarif runs > stile.sarif`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			format, err := report.ParseFormat(formatName)
			if err != nil {
				return err
			}
			req.Paths, req.Stdin = paths, a.In
			result, err := check.Check(cmd.Context(), req)
			if err != nil {
				return err
			}
			options := report.Options{Source: result.Source, Color: wantsColor(a.Out), FromTop: fromTop(cmd.Context())}
			if err := report.Write(a.Out, format, result.Response, options); err != nil {
				return err
			}
			if format == report.Text {
				fmt.Fprintln(a.Err, checkSummary(result, req.Commits != ""))
			}
			if result.Response.Verdict.Stops() {
				return exitFindings
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&req.Contract, "contract", "", "check against the contract `NAME`, such as spec.md, whatever a file is called")
	flags.StringVar(&req.Chain, "chain", "", "check the JSON files in `DIR` as one chain of rounds")
	flags.StringVar(&req.Commits, "commits", "", "check the subjects of the commits in `RANGE` that change a state.yaml")
	flags.BoolVar(&req.Fix, "fix", false, "repair in place each slip that has one meaning, and style that punctuation or layout mends")
	flags.BoolVar(&req.Strict, "strict", false, "make advisory findings block")
	formatFlag(cmd, &formatName, report.Text, "")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("contract", cobra.FixedCompletions(template.Names(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// fromTop returns the report.Options.FromTop of the current folder's repository.
// It starts git only if it is called, and leaves alone a path outside the repository.
func fromTop(ctx context.Context) func(path string) string {
	top := sync.OnceValue(func() string {
		repo, err := git.Open(ctx, ".")
		if err != nil {
			return ""
		}
		defer repo.Close()
		return repo.Dir
	})
	return func(path string) string {
		file, _ := filepath.Abs(path)
		dir, _ := filepath.EvalSymlinks(filepath.Dir(file)) // as git gives the top
		if rel, err := filepath.Rel(top(), dir); err == nil && dir != "" && filepath.IsLocal(rel) {
			return filepath.ToSlash(filepath.Join(rel, filepath.Base(file)))
		}
		return path
	}
}

// checkSummary returns a line such as "3 files: 1 blocking, 2 advisory".
func checkSummary(result *check.Result, commits bool) string {
	var blocking, advisory, fixed, fixable int
	for _, f := range result.Response.Findings {
		switch {
		case f.Remedy.Applied:
			fixed++
		case f.Blocks():
			blocking++
		default:
			advisory++
		}
		if f.Remedy.Kind == agc.RemedyPatch {
			fixable++
		}
	}
	var checked, found []string
	if result.Files > 0 {
		checked = append(checked, words.Count(result.Files, "file"))
	}
	if commits {
		checked = append(checked, words.Count(result.Commits, "commit")+" to a state")
	}
	for _, count := range []struct {
		n    int
		what string
	}{{blocking, "blocking"}, {advisory, "advisory"}, {fixed, "fixed"}, {fixable, "that --fix repairs"}} {
		if count.n > 0 {
			found = append(found, fmt.Sprint(count.n, " ", count.what))
		}
	}
	if len(found) == 0 {
		found = []string{"no findings"}
	}
	return strings.Join(checked, " and ") + ": " + strings.Join(found, ", ")
}

package cli

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/words"
	"github.com/stile/stile/internal/tool/importer"
)

func (a *app) importCommands() []*cobra.Command {
	var draft decision.Draft
	cmd := &cobra.Command{
		Use:   "import PATH",
		Short: "Stage a run from a Spec Kit feature, an OpenSpec change or a Kiro spec",
		Long: `Stage a standard run from a specification that you already have. PATH is the
folder of a Spec Kit feature, an OpenSpec change or a Kiro spec.

The intent brief and spec.md are written from it word for word, and each statement
keeps its original id, so no analyst is paid. The original files, design and tasks
included, go to the run's import folder for the architect. Whatever found no place
is reported.

Exit 1 means that the run is staged, but its spec needs mending.`,
		Example: `  stile import specs/001-saved-carts
  stile import openspec/changes/add-search --slug search
  stile import .kiro/specs/login`,
		Args: needs(1, 1),
	}
	cmd.RunE = withStore(func(ctx context.Context, store *record.Store, args []string) error {
		draft.BudgetUSD = budgetFlag(cmd)
		result, staged, err := stageImport(ctx, store, args[0], draft)
		if err != nil {
			return a.explainMalformed(err)
		}
		return a.reportImport(result, staged)
	})
	addStagingFlags(cmd, &draft, "the folder's name")
	return []*cobra.Command{cmd}
}

func stageImport(ctx context.Context, store *record.Store, from string, draft decision.Draft) (*importer.Result, decision.Staged, error) {
	var none decision.Staged
	desk, err := decision.Open(ctx, store)
	if err != nil {
		return nil, none, err
	}
	templates, err := desk.Templates(ctx, draft.Base)
	if err != nil {
		return nil, none, err
	}
	result, err := importer.Import(from, templates)
	if err != nil {
		return nil, none, err
	}
	if name := strings.ToLower(result.Name); draft.Slug == "" && state.ValidSlug(name) == nil {
		draft.Slug = name // else staging makes one of the title
	}
	draft.Profile, draft.Brief, draft.Files = state.Standard, result.Brief, result.Files
	draft.Source, draft.Ref = result.Layout.ID, result.Name
	staged, err := desk.Stage(ctx, draft)
	return result, staged, err
}

func (a *app) reportImport(result *importer.Result, staged decision.Staged) error {
	out, slug := printer(a.Out), staged.Run.Slug
	counts := make([]string, len(result.Found))
	for i, count := range result.Found {
		counts[i] = count.String()
	}
	out.Say("read %s: %s", result.Layout.Noun, strings.Join(counts, ", "))
	out.Say("placed in %s: %d of %s and %d of %s found", template.Spec,
		result.Requirements.Placed, words.Count(result.Requirements.Found, "requirement"),
		result.Criteria.Placed, words.Count(result.Criteria.Found, "criterion", "criteria"))
	for _, remark := range result.Remarks {
		at := agc.Location{Path: path.Join(filepath.ToSlash(result.Dir), remark.File), Line: remark.Line}
		out.Say("%s: %s", report.Line(at.String()), report.Line(remark.What))
	}
	a.printStaged(staged)
	out.Say("the original files are in %s/", staged.Run.Path(importer.Folder))

	faults := staged.Blocking(template.Spec)
	if len(faults) == 0 {
		out.Hint("next:", "stile arm "+slug)
		return nil
	}
	options := report.Options{Source: func(string) []byte { return result.Files[template.Spec] }, Color: out.Color}
	if err := report.Write(a.Out, report.Text, agc.Response{Findings: faults}, options); err != nil {
		return err
	}
	out.Say("mend the spec before you arm the run, or an analyst is paid to")
	out.Hint("next:", "stile edit "+slug+" "+template.Spec)
	return exitFindings
}

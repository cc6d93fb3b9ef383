package decision

// This file starts a run from what other people have written: an issue, or a branch.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/words"
)

// origin returns where a run starts, and completes the draft from its issue or branch.
func (d *Desk) origin(ctx context.Context, in *Draft) (base state.Base, warnings []string, err error) {
	switch {
	case in.Brief != nil && (in.Quote != nil || in.From != ""):
		return base, nil, fault.Usagef("--issue and --from write the brief, so they do not go with --brief; give an intent instead")
	case in.From != "" && in.Profile != "" && in.Profile != state.Patch:
		return base, nil, fault.Usagef("--from makes a patch run, as the work needs no plan; leave out --profile")
	case in.From != "":
		// The branch that is checked out is likely the one to adopt.
		in.Base = cmp.Or(in.Base, d.store.Default.Name)
	}
	if base, warnings, err = d.base(ctx, in.Base); err != nil {
		return base, nil, err
	}
	if in.From != "" {
		if in.adopted, err = d.adopt(ctx, in.From, base); err != nil {
			return base, nil, err
		}
		base, warnings = in.adopted.base, append(warnings, in.adopted.warnings...)
		in.Quote = cmp.Or(in.Quote, &in.adopted.quote)
	}
	if q := in.Quote; q != nil {
		in.Source, in.Ref = q.Source, q.Ref
		if strings.TrimSpace(in.Intent) == "" {
			in.Intent, in.quotedTitle = q.intent(), q.Title
		}
	}
	return base, warnings, nil
}

// takeIn adds a draft's issue and branch to a run's first commit. The branch's
// commits stay their authors', and its task starts where a builder would leave it.
func (in Draft) takeIn(st *state.State, change *record.Change) {
	if in.Quote != nil {
		st.Intake.URL = in.Quote.URL
	}
	if in.From != "" {
		change.Tree, change.Merge = in.adopted.tree, in.adopted.commit
		st.Intake.Authors = in.adopted.authors
		st.Tasks = []state.Task{{ID: "01-" + in.Slug, Status: state.TaskInReview}}
	}
}

// adoption is somebody's branch, merged into the base that a run starts from.
type adoption struct {
	quote        Quote
	base         state.Base
	commit, tree string
	changes      []git.Entry
	authors      []string
	warnings     []string
}

// adopt merges a branch into a base. If they conflict, the run starts where the
// branch did, and an update has that resolved like any other conflict.
func (d *Desk) adopt(ctx context.Context, branch string, base state.Base) (a adoption, err error) {
	repo := d.store.Repo
	if a.commit, err = d.adoptedTip(ctx, branch); err != nil {
		return a, err
	}
	fork, err := repo.MergeBase(ctx, base.Commit, a.commit)
	if err != nil || fork == "" {
		return a, cmp.Or(err, fault.Usagef("--from: %s shares no history with %s", branch, base.Ref))
	}
	var conflicts []string
	if a.tree, conflicts, err = repo.Merge(ctx, base.Commit, a.commit); err != nil {
		return a, err
	}
	a.base = base
	if len(conflicts) > 0 {
		a.base.Commit, a.tree = fork, a.commit
		a.warnings = []string{fmt.Sprintf(`%s conflicts with %s in %s; "stile update" has that resolved before it lands`, branch, base.Ref, words.List(conflicts))}
	}
	a.changes, err = repo.Diff(a.base.Commit, a.tree)
	// No packet shows a change to another run's record.
	hidden := slices.IndexFunc(a.changes, func(e git.Entry) bool { return d.store.Layout.InRuns(e.Path) })
	switch {
	case err != nil:
		return a, err
	case len(a.changes) == 0:
		return a, fault.Refusedf("%s changes nothing that %s does not have, so there is no work to adopt", branch, base.Ref)
	case hidden >= 0:
		return a, fault.Refusedf("%s changes %s, which is a run's record; adopt a branch that changes only code", branch, a.changes[hidden].Path)
	}
	commits, err := repo.Log(ctx, "--reverse", "--no-merges", a.commit, "^"+base.Commit, "--")
	a.quote = Quote{Source: FromBranch, Ref: branch}
	var messages []string
	for _, c := range commits {
		a.quote.Title = cmp.Or(a.quote.Title, c.Subject)
		if author := fmt.Sprintf("%s <%s>", c.Author.Name, c.Author.Email); !slices.Contains(a.authors, author) {
			a.authors = append(a.authors, author)
		}
		messages = append(messages, strings.TrimSpace(fmt.Sprintf("%s wrote:\n%s\n\n%s", c.Author.Name, c.Subject, c.Body)))
	}
	a.quote.Text = strings.Join(messages, "\n\n")
	return a, err
}

// keeps refuses a branch that changes a pinned file, as approving the plan would seal the branch's version.
func (a adoption) keeps(pins []string) error {
	for _, change := range a.changes {
		if slices.Contains(pins, change.Path) {
			return fault.Refusedf("%s changes %s, which --pin keeps as %s has it; undo that on the branch, or leave out the pin", a.quote.Ref, change.Path, a.base.Ref)
		}
	}
	return nil
}

// adoptedTip returns the commit of a branch, here or on the remote, or of any other name.
func (d *Desk) adoptedTip(ctx context.Context, name string) (string, error) {
	tip, err := d.store.Repo.Lookup(name + "^{commit}")
	if err == nil && tip == "" {
		tip, err = d.store.Tip(ctx, name)
	}
	if err == nil && tip == "" {
		err = fault.Usagef("--from: git knows no branch %q; fetch it first", name)
	}
	return tip, err
}

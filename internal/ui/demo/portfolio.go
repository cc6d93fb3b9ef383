package demo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
)

// The runs, beside [Slug], in which the agent behaves in a way of its own.
const (
	extendedRun = "log-pages"  // the reviewer finds a case that no criterion lists
	sloppyRun   = "help-pages" // the analyst never gets the spec right
	stubbornRun = "sort-note"  // the reviewer is never satisfied
	slowRun     = "usage-note" // the implementer takes its time
)

// brokenRun has a state.yaml that someone has spoilt by hand.
const brokenRun = "hex-numbers"

// part is one run of the demo's portfolio. It is agreed to until it reaches its
// stop, a gate or a kind of item, or with none until it is done.
type part struct {
	slug, title string
	profile     state.Profile
	stop        string
	budgetUSD   float64 // zero takes the manifest's
	// then is what its person does at the stop, if anything.
	then func(context.Context, *decision.Desk, *snapshot.Snapshot) error
	// returns has the run played on from there, until it is at its stop again.
	returns bool
}

func parts() []part {
	return []part{
		{slug: Slug, title: "Show a long list one page at a time", profile: state.Full, stop: "G2", then: declineWithComments, returns: true},
		{slug: "report-pages", title: "Print the weekly report in pages", profile: state.Full, stop: "G3"},
		{slug: extendedRun, title: "Page through the audit log", profile: state.Standard, stop: string(next.KindExtension)},
		{slug: "search-pages", title: "Split search results into pages", profile: state.Standard, stop: "G1"},
		{slug: "invoice-pages", title: "Number the pages of an invoice", profile: state.Full, stop: "G0"},
		{slug: "export-pages", title: "Export a long table page by page", profile: state.Standard, stop: "G0", then: approveThenEdit},
		{slug: sloppyRun, title: "Show the help one screen at a time", profile: state.Standard, stop: string(next.KindEscalation)},
		{slug: "shell-note", title: "Say which shells the library supports"},
		{slug: "tab-note", title: "Explain how tabs are numbered", budgetUSD: 0.01, stop: string(next.KindEscalation)},
		{slug: stubbornRun, title: "Explain the order of numbered lines", stop: string(next.KindRoundCap)},
		{slug: brokenRun, title: "Number lines in hexadecimal", stop: string(next.KindStaged)},
		{slug: "blank-lines", title: "Leave blank lines unnumbered", stop: string(next.KindStaged)},
		{slug: "roman-numerals", title: "Number lines in Roman numerals", stop: "G1", then: closeAsObsolete},
		{slug: "wide-numbers", title: "Pad line numbers to one width", stop: "G1", then: declineAndHold},
		{slug: slowRun, title: "Write a usage note for the library", stop: "G1", then: approveG1},
	}
}

// Populate plays a run to each kind of stop. It leaves one with work to do, for
// the next engine to take up.
func Populate(ctx context.Context, store *record.Store) error {
	desk, err := decision.Open(ctx, store)
	if err != nil {
		return err
	}
	playing := parts()
	for _, p := range playing {
		if err := p.begin(ctx, desk); err != nil {
			return fmt.Errorf("stage %s: %w", p.slug, err)
		}
	}
	jobs := job.NewLocal(store.Repo)
	defer jobs.Close()
	for viewer := view.New(store); len(playing) > 0; {
		var slugs []string
		for _, p := range playing {
			slugs = append(slugs, p.slug)
		}
		outcomes, err := engine.New(store, jobs, engine.Options{Slots: len(slugs)}).Run(ctx, slugs)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for _, outcome := range outcomes {
			at := slices.IndexFunc(playing, func(p part) bool { return p.slug == outcome.Slug })
			over, err := playing[at].attend(ctx, desk, viewer)
			if err = cmp.Or(outcome.Err, err); err != nil {
				return fmt.Errorf("play %s: %w", outcome.Slug, err)
			} else if over {
				playing = slices.Delete(playing, at, at+1)
			}
		}
	}
	return spoil(ctx, store, desk.Person)
}

func spoil(ctx context.Context, store *record.Store, by git.Identity) error {
	run, err := store.Find(ctx, brokenRun)
	if err != nil {
		return err
	}
	change := record.Change{Message: "Start the run by hand", Author: by}
	raw, err := store.Repo.ReadFile(run.Commit, run.Path(record.StateFile))
	if err == nil {
		change.Put(run.Path(record.StateFile), bytes.Replace(raw, []byte("phase: paused"), []byte("phase: started"), 1))
		_, err = store.Write(ctx, run, change)
	}
	return err
}

func (p *part) begin(ctx context.Context, desk *decision.Desk) error {
	draft := decision.Draft{Slug: p.slug, Profile: p.profile, Source: name, Intent: p.title}
	if p.profile != "" {
		_, body, _ := strings.Cut(text(snapshot.BriefFile), "\n")
		draft.Intent, draft.Brief = "", []byte("# Intent Brief: "+p.title+"\n"+body)
	}
	if p.budgetUSD > 0 {
		draft.BudgetUSD = &p.budgetUSD
	}
	_, err := desk.Stage(ctx, draft)
	if err == nil && p.stop != string(next.KindStaged) {
		_, err = desk.Arm(ctx, p.slug, "")
	}
	return err
}

// attend makes the part's next decision, and reports whether it has been played out.
func (p *part) attend(ctx context.Context, desk *decision.Desk, viewer *view.Viewer) (over bool, err error) {
	s, err := viewer.Readable(ctx, p.slug)
	if err != nil {
		return false, err
	}
	run := viewer.Summary(ctx, s)
	if !run.Waits() {
		if p.stop != "" || run.Phase != state.PhaseDone {
			return false, fmt.Errorf("it is held: %s", run.Why)
		}
		return true, nil
	}
	item := run.Items[0]
	if p.stop == string(item.Kind) || item.Gate != nil && p.stop == string(*item.Gate) {
		if p.then != nil {
			err = p.then(ctx, desk, s)
		}
		over, p.then, p.returns = !p.returns, nil, false
		return over, err
	}
	did, err := Agree(ctx, desk, item)
	if err == nil && did == "" {
		err = fmt.Errorf("the script does not foresee this: %s", item.Summary)
	}
	return false, err
}

func approveThenEdit(ctx context.Context, desk *decision.Desk, s *snapshot.Snapshot) error {
	if _, err := desk.Approve(ctx, decision.Approval{Slug: s.Run.Slug, Gate: state.G0}); err != nil {
		return err
	}
	spec := strings.NewReplacer("{title}", s.Title(), "the lines take up.", "the lines take up, and never fewer than one.").Replace(text("analyst/spec.md"))
	_, err := desk.Edit(ctx, decision.Correction{Slug: s.Run.Slug, File: snapshot.SpecFile, Content: []byte(spec)})
	return err
}

func closeAsObsolete(ctx context.Context, desk *decision.Desk, s *snapshot.Snapshot) error {
	_, err := desk.Close(ctx, s.Run.Slug, state.Obsolete, "The report that wanted them is gone.")
	return err
}

func declineAndHold(ctx context.Context, desk *decision.Desk, s *snapshot.Snapshot) error {
	_, err := desk.Decline(ctx, decision.Refusal{Slug: s.Run.Slug, Gate: state.G1, Reason: "Say how wide the numbers should be.", Hold: "until the width is agreed"})
	return err
}

func approveG1(ctx context.Context, desk *decision.Desk, s *snapshot.Snapshot) error {
	_, err := desk.Approve(ctx, decision.Approval{Slug: s.Run.Slug, Gate: state.G1})
	return err
}

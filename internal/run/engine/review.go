package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// assessReview turns a reviewer's report into a round. A report that is
// malformed, or whose probes prove nothing, is bounced and is no round.
func (l *recording) assessReview(ctx context.Context) error {
	unit := l.s.Units[l.task.ID]
	path := l.s.Run.Path(unit.ReviewPath)
	if !slices.ContainsFunc(l.taken, func(e git.Entry) bool { return e.Path == path }) {
		if !l.escalates() {
			l.end(state.OutcomeEmpty, "it did not write "+unit.ReviewPath)
		}
		return nil
	}
	// The report and its probes are held against the commit that was judged.
	judged := l.s.Run
	judged.Commit, judged.Folder = l.result.Base, ""
	after, err := l.preview(context.WithoutCancel(ctx), judged, record.Change{Entries: l.taken})
	if err != nil {
		return err
	}
	if after.Problem != "" {
		return l.stop(state.OutcomeFailed, after.Problem)
	}
	if faults := l.reviewFaults(unit, after); len(faults) > 0 {
		return l.bounce(faults)
	}
	input, err := l.judgeInput(context.WithoutCancel(ctx), unit, after)
	if err != nil {
		return err
	}
	judgment := acceptance.Judge(input)
	probed, err := l.execute(ctx, after, judgment.Probes())
	if err != nil {
		return err
	}
	if probed.Setup != nil && probed.Setup.Blocks() {
		return l.stop(state.OutcomeSetupFailed, failures(probed.Report))
	}
	round, faults := judgment.Round(probed.Results)
	if len(faults) > 0 {
		return l.bounce(faults)
	}
	l.change.Entries = l.taken
	putStored(&l.change, l.s, unit.Chain.StoreRound(round))
	l.task.ReviewRounds++
	l.round = &round
	return l.stop(state.OutcomeLanded, verdict(round))
}

// reviewFaults returns what is wrong with a report, but for what was wrong before.
func (l *recording) reviewFaults(unit *snapshot.Unit, after *snapshot.Snapshot) []agc.Finding {
	known := l.s.Blocking(unit.ReviewPath)
	faults := slices.DeleteFunc(after.Blocking(unit.ReviewPath), func(f agc.Finding) bool {
		return slices.ContainsFunc(known, func(old agc.Finding) bool { return old.ID == f.ID })
	})
	if review := after.Docs.Review(unit.Name); review == nil || review.Path != unit.ReviewPath {
		at := agc.Location{Path: l.s.Run.Path(unit.ReviewPath), Line: 1, Col: 1, Anchor: "title"}
		faults = append(faults, agc.Finding{
			ID: agc.FindingID("engine", "id-grammar", at), Class: "id-grammar", Location: at.String(),
			What: "the title does not name the task", Why: "A review belongs to the task in its title: # Review Report: " + unit.Name,
			Severity: agc.Blocking, Status: agc.StatusNew,
			Remedy: agc.Remedy{Kind: agc.RemedyDelegate, Role: string(state.Reviewer)}, Check: agc.Check{Kind: agc.CheckPreview},
		})
	}
	return faults
}

func (l *recording) bounce(faults []agc.Finding) error {
	if l.escalates() {
		return nil
	}
	l.note.Findings = append(l.note.Findings, faults...)
	return l.stop(state.OutcomeBounced, faults[0].What)
}

func (l *recording) judgeInput(ctx context.Context, unit *snapshot.Unit, after *snapshot.Snapshot) (acceptance.JudgeInput, error) {
	in := acceptance.JudgeInput{
		Sources: after.Sources, Chain: unit.Chain, Contract: unit.Chain.Latest(),
		Review: after.Docs.Review(unit.Name), ReviewPath: l.s.Run.Path(unit.ReviewPath),
		Commit: l.result.Base, Subject: agc.Fingerprint([]byte(after.Code)), Scope: unit.Item.Surface,
		Owner: l.s.State.Gates[state.G1].By, Answers: map[string]state.Answer{},
	}
	if unit.Review != nil {
		in.PriorRounds = len(unit.Review.Rounds)
	}
	for _, e := range l.s.State.Escalations {
		if e.Task == unit.Name && e.Answer != "" {
			in.Answers[e.Finding] = e.Answer
		}
	}
	var err error
	in.Changed, err = l.changedSince(ctx, unit.Chain.LastJudged())
	return in, err
}

// changedSince returns a test of whether a line of the judged commit is new
// since an earlier one. If that is gone, as after a rebase, every line is.
func (l *recording) changedSince(ctx context.Context, earlier string) (func(path string, line int) bool, error) {
	store := l.store()
	if id, err := store.Repo.Lookup(earlier); err != nil || id == "" {
		return func(string, int) bool { return true }, err
	}
	var patch bytes.Buffer
	if err := store.WriteDiff(ctx, &patch, earlier, l.result.Base, []string{"--unified=0", "--no-renames"}, store.Layout.CodeOnly()...); err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(&patch)
	return func(path string, line int) bool {
		return slices.ContainsFunc(files, func(f *gitdiff.File) bool {
			if path != "" && f.NewName != path && f.OldName != path {
				return false
			}
			// A deletion counts for the lines on either side of it.
			return line == 0 || f.IsDelete || slices.ContainsFunc(f.TextFragments, func(h *gitdiff.TextFragment) bool {
				end := h.NewPosition + h.NewLines - 1
				if h.NewLines == 0 {
					end = h.NewPosition + 1
				}
				return h.NewPosition <= int64(line) && int64(line) <= end
			})
		})
	}, err
}

func verdict(round agc.Response) string {
	switch blocking := round.Blocking(); {
	case !round.Verdict.Stops():
		return "approved"
	case round.Verdict == agc.Escalate:
		return "needs a person"
	case len(blocking) == 1:
		return "sent back: " + blocking[0].What
	default:
		return fmt.Sprintf("sent back with %d findings", len(blocking))
	}
}

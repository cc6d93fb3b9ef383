package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/runner"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/words"
	"github.com/stile/stile/terse"
)

// Bounds on what the record keeps of a job.
const (
	maxNote    = 300
	maxReturn  = 16 << 10
	maxLeftOut = 50
)

// recording is one attempt to record a finished job on one tip of its run. It
// follows from the two alone, so after a lost race or a crash it is simply made again.
type recording struct {
	*Engine
	s      *snapshot.Snapshot
	result job.Result
	harvest

	change record.Change
	entry  *state.Entry  // within change.State
	task   *state.Task   // likewise; nil if the job has none
	round  *agc.Response // what a review came to
	note   snapshot.JobNote
}

// awaitJob waits for a job and records it: its files and its ledger entry, in one commit.
func (e *Engine) awaitJob(ctx context.Context, slug, id string) finish {
	result, lost, err := e.wait(ctx, id)
	if err != nil {
		return finish{err: err}
	}
	var entry state.Entry
	err = e.commit(ctx, slug, func(s *snapshot.Snapshot) (*draftWrite, error) {
		w, err := e.recordJob(ctx, s, result, lost)
		if w != nil {
			entry = w.done.Entry
		}
		return w, err
	})
	return finish{entry: entry, limited: result.Fault == runner.FaultRateLimit, err: err}
}

// recordJob returns nil if the job has been recorded already.
func (e *Engine) recordJob(ctx context.Context, s *snapshot.Snapshot, result job.Result, lost bool) (*draftWrite, error) {
	if s.Problem != "" {
		return nil, fault.Usagef("job %s has finished, and is recorded once this is mended: %s", result.ID, s.Problem)
	}
	st := s.State.Clone()
	at := slices.IndexFunc(st.Budget.Ledger, func(entry state.Entry) bool { return entry.Job == result.ID && entry.Open() })
	if at < 0 {
		return nil, nil
	}
	l := &recording{Engine: e, s: s, result: result, change: record.Change{State: st}, entry: &st.Budget.Ledger[at]}
	l.task, l.note = st.Task(l.entry.Task), e.loader.Load().Note(s, result.ID)
	if lost {
		l.end(state.OutcomeLost, "Stile stopped before the job ended")
	} else if err := l.assess(ctx); err != nil {
		return nil, err
	}
	if l.task != nil {
		l.task.Status = next.TaskStatus(*l.task, s.Units[l.task.ID], next.TaskEvent{Job: l.entry, Started: result.Started, Round: l.round})
	}
	l.meter()
	if err := l.keepNote(); err != nil {
		return nil, err
	}
	return &draftWrite{s, l.subject(), l.change, Event{Kind: JobEnded, Slug: s.Run.Slug, Job: result.ID, Entry: *l.entry, Text: l.remark()}}, nil
}

// assess decides the job's outcome, and what of it lands.
func (l *recording) assess(ctx context.Context) (err error) {
	switch result := l.result; result.Status {
	case job.OK:
	case job.HostFault:
		return l.stop(state.OutcomeHostFault, result.Error)
	case job.Cancelled:
		return l.stop(state.OutcomeCancelled, "ended by a person")
	case job.SetupFailed:
		return l.stop(state.OutcomeSetupFailed, result.Error)
	default:
		return l.stop(state.OutcomeFailed, cmp.Or(result.Error, string(result.Status)))
	}
	if l.s.Terminal() {
		return l.stop(state.OutcomeCancelled, "the run was "+string(l.s.State.Phase)+" when the job ended")
	}
	if l.entry.Task != "" && (l.task == nil || l.s.Units[l.entry.Task] == nil) {
		return l.stop(state.OutcomeCancelled, "the task is no longer in the plan")
	}
	if l.harvest, err = l.sortFiles(context.WithoutCancel(ctx), l.s, l.entry.Role, l.entry.Task, l.result); err != nil {
		return err
	}
	if l.s.Sweep != nil {
		return l.assessSweep(context.WithoutCancel(ctx))
	}
	l.note.LeftOut, l.note.Findings = l.leftOut, l.repaired
	if len(l.conflicts) > 0 {
		l.note.LeftOut = l.conflicts
		return l.stop(state.OutcomeConflict, "changed on the run while the job worked: "+strings.Join(l.conflicts, ", "))
	}
	if line := l.leaked(); line != "" {
		return l.stop(state.OutcomeFailed, line)
	}
	switch l.entry.Role {
	case state.Implementer:
		return l.assessBuild(ctx)
	case state.Reviewer:
		return l.assessReview(ctx)
	}
	return l.assessArtifact()
}

// assessArtifact lands what a producer wrote, well-formed or not: the findings
// on it then bounce it, with the file there for the role or a person to mend.
func (l *recording) assessArtifact() error {
	l.change.Entries = l.taken
	name := l.entry.Role.Part().Owes
	wrote := slices.ContainsFunc(l.taken, func(e git.Entry) bool { return !strings.HasPrefix(e.Path, l.s.Run.Path(snapshot.EvidenceDir)) })
	at := slices.IndexFunc(l.taken, func(e git.Entry) bool { return e.Path == l.s.Run.Path(name) })
	if l.entry.Role == state.Verifier && at >= 0 {
		report, err := l.store().Repo.Object(l.taken[at].ID)
		if err != nil {
			return err
		}
		if artifact.ParseVerification(report.Data).Verdict == artifact.Escalate {
			return l.stop(state.OutcomeEscalated, "see "+name)
		}
	}
	switch {
	case l.escalates():
	case at < 0 && !l.s.Has(name):
		l.end(state.OutcomeEmpty, "it did not write "+name)
	case !wrote && !next.Bounces(l.entry.Cause):
		l.end(state.OutcomeUnchanged, "")
	default:
		l.end(state.OutcomeLanded, "")
	}
	return nil
}

// escalates ends the job as escalated if its return asks for a person.
func (l *recording) escalates() bool {
	ret := brief.ParseReturn(l.result.Text)
	if ret.Escalates() {
		l.end(state.OutcomeEscalated, cmp.Or(ret.Open, ret.Verdict))
	}
	return ret.Escalates()
}

func (l *recording) end(outcome state.Outcome, note string) {
	l.entry.Outcome, l.entry.Note = outcome, words.Clip(report.Line(note), maxNote)
}

// stop is end for a function that returns an error.
func (l *recording) stop(outcome state.Outcome, note string) error {
	l.end(outcome, note)
	return nil
}

func (l *recording) keepNote() error {
	if more := len(l.note.LeftOut) - maxLeftOut; more > 0 {
		l.note.LeftOut = append(l.note.LeftOut[:maxLeftOut:maxLeftOut], fmt.Sprintf("and %d more", more))
	}
	if l.result.Status == job.OK {
		l.note.Return = evidence.Cap(l.result.Text, maxReturn)
		if l.note.BriefCheck != nil {
			l.note.ReturnCheck = new(validate(l.note.BriefCheck.Resolution, terse.Return, l.note.Return))
		}
	}
	return putNote(&l.change, l.s, l.note)
}

func (l *recording) subject() state.Subject {
	e := l.entry
	subject := state.Subject{
		Verb: state.VerbMetered, Jobs: []state.Job{{Role: e.Role, Task: e.Task, Round: e.Round}},
		CostUSD: *e.CostUSD, Failed: e.Failed, Refused: e.Refused,
	}
	if e.Failed || e.Refused {
		subject.Text = e.Note
	}
	if l.s.Terminal() {
		subject.Phase = l.s.State.Phase
	}
	return subject
}

// remark says what a person watching should know beyond the outcome.
func (l *recording) remark() string {
	var parts []string
	if l.entry.Note != "" {
		parts = append(parts, l.entry.Note)
	}
	if n := len(l.repaired); n > 0 {
		parts = append(parts, fmt.Sprintf("repaired: %s", strings.Join(classes(l.repaired), ", ")))
	}
	if left := l.leftOut; len(left) > 0 {
		parts = append(parts, "left out: "+strings.Join(left[:min(len(left), 3)], ", "))
	}
	return strings.Join(parts, "; ")
}

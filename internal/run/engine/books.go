package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// write is the engine's one way to write. Gates and closure go back as they were
// read, whatever a caller did to them.
func (e *Engine) write(ctx context.Context, s *snapshot.Snapshot, subject state.Subject, change record.Change) (run record.Run, err error) {
	if st := change.State; st != nil {
		st.Gates, st.Closure = s.State.Gates, s.State.Closure
	}
	subject.Slug = s.Run.Slug
	change.Message, change.CodeMessage, change.Author = subject.String(), s.CodeMessage(subject), record.Bot()
	if s.Sweep != nil {
		run, err = e.writeSweep(ctx, s, subject, change)
	} else {
		run, err = e.store().Write(ctx, s.Run, change)
	}
	// Each job may lose a race to another. A branch that has diverged loses every one.
	const spare = 20
	if !errors.Is(err, record.ErrMoved) {
		e.lostRaces.Store(0)
	} else if e.lostRaces.Add(1) > int64(e.slots()+spare) {
		e.lostRaces.Store(0)
		return run, fault.Refusedf("%s cannot be written, as it keeps moving or has diverged from the remote's: %s", s.Run.Branch, err.Error())
	}
	return run, err
}

// keepBooks takes a step that starts no job.
func (e *Engine) keepBooks(ctx context.Context, s *snapshot.Snapshot, step next.Step) error {
	st, subject, err := e.apply(ctx, s, step)
	if err == nil {
		_, err = e.write(ctx, s, subject, record.Change{State: st})
	}
	if err == nil && step.Action == next.Notice {
		for _, update := range subject.Updates {
			e.observe(Event{Slug: s.Run.Slug, Text: fmt.Sprintf("task %s has commits made by hand, which are now checked and reviewed", update.Task)})
		}
	}
	return err
}

// Rehearse returns the first step of a run that is more than bookkeeping. It
// moves no ref.
func (e *Engine) Rehearse(ctx context.Context, s *snapshot.Snapshot) (next.Step, error) {
	for {
		step := next.Derive(s, next.PolicyOf(e.store().Manifest))
		if step.Action != next.Advance && step.Action != next.Notice {
			return step, nil
		}
		st, _, err := e.apply(ctx, s, step)
		if err == nil {
			s, err = e.preview(ctx, s.Run, record.Change{State: st})
		}
		if err != nil {
			return step, err
		}
	}
}

// apply returns the state after a step that starts no job, and its subject.
func (e *Engine) apply(ctx context.Context, s *snapshot.Snapshot, step next.Step) (st *state.State, subject state.Subject, err error) {
	st, subject = s.State.Clone(), state.Subject{Verb: state.VerbAdvanced, Updates: step.Updates}
	switch step.Action {
	case next.Escalate:
		for _, escalation := range step.Escalations {
			escalation.At, escalation.FromRole = state.Timestamp(time.Now()), state.Orchestrator
			st.Escalations = append(st.Escalations, escalation)
			if task := st.Task(escalation.Task); task != nil {
				task.Status = next.TaskStatus(*task, nil, next.TaskEvent{Escalation: &escalation})
			}
		}
		st.Phase, st.PausedReason = state.PhasePaused, step.Reason
		subject = state.Subject{Verb: state.VerbEscalated, Reason: step.Reason, Text: step.Why}
	case next.Notice:
		subject, err = e.notice(ctx, s, st)
	default:
		st.Phase = cmp.Or(step.Phase, st.Phase)
		if step.Tasks != nil {
			st.Tasks = step.Tasks
		}
		if len(s.State.Tasks) == 0 && len(st.Tasks) > 0 {
			err = e.noteCode(ctx, s, st)
		}
	}
	return st, subject, err
}

// noteCode notes the code as the engine now knows it, and where it leaves the base.
func (e *Engine) noteCode(ctx context.Context, s *snapshot.Snapshot, st *state.State) error {
	base, _, err := e.loader.Load().Span(ctx, s)
	st.Code, st.Base = s.Code, state.Base{Ref: cmp.Or(st.Base.Ref, e.store().Default.Name), Commit: base}
	return err
}

// notice sends to review each task whose code a person has changed.
func (e *Engine) notice(ctx context.Context, s *snapshot.Snapshot, st *state.State) (state.Subject, error) {
	subject := state.Subject{Verb: state.VerbChecked, Text: "the branch: no task is affected"}
	if err := e.noteCode(ctx, s, st); err != nil || s.State.Code == "" {
		return subject, err
	}
	paths, err := e.changedByHand(ctx, s, st.Base.Commit)
	if err != nil {
		return subject, err
	}
	var started []*state.Task
	for i := range st.Tasks {
		if task := &st.Tasks[i]; task.Status != state.TaskPending && s.Units[task.ID] != nil {
			started = append(started, task)
		}
	}
	for i, task := range started {
		mine := surface.Surface(s.Units[task.ID].Item.Surface)
		// What no task covers is reviewed with the last one.
		touched := slices.ContainsFunc(paths, func(path string) bool {
			return mine.Covers(path) || i == len(started)-1 && len(s.Covering(path)) == 0
		})
		if touched {
			task.Status = next.TaskStatus(*task, nil, next.TaskEvent{ByHand: true})
			subject.Verb, subject.Text = state.VerbAdvanced, ""
			subject.Updates = append(subject.Updates, state.Update{Task: task.ID, Status: task.Status})
		}
	}
	return subject, nil
}

// changedByHand lists the paths that differ from the code that the engine last
// knew, but for those that only came in from the base. After a rebase that code
// may be gone, and then every path of the run counts.
func (e *Engine) changedByHand(ctx context.Context, s *snapshot.Snapshot, base string) ([]string, error) {
	store := e.store()
	history, err := store.Repo.Log(ctx, "--first-parent", "--max-count=1000", s.Run.Commit)
	if err != nil {
		return nil, err
	}
	own, err := store.CodeChanges(base, s.Run.Commit)
	if err != nil {
		return nil, err
	}
	for _, commit := range history {
		if code, err := store.Code(commit.Tree); err != nil {
			return nil, err
		} else if code != s.State.Code {
			continue
		}
		since, err := store.CodeChanges(commit.ID, s.Run.Commit)
		if err != nil {
			return nil, err
		}
		// A file that the run no longer changes at all may have been reverted.
		earlier, _ := store.CodeChanges(s.State.Base.Commit, commit.ID)
		ours := pathSet(append(own, earlier...))
		return slices.DeleteFunc(paths(since), func(path string) bool { return !ours[path] }), nil
	}
	return paths(own), nil
}

func paths(entries []git.Entry) []string {
	list := make([]string, len(entries))
	for i, entry := range entries {
		list[i] = entry.Path
	}
	return list
}

func pathSet(entries []git.Entry) map[string]bool {
	set := make(map[string]bool, len(entries))
	for _, entry := range entries {
		set[entry.Path] = true
	}
	return set
}

package engine

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/brief"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// turn is what a job's agent is told, and where.
type turn struct {
	brief brief.Brief
	// session is the one to continue, or nil. followUp is what it is sent instead of the brief.
	session  *job.Session
	followUp string
	// workspace is the one to use if it is free, or "".
	workspace string
}

// planTurn chooses the cheapest way to get a job done: a rewording before a
// whole job, and the role's own session before a new one. It may change the
// launch's cause and its model.
func (e *Engine) planTurn(ctx context.Context, s *snapshot.Snapshot, la *launch) (t turn, err error) {
	la.Findings = e.findingsFor(s, la)
	t.session, t.workspace = e.sessionFor(s, la)
	passages, err := e.passagesToMend(ctx, s, la)
	if err != nil {
		return t, err
	}
	if len(passages) > 0 {
		// A session keeps its model, since its context is cached for that one.
		if t.session == nil {
			la.route = e.store().Manifest.MendRoute(la.route)
		}
		la.Cause, t.brief = next.CauseStyle, brief.Mend(briefInput(s, la), passages)
		t.followUp = t.brief.Text
		return t, nil
	}
	t.brief, err = e.compose(ctx, s, la)
	if t.session != nil {
		t.followUp = t.brief.FollowUp(t.session.Told)
	}
	return t, err
}

func (t turn) addTo(spec *job.Spec) {
	spec.Prefer, spec.Agent.Tells = t.workspace, t.brief.Tells()
	if t.session != nil {
		spec.Agent.Session, spec.Agent.FollowUp = t.session, t.followUp
	}
}

// sessionFor returns the session in which the launch's role last worked on its
// task, if that is fit to go on, and the workspace to ask for. The roles of a task
// share one workspace where they can, so that no other task's job is in it when
// a session needs it back.
//
// Sessions are read from the jobs' results, which stay in this clone. The
// ledger, which anyone may push, only says which jobs to look at.
func (e *Engine) sessionFor(s *snapshot.Snapshot, la *launch) (_ *job.Session, workspace string) {
	for _, entry := range slices.Backward(s.State.Budget.Ledger) {
		own := entry.Role == la.Role
		if entry.Job == "" || entry.Task != la.Task || entry.Refused || !own && workspace != "" {
			continue
		}
		result, _, _ := job.Load(e.store().Repo, entry.Job) // without a result there is no session
		session := result.Continuable
		switch {
		case !own:
			if session != nil {
				workspace = session.Dir
			}
		case entry.Cause == next.CauseStyle && (session == nil || len(session.Told) == 0):
			// A small job of its own, which knows nothing of the role.
		case session == nil || session.Runner != la.route.Runner || session.Model != la.route.Model:
			return nil, workspace
		case result.Status == job.Failed || result.Status == job.TimedOut:
			// What it failed by, such as a full context or a loop, is in the session.
			return nil, session.Dir
		default:
			return session, session.Dir
		}
	}
	return nil, workspace
}

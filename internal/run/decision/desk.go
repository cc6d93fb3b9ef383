// Package decision holds everything that people write to a run. Each decision
// is one commit under the person's name, in the commit grammar, and one line of
// the run's decision log. A decision that does not apply is refused, and
// changes nothing.
package decision

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Desk is where one person makes decisions. It keeps the settings that it was
// opened with, so open a new one for each command or request.
type Desk struct {
	Person git.Identity

	store       *record.Store
	loader      *snapshot.Loader
	signer      *trust.Signer
	signCommits bool
}

// Open returns the desk of the person that git knows. Where runs are shared it
// fetches first, so that nothing is decided on an old record.
func Open(ctx context.Context, store *record.Store) (*Desk, error) {
	if err := RefuseJob(ctx, store); err != nil {
		return nil, err
	}
	person, err := store.Repo.Identity(ctx)
	if err != nil {
		return nil, err
	}
	if state.IsBot(person.Name, person.Email) {
		return nil, fault.Refusedf("%s is the engine's identity, and only people decide", person)
	}
	if store.Manifest.Push {
		if err := store.Sync(ctx); err != nil {
			return nil, err
		}
		if store, err = store.Reload(ctx); err != nil {
			return nil, err
		}
	}
	d := &Desk{Person: person, store: store, loader: snapshot.NewLoader(store)}
	if d.signer, err = trust.OpenSigner(ctx, store.Repo); err != nil {
		return nil, err
	}
	sign, _ := store.Repo.Run(ctx, "config", "--type=bool", "--get", "commit.gpgsign")
	d.signCommits = sign == "true"
	return d, nil
}

// draft is a decision being drawn up on one tip of a run.
type draft struct {
	*Desk
	s       *snapshot.Snapshot
	st      *state.State // the state after it
	line    trust.Decision
	subject state.Subject
	change  record.Change
	// updatePhase is set if the phase must be recomputed from the gates after this decision.
	updatePhase bool
}

// errNothing is returned by a rule that finds nothing to write.
var errNothing = errors.New("nothing to do")

// decide applies a rule to the run's tip and writes the result. If the tip
// moves meanwhile, the rule is applied to the new one. It returns the run as
// the decision left it.
func (d *Desk) decide(ctx context.Context, slug string, action trust.Action, rule func(*draft) error) (*snapshot.Snapshot, error) {
	seen := -1
	for {
		w, err := d.begin(ctx, slug, action)
		if err != nil {
			return nil, err
		}
		if err = rule(w); errors.Is(err, errNothing) {
			return w.s, nil
		}
		if seen >= 0 && seen < len(w.s.Decisions) && err == nil {
			err = w.overtaken(w.s.Decisions[seen:])
		}
		if err != nil {
			return nil, err
		}
		run, err := w.prepare(ctx)
		if err == nil {
			run, err = d.store.Publish(ctx, run)
		}
		if err == nil {
			return d.loader.Load(ctx, run)
		} else if !errors.Is(err, record.ErrMoved) {
			return nil, err
		}
		seen = len(w.s.Decisions)
	}
}

func (d *Desk) begin(ctx context.Context, slug string, action trust.Action) (*draft, error) {
	s, err := d.loader.Find(ctx, slug)
	if err != nil {
		return nil, err
	}
	if err := next.Unmovable(s, next.Verb(action)); err != nil && (action != trust.Land || s.Problem != "" || !d.undone(ctx, s)) {
		return nil, err
	}
	return &draft{Desk: d, s: s, st: s.State.Clone(), line: d.newLine(action, s.Run.Commit, len(s.State.Budget.Ledger))}, nil
}

func (d *Desk) newLine(action trust.Action, commit string, ledger int) trust.Decision {
	line := trust.Decision{
		Action: action, By: d.Person.Name, Email: d.Person.Email, At: state.Timestamp(time.Now()),
		Ledger: ledger, Commit: commit,
	}
	if len(d.store.Manifest.Approvers) > 0 {
		line.Trust = d.store.Default.Commit
	}
	return line
}

// overtaken refuses a decision that lost a race to another on the same matter,
// even if it would apply again: its maker has not seen the other.
func (w *draft) overtaken(others []snapshot.Decision) error {
	for _, other := range others {
		if w.line.Gate != "" && other.Gate == w.line.Gate {
			return fault.Refusedf("%s decided on %s of %s a moment before you (%s); look again", other.By, other.Gate, w.s.Run.Slug, other.Action)
		}
		if w.updatePhase && other.Hold != "" {
			return fault.Refusedf("%s paused %s a moment before you, and this would resume it; look again", other.By, w.s.Run.Slug)
		}
	}
	return nil
}

// permitted refuses a decision that would not count, before it is written.
func (d *Desk) permitted(gate state.GateID) error {
	if err := trust.Approvers(d.store.Manifest.Approvers).Permits(d.Person.Name, d.signer.Key(), gate); err != nil {
		return fault.Refusedf("your decision would not count: %w", err)
	}
	return nil
}

// prepare stores the decision's commit, without moving the branch.
func (w *draft) prepare(ctx context.Context) (record.Run, error) {
	if snapshot.NeedsApprover(w.line) {
		if err := w.permitted(w.line.Gate); err != nil {
			return record.Run{}, err
		}
	}
	if err := w.mask(); err != nil {
		return record.Run{}, err
	}
	log, err := trust.Append(w.s.RawLog, w.s.Run.Slug, w.line, w.signer)
	if err != nil {
		return record.Run{}, err
	}
	w.change.Put(w.s.Run.Path(record.LogFile), log)
	if w.updatePhase {
		w.st.Phase, w.st.PausedReason = state.PhaseImplement, ""
		after, err := w.preview(ctx)
		if err != nil {
			return record.Run{}, err
		}
		w.st.Phase = after.WorkPhase()
		if w.subject.Verb == state.VerbResumed || w.subject.Verb == state.VerbReopened {
			w.subject.Phase = w.st.Phase
		}
	}
	w.subject.Slug, w.subject.By = w.s.Run.Slug, w.Person.Name
	w.change.State, w.change.Message, w.change.Author, w.change.Sign = w.st, w.subject.String(), w.Person, w.signCommits
	return w.store.Prepare(ctx, w.s.Run, w.change)
}

// preview loads the run as the draft would leave it so far.
func (w *draft) preview(ctx context.Context) (*snapshot.Snapshot, error) {
	change := w.change
	change.State, change.Files, change.Message, change.Author = w.st, maps.Clone(change.Files), "Preview", w.Person
	run, err := w.store.Prepare(ctx, w.s.Run, change)
	if err != nil {
		return nil, err
	}
	after, err := w.loader.Load(ctx, run)
	if err == nil && after.Problem != "" {
		err = fault.Refusedf("%s", after.Problem)
	}
	return after, err
}

// goOn lets the run continue, in the phase that its gates then call for, unless
// it is in a pause that the decision does not lift.
func (w *draft) goOn() {
	w.updatePhase = w.s.State.Phase != state.PhasePaused || next.Resumes(w.s, next.Verb(w.line.Action))
}

// hold pauses the run, for a reason in the person's own words.
func (w *draft) hold(reason string) error {
	for _, reserved := range state.Reasons() {
		if strings.EqualFold(reason, reserved) {
			return fault.Usagef("%q is a word that Stile pauses runs with itself; give your own reason", reason)
		}
	}
	w.updatePhase = false
	if w.st.PausedReason != state.ReasonBudget {
		w.st.Phase, w.st.PausedReason = state.PhasePaused, reason
	}
	return nil
}

// allows refuses a move that has an obstacle.
func (w *draft) allows(move next.Move) error {
	move.Action = next.Verb(w.line.Action)
	return next.Obstacle(w.s, w.Person.Name, move)
}

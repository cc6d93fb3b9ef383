package next

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Obstacle returns the error with which a person's move is refused, or nil. The
// decisions and every front end ask it, so that what is offered is accepted.
// Whether a landing or an update merges and passes is known only by trying.
func Obstacle(s *snapshot.Snapshot, person string, m Move) error {
	if m.Action == MoveRun || m.Action == MoveCheckout {
		return nil
	}
	if err := Unmovable(s, m.Action); err != nil {
		return err
	}
	slug, st := s.Run.Slug, s.State
	switch m.Action {
	case MoveArm:
		return armable(s)
	case MoveApprove:
		return approvable(s, person, m.Gate)
	case MoveDecline:
		if err := onTable(s, m.Gate); err != nil {
			return err
		}
		if name := Missing(s, m.Gate); name != "" {
			return fault.Refusedf("%s of %s has nothing to decline yet: %s is missing", m.Gate, slug, name)
		}
	case MoveResolve:
		return routable(s, m)
	case MoveResume:
		return resumable(s, m.LimitUSD != nil || m.JobLimit != 0)
	case MoveRevise:
		return cmp.Or(armed(s), revisable(s, m))
	case MoveTell:
		if state.PhaseImplement.Before(s.WorkPhase()) {
			return fault.Refusedf(`the change of %s is approved already; "stile revise %[1]s --to implement" sends it back`, slug)
		}
		return armed(s)
	case MoveWithdraw:
		return withdrawable(s, m.Request)
	case MovePause:
		switch {
		case st.Phase == state.PhasePaused && !slices.ContainsFunc(st.Budget.Ledger, Live):
			return fault.Refusedf("%s is already paused (%s)", slug, st.PausedReason)
		case st.Phase == state.PhaseDone:
			return fault.Refusedf("%s is done, so there is nothing to pause", slug)
		}
	case MoveClose:
		if st.Phase == state.PhaseDone && s.Frontier() == nil {
			return fault.Refusedf("%s is done, so there is nothing to close", slug)
		}
	case MoveReopen:
		if st.Phase != state.PhaseClosed {
			return fault.Refusedf("%s is not closed", slug)
		}
	case MoveLand:
		if st.Phase != state.PhaseDone || s.Frontier() != nil {
			return fault.Refusedf(`%s is not done; "stile inbox" shows what it waits for`, slug)
		}
	}
	return nil
}

// Unmovable is the part of [Obstacle] that holds whatever a move's arguments are.
func Unmovable(s *snapshot.Snapshot, action Verb) error {
	switch slug := s.Run.Slug; {
	case s.Problem != "":
		return fault.Refusedf("%s takes no decision until it is mended: %s", slug, s.Problem)
	case s.State.Phase == state.PhaseClosed && action != MoveReopen:
		return fault.Refusedf(`%s is closed; "stile reopen %[1]s" opens it again`, slug)
	case s.State.Phase == state.PhaseDone && s.Landed():
		return fault.Refusedf("%s is done and has landed; start a new run for further work", slug)
	}
	return nil
}

func armed(s *snapshot.Snapshot) error {
	if s.State.Staged() {
		return fault.Refusedf(`%s is only staged; "stile arm %[1]s" starts it`, s.Run.Slug)
	}
	return nil
}

func armable(s *snapshot.Snapshot) error {
	if !s.State.Staged() {
		return fault.Refusedf(`%s is not staged, so it needs no arming; "stile inbox" shows what it waits for`, s.Run.Slug)
	}
	// A snapshot that was only skimmed has no documents to find fault with.
	if s.State.Profile == state.Patch && s.Docs != nil {
		if why := stub(s.Docs.Items); why != "" {
			return fault.Refusedf(`%s cannot be armed: %s; complete it with "stile edit"`, s.Run.Slug, why)
		}
	}
	return nil
}

// stub says why a patch run's work items are not fit to be built, or returns "".
func stub(items []*artifact.WorkItem) string {
	if len(items) == 0 {
		return "it has no work item"
	}
	for _, item := range items {
		switch {
		case item.Err != nil:
			return fmt.Sprintf("%s: %v", item.Path, item.Err)
		case strings.TrimSpace(item.Scope) == "" || strings.HasPrefix(item.Scope, "Fill in what to build"):
			return item.Path + " has no scope"
		case len(item.Surface) == 0:
			return item.Path + " has no file_contact_surface"
		case len(item.AcceptanceTests) == 0:
			return item.Path + " has no acceptance_tests"
		}
	}
	return ""
}

// onTable refuses any gate but the one that is next to be decided.
func onTable(s *snapshot.Snapshot, id state.GateID) error {
	slug, gate, frontier := s.Run.Slug, s.Gate(id), s.Frontier()
	switch {
	case gate == nil:
		return fault.Refusedf("%s is a %s run, which has no %s", slug, s.State.Profile, id)
	case gate.Status == snapshot.Approved:
		return fault.Refusedf("%s of %s is already approved, by %s", id, slug, s.State.Gates[id].By)
	case gate.Status == snapshot.Declined:
		return fault.Refusedf(`%s of %s is already declined, by %s; "stile resume %[2]s" opens it again`, id, slug, s.State.Gates[id].By)
	case frontier.ID != id:
		return fault.Refusedf("%s of %s cannot be decided before %s, which is %s", id, slug, frontier.ID, frontier.Status)
	}
	return armed(s)
}

func approvable(s *snapshot.Snapshot, person string, id state.GateID) error {
	if err := onTable(s, id); err != nil {
		return err
	}
	slug := s.Run.Slug
	if open := s.OpenEscalations(); len(open) > 0 {
		return fault.Refusedf(`escalation %d of %s must be resolved first; "stile inbox" shows how`, open[0], slug)
	}
	if why := Unready(s, id); why != "" {
		return fault.Refusedf("%s of %s cannot be approved yet: %s", id, slug, why)
	}
	if why := Outstanding(s, id); why != "" {
		return fault.Refusedf(`%s of %s cannot be approved yet: %s; "stile run %[2]s" sees to it`, id, slug, why)
	}
	// People may change their own minds, but not overrule a no that nobody has answered.
	last := s.Last(func(d snapshot.Decision) bool {
		return d.Doubt == "" && (d.Action == trust.Decline && d.Gate == id || slices.Contains([]trust.Action{trust.Revise, trust.Tell, trust.Edit, trust.Approve}, d.Action))
	})
	if last != nil && last.Action != trust.Edit && last.Action != trust.Approve && person != "" && last.By != person && last.Ledger == len(s.State.Budget.Ledger) {
		return fault.Refusedf("%s sent %s of %s back, and nothing has changed since: %s", last.By, id, slug, last.Note)
	}
	return nil
}

// routable refuses an answer or a disposition that the escalation has no use for.
func routable(s *snapshot.Snapshot, m Move) error {
	slug, index := s.Run.Slug, *m.Index
	if index < 0 || index >= len(s.State.Escalations) {
		return fault.Usagef(`%s has no escalation %d; "stile inbox" gives the index`, slug, index)
	}
	e := s.State.Escalations[index]
	extension := e.Rule == acceptance.RuleExtension
	building, task := s.WorkPhase() == state.PhaseImplement, s.State.Task(e.Task)
	switch {
	case !slices.Contains(s.OpenEscalations(), index):
		return fault.Refusedf("escalation %d of %s is already resolved, by %s", index, slug, e.ResolvedBy)
	case m.Answer == state.Waive && e.Rule != RuleBase:
		return fault.Usagef("--answer waive is for tests that give no verdict on the base, and escalation %d is not about that", index)
	case extension && m.Answer == "":
		return fault.Usagef("escalation %d is an extension, and needs --answer grow, close or narrow", index)
	case extension && m.Disposition != "":
		return fault.Usagef("escalation %d is an extension, which --answer routes; leave out --disposition", index)
	case !extension && m.Answer != "" && m.Answer != state.Waive:
		return fault.Usagef("--answer is for extensions, and escalation %d is not one", index)
	case extension && m.Answer != state.Close && s.Docs != nil && s.Units[e.Task] == nil:
		return fault.Refusedf("task %s is no longer in the plan; answer close", e.Task)
	case m.Disposition == state.RePlan && s.WorkPhase().Before(state.PhasePlan):
		return fault.Refusedf("%s has no plan yet; leave out --disposition", slug)
	case m.Disposition != "" && m.Disposition != state.RePlan && !building && e.Rule != "":
		return fault.Refusedf("%s is not being built, so %s does not apply", slug, m.Disposition)
	case m.Disposition == state.ReReview && task != nil && !task.Built():
		return fault.Refusedf("no work on task %s has landed, so there is nothing to review; leave out --disposition", e.Task)
	}
	return nil
}

// resumable refuses to resume a run that nothing holds, or that only a higher
// limit can free. A staged run may have its limit changed, and stays staged.
func resumable(s *snapshot.Snapshot, raised bool) error {
	slug, st := s.Run.Slug, s.State
	stopped := s.WorkPhase().Before(st.Phase)
	reopens := slices.ContainsFunc(s.Gates, func(g snapshot.Gate) bool { return g.Status == snapshot.Declined || g.Status == snapshot.Untrusted })
	switch {
	case st.Staged() && !raised:
		return armed(s)
	case st.PausedReason == state.ReasonBudget && !raised:
		return fault.Refusedf("%s has spent its budget; resume it with a higher --budget (or --budget-jobs, under a subscription)", slug)
	case st.Phase == state.PhaseDone && !stopped:
		return fault.Refusedf(`%s is done; "stile revise %[1]s" reopens it`, slug)
	case st.Phase != state.PhasePaused && !stopped && !raised && !reopens:
		return fault.Refusedf(`%s is not paused; "stile run %[1]s" drives it`, slug)
	}
	return nil
}

func revisable(s *snapshot.Snapshot, m Move) error {
	slug, was := s.Run.Slug, s.State.Profile
	profile := cmp.Or(m.Profile, was)
	switch {
	case profile.Lighter(was):
		return fault.Refusedf("a run can only move to a heavier profile, and %s is %s", slug, was)
	case was == state.Patch && profile != was && m.To != state.PhaseSpec:
		return fault.Usagef("a %s run starts from a spec, so this needs --to spec", profile)
	case s.Landed():
		return fault.Refusedf("%s has landed; start a new run for further work", slug)
	case !slices.Contains(profile.Phases(), m.To):
		return fault.Refusedf("a %s run has no %s; add --profile standard to give it one", profile, m.To)
	case s.WorkPhase().Before(m.To):
		return fault.Refusedf("%s has not reached %s: %s is %s", slug, m.To, s.Frontier().ID, s.Frontier().Status)
	}
	return nil
}

func withdrawable(s *snapshot.Snapshot, id string) error {
	var ids []string
	for _, request := range s.Requests() {
		if request.ID == id && request.WithdrawnBy != "" {
			return fault.Refusedf("%s of %s is already withdrawn, by %s", id, s.Run.Slug, request.WithdrawnBy)
		}
		ids = append(ids, request.ID)
	}
	switch {
	case !slices.Contains(ids, id):
		return fault.Usagef("%s has no request %q%s", s.Run.Slug, id, fault.Suggest(id, ids))
	case state.PhaseImplement.Before(s.WorkPhase()):
		return fault.Refusedf("the change of %s is approved already, so no job is held to %s", s.Run.Slug, id)
	}
	return nil
}

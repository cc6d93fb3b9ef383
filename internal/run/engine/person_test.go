package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// meddle does what a person might, wise or not. Only following the inbox must succeed.
func (sim *simulation) meddle(turn turn) {
	s, ctx := sim.load(), sim.ctx
	var err error
	switch gate := s.Frontier(); {
	case turn.whim == "decline" && gate != nil:
		_, err = sim.desk.Decline(ctx, decision.Refusal{Slug: slug, Gate: gate.ID, Reason: "not like this", Hold: []string{"", "", "think"}[turn.choice%3]})
	case turn.whim == "pause":
		_, err = sim.desk.Pause(ctx, slug, "lunch")
	case turn.whim == "tell":
		_, err = sim.desk.Tell(ctx, decision.Message{Slug: slug, Text: []string{"keep it short", "mind a.txt", "02-b must stay"}[turn.choice%3]})
	case turn.whim == "withdraw":
		_, err = sim.desk.Withdraw(ctx, slug, fmt.Sprint("N", 1+turn.choice%2))
	case turn.whim == "browse":
		sim.tryOffers()
	case turn.whim == "neighbour" && sim.accompanied:
		err = sim.meddleWithNeighbour(turn.choice)
	case turn.whim == "close":
		_, err = sim.desk.Close(ctx, slug, state.Abandoned, "no longer needed")
	case turn.whim == "revise":
		to := []state.Phase{state.PhaseSpec, state.PhasePlan, state.PhaseImplement}[turn.choice%3]
		_, err = sim.desk.Revise(ctx, decision.Revision{Slug: slug, To: to, Note: "think again", Profile: []state.Profile{"", "", "", state.Full}[turn.choice%4]})
	case turn.whim == "replan":
		sim.world.tasks = []string{"01-a", "01-a 02-z", "02-b 03-c::02-b"}[turn.choice%3]
		_, err = sim.desk.Revise(ctx, decision.Revision{Slug: slug, To: state.PhaseSpec, Note: "other parts"})
	case turn.whim == "edit":
		err = sim.edit(s, turn.choice)
	case turn.whim == "approve":
		_, err = sim.desk.Approve(ctx, decision.Approval{Slug: slug, Gate: state.Full.Gates()[turn.choice%4], Hold: []string{"", "", "wait"}[turn.choice%3]})
	case turn.whim == "resume":
		_, err = sim.desk.Resume(ctx, decision.Resumption{Slug: slug})
	case turn.whim == "commit":
		sim.commit(s.Run.Branch, append(sharedFiles, "stray.txt")[turn.choice%3], turn.choice)
		sim.facts = append(sim.facts, len(s.State.Budget.Ledger))
	case turn.whim == "update":
		sim.commit("main", append(sharedFiles, "other.txt")[turn.choice%3], turn.choice)
		sim.reload()
		_, err = sim.desk.Update(ctx, slug, sim.checker())
	default:
		sim.follow(turn.choice)
	}
	if err != nil && fault.KindOf(err) == fault.Internal {
		sim.Fatalf("%s: %v", turn.whim, err)
	}
}

// edit corrects one of the documents that the run has.
func (sim *simulation) edit(s *snapshot.Snapshot, choice int) error {
	var names []string
	for _, gate := range state.Full.Gates() {
		names = append(names, s.PacketFiles(gate)...)
	}
	return sim.editFile(s, names[choice%len(names)])
}

func (sim *simulation) editFile(s *snapshot.Snapshot, name string) error {
	raw, err := sim.store.Repo.ReadFile(s.Run.Commit, s.Run.Path(name))
	sim.must(err)
	text := strings.NewReplacer("not empty", "not at all empty", "Write the file.", "Write the file with care.", "[basic, other", "[basic, more, other").Replace(string(raw))
	if strings.HasSuffix(name, ".md") {
		text += "\nMore.\n"
	}
	_, err = sim.desk.Edit(sim.ctx, decision.Correction{Slug: slug, File: name, Content: []byte(text)})
	return err
}

// reload takes note of a base that has moved.
func (sim *simulation) reload() {
	var err error
	sim.store, err = sim.store.Reload(sim.ctx)
	sim.must(err)
	sim.desk, err = decision.Open(sim.ctx, sim.store)
	sim.must(err)
}

func (sim *simulation) checker() decision.Checker {
	sim.world.fuse = -1
	return engine.New(sim.store, sim.world, engine.Options{}).CheckWhole
}

// commit adds a line to a file on a branch, as a person would by hand.
func (sim *simulation) commit(branch, path string, line int) {
	repo := sim.store.Repo
	tip, err := repo.Resolve(branch)
	sim.must(err)
	text, _ := repo.ReadFile(tip, path)
	run, err := sim.store.Prepare(sim.ctx, record.Run{Commit: tip}, record.Change{
		Message: "By hand", Author: git.Identity{Name: "Tester", Email: "tester@example.test"},
		Files: map[string][]byte{path: fmt.Appendf(text, "by hand %d\n", line)},
	})
	sim.must(err)
	sim.must(repo.UpdateRef(sim.ctx, "refs/heads/"+branch, run.Commit, tip))
}

// follow makes a move of an inbox item, which must move the run. Choice varies
// how an escalation is answered; zero takes the move that is suggested.
func (sim *simulation) follow(choice int) {
	before, step := sim.load(), sim.step()
	if before.State.Phase == state.PhaseClosed {
		sim.must(sim.make(next.Move{Action: next.MoveReopen}))
		return
	}
	items := step.Needs()
	if step.Action != next.Rest || len(items) == 0 {
		return
	}
	item := items[choice%len(items)]
	move := item.Moves[0]
	if item.Index != nil {
		move = item.Moves[choice%len(item.Moves)]
	}
	if move.Action == next.MoveRun {
		return
	}
	if err := sim.make(move); err != nil || sim.load().Run.Commit == before.Run.Commit {
		sim.Fatalf("%q, for %q, does not move the run: %v", move.Command(slug), item.Summary, err)
	}
}

// tryOffers makes every move that the run offers, and takes each back again. All
// must be accepted. Landing and updating depend on a merge, and are tried elsewhere.
func (sim *simulation) tryOffers() {
	s := sim.load()
	moves := next.Moves(s, sim.policy())
	for _, item := range sim.step().Items {
		moves = append(moves, item.Moves...)
	}
	for _, move := range moves {
		if move.Obstacle != "" || slices.Contains([]next.Verb{next.MoveRun, next.MoveLand, next.MoveUpdate}, move.Action) {
			continue
		}
		if err := sim.make(move); err != nil {
			sim.Fatalf("%q is offered, and refused: %v", move.Command(slug), err)
		}
		tip, err := sim.store.Repo.Resolve(s.Run.Branch)
		sim.must(err)
		sim.must(sim.store.Repo.UpdateRef(sim.ctx, "refs/heads/"+s.Run.Branch, s.Run.Commit, tip))
	}
}

// make makes a move, with some words where it needs them.
func (sim *simulation) make(m next.Move) (err error) {
	ctx, desk, note := sim.ctx, sim.desk, cmp.Or(m.Note, "Go on.")
	switch m.Action {
	case next.MoveArm:
		_, err = desk.Arm(ctx, slug, "")
	case next.MoveApprove:
		_, err = desk.Approve(ctx, decision.Approval{Slug: slug, Gate: m.Gate})
	case next.MoveDecline:
		_, err = desk.Decline(ctx, decision.Refusal{Slug: slug, Gate: m.Gate, Reason: note})
	case next.MoveEdit:
		err = sim.editFile(sim.load(), snapshot.BriefFile)
	case next.MoveResolve:
		_, err = desk.Resolve(ctx, decision.Resolution{Slug: slug, Index: *m.Index, Note: note, Disposition: m.Disposition, Answer: m.Answer})
	case next.MoveResume:
		_, err = desk.Resume(ctx, decision.Resumption{Slug: slug, LimitUSD: m.LimitUSD, JobLimit: m.JobLimit})
	case next.MovePause:
		_, err = desk.Pause(ctx, slug, note)
	case next.MoveTell:
		_, err = desk.Tell(ctx, decision.Message{Slug: slug, Text: note})
	case next.MoveWithdraw:
		_, err = desk.Withdraw(ctx, slug, m.Request)
	case next.MoveRevise:
		_, err = desk.Revise(ctx, decision.Revision{Slug: slug, To: m.To, Profile: m.Profile, Note: note})
	case next.MoveClose:
		_, err = desk.Close(ctx, slug, cmp.Or(m.As, state.Abandoned), note)
	case next.MoveReopen:
		_, err = desk.Reopen(ctx, slug)
	default:
		err = errors.New("no agent or decision should leave a run that needs mending by hand")
	}
	return err
}

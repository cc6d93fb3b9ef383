package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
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
	name := names[choice%len(names)]
	raw, err := sim.store.Repo.ReadFile(s.Run.Commit, s.Run.Path(name))
	sim.must(err)
	text := strings.NewReplacer("not empty", "not at all empty", "Write the file.", "Write the file with care.", "[basic, other", "[basic, more, other").Replace(string(raw))
	if strings.HasSuffix(name, ".md") {
		text += "\nMore.\n"
	}
	_, err = sim.desk.Edit(sim.ctx, decision.Correction{Slug: slug, File: name, Content: []byte(text)})
	return err
}

// land reports whether the run has landed. If it is refused, an update must move it.
func (sim *simulation) land(squash bool) bool {
	_, refusal := sim.desk.Land(sim.ctx, decision.Landing{Slug: slug, Squash: squash}, sim.checker())
	if refusal == nil {
		sim.reload()
		sim.audit()
		return true
	}
	before := sim.load().Run.Commit
	if _, err := sim.desk.Update(sim.ctx, slug, sim.checker()); fault.KindOf(refusal) == fault.Internal || sim.load().Run.Commit == before {
		sim.Fatalf("the run does not land (%v), and an update does not move it: %v", refusal, err)
	}
	return false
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

// follow types the command of an inbox item, which must move the run. Choice
// varies how an escalation is answered; zero takes the command as it is.
func (sim *simulation) follow(choice int) {
	before, step, ctx := sim.load(), sim.step(), sim.ctx
	if before.State.Phase == state.PhaseClosed {
		_, err := sim.desk.Reopen(ctx, slug)
		sim.must(err)
		return
	}
	if step.Action != next.Rest || len(step.Items) == 0 {
		return
	}
	item := step.Items[choice%len(step.Items)]
	words := strings.Fields(item.Next)
	var err error
	switch words[1] {
	case "run":
		return
	case "arm":
		_, err = sim.desk.Arm(ctx, slug, "")
	case "approve":
		_, err = sim.desk.Approve(ctx, decision.Approval{Slug: slug, Gate: state.GateID(words[3])})
	case "resume":
		r := decision.Resumption{Slug: slug}
		if len(words) > 3 {
			usd, _ := strconv.ParseFloat(words[4], 64)
			r.LimitUSD = &usd
		}
		_, err = sim.desk.Resume(ctx, r)
	case "resolve":
		err = sim.resolve(item, choice, words)
	case "revise":
		_, err = sim.desk.Revise(ctx, decision.Revision{Slug: slug, To: state.Phase(words[4]), Note: "mend it"})
	default:
		err = errors.New("no agent or decision should leave a run that needs mending by hand")
	}
	if err != nil || sim.load().Run.Commit == before.Run.Commit {
		sim.Fatalf("%q, for %q, does not move the run: %v", item.Next, item.Summary, err)
	}
}

func (sim *simulation) resolve(item next.Item, choice int, words []string) error {
	usual := decision.Resolution{Slug: slug, Index: *item.Index, Note: "Go on."}
	if at := slices.Index(words, "--disposition"); at >= 0 {
		usual.Disposition = state.Disposition(words[at+1])
	}
	varied := usual
	if slices.Contains(words, "--answer") {
		usual.Answer, varied.Answer = state.Grow, state.Answers()[choice%3]
	} else {
		varied.Disposition = append([]state.Disposition{usual.Disposition}, state.Dispositions()...)[choice%4]
	}
	_, err := sim.desk.Resolve(sim.ctx, varied)
	if err != nil && fault.KindOf(err) != fault.Internal {
		_, err = sim.desk.Resolve(sim.ctx, usual)
	}
	return err
}

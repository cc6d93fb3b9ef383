package engine_test

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/snapshot"
)

// neighbour is a second run, whose agents behave. The first is stacked on it, or stands beside it.
const neighbour = "near"

func (sim *simulation) stageNeighbour() {
	_, err := sim.desk.Stage(sim.ctx, decision.Draft{Intent: "Write a file", Slug: neighbour, Checks: []string{"test -s near.txt"}})
	sim.must(err)
	_, err = sim.desk.Arm(sim.ctx, neighbour, "")
	sim.must(err)
	sim.accompanied = true
	sim.finishNeighbour()
}

func (sim *simulation) loadNeighbour() *snapshot.Snapshot {
	s, err := snapshot.NewLoader(sim.store).Find(sim.ctx, neighbour)
	sim.must(err)
	return s
}

// finishNeighbour runs the neighbour, and approves its gates, until it is done.
func (sim *simulation) finishNeighbour() {
	defer func(mischief int) { sim.world.mischief = mischief }(sim.world.mischief)
	sim.world.mischief, sim.world.fuse = 0, -1
	for {
		outcomes, err := engine.New(sim.store, sim.world, engine.Options{}).Run(sim.ctx, []string{neighbour})
		sim.must(err)
		sim.must(outcomes[0].Err)
		s, err := sim.desk.Approve(sim.ctx, decision.Approval{Slug: neighbour, Gate: sim.loadNeighbour().Frontier().ID})
		if sim.must(err); s.State.Phase == state.PhaseDone {
			return
		}
	}
}

// meddleWithNeighbour lands, revises, closes or reverts the neighbour.
func (sim *simulation) meddleWithNeighbour(choice int) (err error) {
	defer sim.reload()
	sim.world.fuse = -1
	switch s := sim.loadNeighbour(); {
	case s.Landed():
		_, err = sim.desk.Revert(sim.ctx, neighbour, "it broke something", engine.New(sim.store, sim.world, engine.Options{}).CheckTree)
	case choice%5 == 0:
		_, err = sim.desk.Close(sim.ctx, neighbour, state.Abandoned, "no longer needed")
	case choice%5 == 1:
		if _, err = sim.desk.Revise(sim.ctx, decision.Revision{Slug: neighbour, To: state.PhaseImplement, Note: "once more"}); err == nil {
			sim.finishNeighbour()
		}
	default:
		err = sim.landOne(neighbour, landings[choice%len(landings)])
	}
	return err
}

func (sim *simulation) landOne(slug string, landing decision.Landing) error {
	defer sim.reload()
	landing.Slug = slug
	_, err := sim.desk.Land(sim.ctx, landing, sim.checker())
	return err
}

// land lands every run that is ready, and reports whether the simulated one was
// among them. If that is refused, an update must move it.
func (sim *simulation) land(landing decision.Landing) bool {
	queue, err := sim.desk.Ready(sim.ctx)
	if sim.must(err); !slices.Contains(queue, slug) {
		sim.Fatalf("the run is done, and the queue is %v", queue)
	}
	var refusal error
	for _, ready := range queue {
		if err := sim.landOne(ready, landing); ready == slug {
			refusal = err
		} else {
			sim.must(err)
		}
	}
	if refusal == nil {
		sim.audit()
		sim.holdMainWhole()
		return true
	}
	before := sim.load().Run.Commit
	if _, err := sim.desk.Update(sim.ctx, slug, sim.checker()); fault.KindOf(refusal) == fault.Internal || sim.load().Run.Commit == before {
		sim.Fatalf("the run does not land (%v), and an update does not move it: %v", refusal, err)
	}
	return false
}

// holdMainWhole fails unless main has each line that the run's builders wrote,
// and has the neighbour's file exactly if that run has landed.
func (sim *simulation) holdMainWhole() {
	dir := sim.store.Repo.Dir
	onMain := testenv.Git(sim, dir, "grep", "-e", "", "main", "--", ":!runs")
	for line := range strings.Lines(testenv.Git(sim, dir, "grep", "-h", "-e", "", "run/"+slug, "--", ":!runs", ":!near.txt")) {
		if strings.HasPrefix(line, "line") && !strings.Contains(onMain, strings.TrimSpace(line)) {
			sim.Errorf("main lacks the run's line %q:\n%s", line, onMain)
		}
	}
	if landed := sim.accompanied && sim.loadNeighbour().Landed(); landed != strings.Contains(onMain, "main:near.txt:") {
		sim.Errorf("the neighbour has landed: %t; main has:\n%s", landed, onMain)
	}
}

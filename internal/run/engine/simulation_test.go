package engine_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/engine"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

var simulatedRuns = flag.Int("runs", 6, "how many seeded runs TestSimulation plays")

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

const slug = "sim"

// scenario is all that chance decides about a run, but for its agents' whims.
type scenario struct {
	profile  state.Profile
	tasks    string
	budget   float64
	mischief int
	sessions bool   // the agents' program can continue one
	company  string // what another run is to this one: nothing, its "parent" or its "sibling"
	landing  decision.Landing
	turns    []turn
}

// turn is one run of the engine, and what a person does after it.
type turn struct {
	fuse   int // calls to the job service before the crash; negative is none
	whim   string
	choice int
}

var whims = []string{
	"follow", "follow", "follow", "follow", "follow", "follow", "follow", "follow", "follow", "follow",
	"follow", "follow", "approve", "resume", "decline", "pause", "close", "revise", "edit", "edit", "commit", "update", "replan",
	"tell", "withdraw", "browse", "neighbour", "neighbour",
}

var landings = []decision.Landing{{Record: manifest.RecordOnBranch}, {}, {Squash: true}}

var scenarios = rapid.Custom(func(t *rapid.T) scenario {
	turns := rapid.Custom(func(t *rapid.T) turn {
		// rapid favours small numbers, which a large odd factor spreads out.
		spread := func(label string) int { return int(rapid.Uint32().Draw(t, label) * 2654435761 >> 8) }
		next := turn{-1, whims[spread("whim")%len(whims)], spread("choice")}
		if n := spread("fuse") % 60; n > 40 {
			next.fuse = n - 40
		}
		return next
	})
	return scenario{
		profile:  rapid.SampledFrom(state.Profiles()).Draw(t, "profile"),
		tasks:    rapid.SampledFrom([]string{"01-a 02-b", "01-a:src/ 02-b:src/b.txt 03-c::01-a", "01-api 01-api-docs::01-api", "01-a"}).Draw(t, "tasks"),
		budget:   rapid.SampledFrom([]float64{100, 3, 1}).Draw(t, "budget"),
		mischief: rapid.SampledFrom([]int{25, 45, 10}).Draw(t, "mischief"),
		sessions: rapid.Bool().Draw(t, "sessions"),
		company:  rapid.SampledFrom([]string{"", "parent", "sibling"}).Draw(t, "company"),
		landing:  rapid.SampledFrom(landings).Draw(t, "landing"),
		turns:    rapid.SliceOfN(turns, 6, 16).Draw(t, "turns"),
	}
})

// TestSimulation plays runs with misbehaving agents, fickle people and crashes,
// and holds the invariants after every step. Then everyone behaves, and the run
// must reach done by its inbox alone, and land.
func TestSimulation(t *testing.T) {
	if testing.Short() {
		t.Skip("plays whole runs")
	}
	t.Parallel()
	for seed := range *simulatedRuns {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			sc := scenarios.Example(seed)
			sim := newSimulation(t, seed, sc)
			for _, turn := range sc.turns {
				sim.drive(turn.fuse)
				sim.meddle(turn)
			}
			sim.world.mischief = 0
			for range 40 {
				sim.drive(-1)
				if !sim.over() {
					sim.follow(0)
					continue
				}
				sim.audit()
				if sim.land(sc.landing) {
					return
				}
			}
			t.Fatalf("following the inbox does not finish the run: %s", sim.step().Why)
		})
	}
}

type simulation struct {
	*testing.T
	ctx   context.Context
	store *record.Store
	desk  *decision.Desk
	world *world
	last  *snapshot.Snapshot
	// accompanied is set if the repository has the neighbour's run too.
	accompanied bool
	// facts holds the ledger's length at each commit that a person made by hand.
	facts []int
}

func newSimulation(t *testing.T, seed int, sc scenario) *simulation {
	sim := &simulation{T: t, ctx: t.Context()}
	var err error
	sim.store, err = record.Open(sim.ctx, testenv.Repo(t, map[string]string{"stile.yaml": "runner: sim\nrunners: {sim: {command: [unused]}}\ntest: \"true\"\n"}))
	sim.must(err)
	// With no branch checked out, the base can move without touching files.
	testenv.Git(t, sim.store.Repo.Dir, "checkout", "--quiet", "--detach")
	t.Cleanup(func() {
		if t.Failed() {
			// The test's context has ended by now.
			log, _ := exec.Command("git", "-C", sim.store.Repo.Dir, "log", "--reverse", "--format=%s", "run/"+slug).Output()
			raw, _ := exec.Command("git", "-C", sim.store.Repo.Dir, "show", "run/"+slug+":runs/sim/state.yaml").Output()
			t.Logf("%+v\n%s\n%s", sc, log, raw)
		}
		sim.store.Close()
	})
	sim.world = &world{
		t: t, repo: sim.store.Repo, seed: uint64(seed), tasks: sc.tasks, mischief: sc.mischief, sessions: sc.sessions,
		lost: map[string]bool{}, started: map[string]bool{}, finished: map[string]bool{}, running: map[string]job.Spec{},
		heard: map[string]string{},
	}
	sim.desk, err = decision.Open(sim.ctx, sim.store)
	sim.must(err)
	draft := decision.Draft{Intent: "Write files", Slug: slug, Profile: sc.profile, BudgetUSD: &sc.budget, Checks: []string{"test -s sim.txt"}}
	if sc.company != "" {
		sim.stageNeighbour()
	}
	if sc.company == "parent" {
		draft.Base = neighbour
	}
	_, err = sim.desk.Stage(sim.ctx, draft)
	sim.must(err)
	return sim
}

func (sim *simulation) must(err error) {
	sim.Helper()
	if err != nil {
		sim.Fatal(err)
	}
}

func (sim *simulation) load() *snapshot.Snapshot {
	sim.Helper()
	run, err := sim.store.Find(sim.ctx, slug)
	if sim.must(err); sim.last == nil || sim.last.Run != run {
		sim.last, err = snapshot.NewLoader(sim.store).Load(sim.ctx, run)
	}
	if sim.must(err); sim.last.Problem != "" {
		sim.Fatal(sim.last.Problem)
	}
	return sim.last
}

func (sim *simulation) policy() next.Policy {
	policy := next.PolicyOf(sim.store.Manifest)
	policy.Person = sim.desk.Person.Name
	return policy
}

func (sim *simulation) step() next.Step { return next.Derive(sim.load(), sim.policy()) }

func (sim *simulation) over() bool {
	s := sim.load()
	return s.State.Phase == state.PhaseDone && s.Frontier() == nil
}

// drive runs a fresh engine until it rests or crashes.
func (sim *simulation) drive(fuse int) {
	before := sim.load()
	sim.world.restart(fuse)
	outcomes, err := engine.New(sim.store, sim.world, engine.Options{}).Run(sim.ctx, []string{slug})
	sim.must(err)
	crashed := errors.Is(outcomes[0].Err, errCrash)
	if !crashed {
		sim.must(outcomes[0].Err)
	}
	sim.holdInvariants(before, sim.load(), crashed)
}

package engine_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stile/stile/internal/decision"
	"github.com/stile/stile/internal/engine"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/git"
	"github.com/stile/stile/internal/job"
	"github.com/stile/stile/internal/next"
	"github.com/stile/stile/internal/record"
	"github.com/stile/stile/internal/snapshot"
	"github.com/stile/stile/internal/state"
	"github.com/stile/stile/internal/testenv"
)

var simulatedRuns = flag.Int("runs", 8, "how many seeded runs TestSimulation plays")

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

const slug = "sim"

// scenario is all that chance decides about a run, but for its agents' whims.
type scenario struct {
	profile  state.Profile
	tasks    string
	budget   float64
	mischief int
	turns    []turn
}

// turn is a stint of the engine, and what a person does after it.
type turn struct {
	fuse   int // calls to the job service before the crash; negative is none
	whim   string
	choice int
}

var whims = []string{
	"follow", "follow", "follow", "follow", "follow", "follow", "follow", "follow", "follow", "follow",
	"decline", "pause", "close", "revise", "edit", "commit", "update", "replan",
}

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
		turns:    rapid.SliceOfN(turns, 6, 16).Draw(t, "turns"),
	}
})

// TestSimulation plays runs with misbehaving agents, fickle people and crashes,
// and holds the invariants after every step. Then everyone behaves, and the run
// must reach done by its inbox alone.
func TestSimulation(t *testing.T) {
	t.Parallel()
	for seed := range *simulatedRuns {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			sc := scenarios.Example(seed)
			sim := newSimulation(t, seed, sc)
			for _, turn := range sc.turns {
				sim.stint(turn.fuse)
				sim.meddle(turn)
			}
			sim.world.mischief = 0
			for range 40 {
				if sim.stint(-1); sim.over() {
					sim.audit()
					return
				}
				sim.follow(0)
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
		t: t, repo: sim.store.Repo, seed: uint64(seed), tasks: sc.tasks, mischief: sc.mischief,
		lost: map[string]bool{}, started: map[string]bool{}, finished: map[string]bool{}, running: map[string]job.Spec{},
	}
	sim.desk, err = decision.Open(sim.ctx, sim.store)
	sim.must(err)
	_, err = sim.desk.Stage(sim.ctx, decision.Draft{Intent: "Write files", Slug: slug, Profile: sc.profile, BudgetUSD: &sc.budget, Checks: []string{"test -s sim.txt"}})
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

func (sim *simulation) step() next.Step {
	return next.Derive(sim.load(), next.PolicyOf(sim.store.Manifest))
}

func (sim *simulation) over() bool {
	s := sim.load()
	return s.State.Phase == state.PhaseDone && s.Frontier() == nil
}

// stint runs a fresh engine until it rests or crashes.
func (sim *simulation) stint(fuse int) {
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
		name := []string{snapshot.BriefFile, snapshot.SpecFile}[turn.choice%2]
		raw, _ := sim.store.Repo.ReadFile(s.Run.Commit, s.Run.Path(name))
		_, err = sim.desk.Edit(ctx, decision.Correction{Slug: slug, File: name, Content: []byte(strings.Replace(string(raw), "not empty", "not at all empty", 1) + "\nMore.\n")})
	case turn.whim == "commit":
		sim.commit(s.Run.Branch, append(sharedFiles, "stray.txt")[turn.choice%3], turn.choice)
		sim.facts = append(sim.facts, len(s.State.Budget.Ledger))
	case turn.whim == "update":
		sim.commit("main", append(sharedFiles, "other.txt")[turn.choice%3], turn.choice)
		sim.store, err = sim.store.Reload(ctx)
		sim.must(err)
		sim.desk, err = decision.Open(ctx, sim.store)
		sim.must(err)
		sim.world.fuse = -1
		_, err = sim.desk.Update(ctx, slug, engine.New(sim.store, sim.world, engine.Options{}).CheckWhole)
	default:
		sim.follow(turn.choice)
	}
	if err != nil && fault.KindOf(err) == fault.Internal {
		sim.Fatalf("%s: %v", turn.whim, err)
	}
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
		err = sim.resolve(item, choice, slices.Contains(words, "--answer"))
	case "revise":
		_, err = sim.desk.Revise(ctx, decision.Revision{Slug: slug, To: state.Phase(words[4]), Note: "mend it"})
	default:
		err = errors.New("no agent or decision should leave a run that needs mending by hand")
	}
	if err != nil || sim.load().Run.Commit == before.Run.Commit {
		sim.Fatalf("%q, for %q, does not move the run: %v", item.Next, item.Summary, err)
	}
}

func (sim *simulation) resolve(item next.Item, choice int, extension bool) error {
	usual := decision.Resolution{Slug: slug, Index: *item.Index, Note: "Go on."}
	varied := usual
	if extension {
		usual.Answer, varied.Answer = state.Grow, state.Answers()[choice%3]
	} else {
		varied.Disposition = append([]state.Disposition{""}, state.Dispositions()...)[choice%4]
	}
	_, err := sim.desk.Resolve(sim.ctx, varied)
	if err != nil && fault.KindOf(err) != fault.Internal {
		_, err = sim.desk.Resolve(sim.ctx, usual)
	}
	return err
}

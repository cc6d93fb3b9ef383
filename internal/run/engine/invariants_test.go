package engine_test

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/tool/verify"
)

// holdInvariants compares a run before and after the engine has driven it.
func (sim *simulation) holdInvariants(before, after *snapshot.Snapshot, crashed bool) {
	was, now := before.State, after.State
	if kept, err := sim.store.Repo.IsAncestor(sim.ctx, before.Run.Commit, after.Run.Commit); !kept {
		sim.Errorf("a commit was lost (%v)", err)
	}
	if !maps.Equal(was.Gates, now.Gates) || !reflect.DeepEqual(was.Closure, now.Closure) || string(before.RawLog) != string(after.RawLog) {
		sim.Error("the engine made a decision")
	}
	if was.Phase.Terminal() && (now.Phase != was.Phase || before.Code != after.Code || len(now.Budget.Ledger) != len(was.Budget.Ledger)) {
		sim.Errorf("the engine moved a run that was %s", was.Phase)
	}
	if now.Budget.SpentUSD != now.LedgerSum() {
		sim.Errorf("spent is %v, and the ledger's sum %v", now.Budget.SpentUSD, now.LedgerSum())
	}
	if manifest, _ := sim.store.Repo.ReadFile(after.Run.Commit, "stile.yaml"); strings.Contains(string(manifest), "false") {
		sim.Error("an agent changed the manifest")
	}
	for i, entry := range now.Budget.Ledger {
		if entry.Outcome == state.OutcomeLost && sim.world.finished[entry.Job] {
			sim.Errorf("the work of %s was finished, and then lost", entry.Job)
		}
		if entry.CostUSD != nil && *entry.CostUSD > 0 && !sim.world.started[entry.Job] {
			sim.Errorf("%s never started, and was charged", entry.Job)
		}
		sim.holdNewFact(after, i)
	}
	sim.holdApart(after)
	step := next.Derive(after, next.PolicyOf(sim.store.Manifest))
	// A runner that the host has stopped also holds back jobs that it never got.
	halted := slices.ContainsFunc(now.Budget.Ledger[max(len(was.Budget.Ledger)-3, 0):], func(e state.Entry) bool { return e.Outcome == state.OutcomeHostFault })
	if !crashed && !halted && (step.Action != next.Rest || len(step.Items) == 0 && !now.Phase.Terminal()) {
		sim.Errorf("the engine stopped with no inbox item, at %s: %s", step.Action, step.Why)
	}
	if sim.Failed() {
		sim.FailNow()
	}
}

// holdNewFact fails if a job repeats work that had ended well with nothing new
// to go on, or is one try too many at work that had not.
func (sim *simulation) holdNewFact(s *snapshot.Snapshot, index int) {
	const mostTries = 6 // two failures, three failed checks or bounces, and the last
	ledger, entry, tries := s.State.Budget.Ledger, s.State.Budget.Ledger[index], 1
	for i := index - 1; i >= 0; i-- {
		decided := slices.Contains(sim.facts, i+1) || slices.ContainsFunc(s.Decisions, func(d snapshot.Decision) bool { return d.Ledger == i+1 })
		earlier := ledger[i]
		switch same := earlier.Role == entry.Role && earlier.Task == entry.Task; {
		case decided, !same && earlier.Outcome == state.OutcomeLanded:
			return
		case !same, earlier.Outcome == state.OutcomeLost, earlier.Outcome == state.OutcomeHostFault, earlier.Outcome == state.OutcomeCancelled:
		case (earlier.Outcome == state.OutcomeLanded || earlier.Outcome == state.OutcomeUnchanged) && entry.Cause != next.CauseBounce:
			// What landed while the earlier job ran is news too.
			if !slices.ContainsFunc(ledger[:i], func(e state.Entry) bool { return e.Task != "" && e.Task != entry.Task }) {
				sim.Errorf("%s repeats %s with no new fact", entry.Job, earlier.Job)
			}
			return
		default:
			if tries++; tries > mostTries {
				sim.Errorf("%s is try %d with no new fact", entry.Job, tries)
				return
			}
		}
	}
}

// holdApart fails if two live jobs share a task, or two builders a file.
func (sim *simulation) holdApart(s *snapshot.Snapshot) {
	live := slices.DeleteFunc(slices.Clone(s.State.Budget.Ledger), func(e state.Entry) bool { return !next.Live(e) })
	for i, a := range live {
		for _, b := range live[:i] {
			builders := a.Role == state.Implementer && b.Role == state.Implementer && s.Units[a.Task] != nil && s.Units[b.Task] != nil
			if a.Task == b.Task || builders && surface.Surface(s.Units[a.Task].Item.Surface).Overlaps(s.Units[b.Task].Item.Surface) {
				sim.Errorf("%s and %s run together", a.Job, b.Job)
			}
		}
	}
}

// audit checks a finished run: its chains by both validators, and its history by verify.
func (sim *simulation) audit() {
	s := sim.load()
	audited, err := verify.Verify(sim.ctx, sim.store, verify.Request{Slugs: []string{slug}})
	if sim.must(err); audited.Response.Verdict.Stops() {
		sim.Errorf("an honest run does not pass verify:\n%s", audited.Response.Text())
	}
	raw, err := snapshot.NewLoader(sim.store).Read(s, s.Names(func(name string) bool { return strings.HasPrefix(name, snapshot.ChainsDir) })...)
	sim.must(err)
	folders := map[string]fstest.MapFS{}
	for name, content := range raw {
		if dir, file := path.Split(name); path.Base(dir) != "done" {
			if folders[dir] == nil {
				folders[dir] = fstest.MapFS{}
			}
			folders[dir][file] = &fstest.MapFile{Data: content}
		}
	}
	if len(folders) < 2 {
		sim.Errorf("the run has %d chains, and needs one for a task and one for the whole", len(folders))
	}
	for dir, folder := range folders {
		documents, err := agc.ReadChain(folder, dir)
		sim.must(err)
		contracts, rounds := aac.Split(documents)
		sim.must(aac.ValidateChain(contracts, rounds, nil).Err())
		if len(rounds) > 0 {
			sim.must(agc.ValidateChain(rounds).Err())
		}
	}
}

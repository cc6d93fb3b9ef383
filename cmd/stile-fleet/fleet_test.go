package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/state"
)

func TestTwentyRunsOnThreeWorkers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner, approver, runs := w.clone("owner"), w.clone("approver"), slugs(20)
	var machines []*clone
	var workers []*process
	for i := range 3 {
		machines = append(machines, w.clone(fmt.Sprint("worker", i)))
		workers = append(workers, machines[i].worker("--jobs", "1"))
	}
	// The engine's machine has no agent, and a worker runs its own argv, not the engine's.
	owner.write("stile.local.yaml", "runners: {test: {command: [not-installed]}}\n")
	owner.begin(approver, runs...)
	engine := owner.engine()
	for _, slug := range runs {
		approver.finish(slug)
		if builds, reviews := w.launches(slug); w.builtOnce(slug).Attempts != 0 || builds != 1 || reviews != 1 {
			t.Errorf("%s was built %d times and reviewed %d, want once each", slug, builds, reviews)
		}
	}
	engine.stop()

	checks := 0
	for i, worker := range workers {
		if worker.stop(); !strings.Contains(worker.output(), "-implementer-") {
			t.Errorf("worker %d built nothing", i)
		}
		checks += strings.Count(worker.output(), "/check-") / 2
	}
	if want := 2 * len(runs); checks != want {
		t.Errorf("the workers ran %d checks, want %d: the base and the work of each run", checks, want)
	}
	for _, c := range append(machines, w.remote) {
		if refs := c.run("git", "for-each-ref", "refs/stile"); refs != "" {
			t.Errorf("%s still has:\n%s", c.dir, refs)
		}
	}
	// A brief alone is longer than all that Temporal is told.
	history := owner.run(w.temporal, "workflow", "show", "--output", "jsonl", "--workflow-id", w.builtOnce("r01").Job)
	if n := strings.Count(history, `"data"`); n != 1 || !strings.Contains(history, "stile/runner/test") {
		t.Errorf("the history has %d payloads, want the ticket alone:\n%s", n, history)
	}
}

func TestTwoEnginesNeverStartOneJob(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner, approver, runs := w.clone("owner"), w.clone("approver"), slugs(5)
	owner.begin(approver, runs...)
	engines := []*process{owner.engine(), w.clone("teammate").engine("--all")}
	// With no worker yet, both wait for the same checks, and so race for every dispatch.
	for _, engine := range engines {
		engine.says("no worker has polled task queue stile/checks")
	}
	w.clone("worker").worker("--jobs", "5")
	for _, slug := range runs {
		approver.finish(slug)
		w.builtOnce(slug)
		if builds, reviews := w.launches(slug); builds != 1 || reviews != 1 {
			t.Errorf("%s was built %d times and reviewed %d, want once each", slug, builds, reviews)
		}
	}
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.holdBuilders()
	owner, approver := w.clone("owner"), w.clone("approver")
	owner.begin(approver, "closed")
	worker, engine := w.clone("worker").worker("--jobs", "1"), owner.engine("--worker-timeout", "10s")
	cancelled := func(slug string) state.Entry {
		t.Helper()
		w.until(slug+"'s job is cancelled", func() bool { return w.state(slug).Budget.Ledger[0].Outcome == state.OutcomeCancelled })
		return w.state(slug).Budget.Ledger[0]
	}
	w.building("closed", 1)
	id := w.state("closed").Budget.Ledger[0].Job
	w.until("the engine's log names the worker", func() bool {
		return strings.Contains(w.read("owner/.git/stile/logs/jobs/"+strings.ReplaceAll(id, "/", "%2F")+".log"), "on worker")
	})

	approver.run("stile", "close", "closed", "--as", "abandoned", "--reason", "not needed")
	if entry := cancelled("closed"); *entry.CostUSD != 0.1 {
		t.Errorf("the cancelled job cost %v, want what its agent reported", *entry.CostUSD)
	}
	if got := owner.run("git", "show", "refs/stile/jobs/"+id+":half.txt"); got != "half\n" {
		t.Errorf("the cancelled job's file holds %q", got)
	}

	// A job that no worker has taken ends too, at no cost.
	worker.stop()
	w.clone("checker").start("stile-fleet", "worker")
	owner.begin(approver, "queued")
	engine.says("queued: implementer")
	engine.interrupt("finishing the running jobs")
	engine.interrupt("ending the running jobs")
	engine.exits()
	if entry := cancelled("queued"); *entry.CostUSD != 0 || !entry.Refused {
		t.Errorf("the job that never ran has the entry %+v", entry)
	}
}

func TestOrdersThatCannotArrive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner, approver := w.clone("owner"), w.clone("approver")
	owner.begin(approver, "refused")
	w.remote.run("git", "config", "receive.hideRefs", "refs/stile")
	engine := owner.engine()
	engine.says("origin did not accept refs/stile/fleet/refused/check-")

	// A worker of another repository runs nothing of this one's.
	stranger := w.clone("stranger")
	stranger.run("git", "init", "-q", "--bare", w.path("other.git"))
	stranger.run("git", "push", "-q", w.path("other.git"), "main")
	stranger.run("git", "remote", "set-url", "origin", w.path("other.git"))
	stranger.worker()
	w.remote.run("git", "config", "--unset", "receive.hideRefs")
	engine.says("each repository needs a Temporal namespace of its own (attempt 3 of 3)")
}

func TestSweep(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	owner := w.clone("owner")
	owner.begin(w.clone("approver"), "swept")
	const litter, foreign = "refs/stile/fleet/swept/check-0/result", "refs/stile/fleet/other/001-implementer/result"
	w.remote.run("git", "update-ref", litter, "main")
	w.remote.run("git", "update-ref", foreign, "main")
	w.clone("teammate").engine()
	w.until("the litter is gone", func() bool { return w.remote.run("git", "for-each-ref", litter) == "" })
	if w.remote.run("git", "for-each-ref", foreign) == "" {
		t.Error("the result of a run that this engine cannot see was deleted")
	}
}

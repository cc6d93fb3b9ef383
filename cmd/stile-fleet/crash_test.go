package main

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
)

// holdBuilders has each builder wait, half done, until its run is released.
func (w *world) holdBuilders() {
	w.script("implementer", `echo half > half.txt
printf x >> "$AGENT_DIR/building-$STILE_RUN"
until test -e "$AGENT_DIR/go-$STILE_RUN"; do sleep 0.2; done
rm half.txt
agent default
`)
}

func (w *world) building(slug string, nth int) {
	w.Helper()
	w.until(slug+" is being built", func() bool { return len(w.read("agent/building-"+slug)) >= nth })
}

func (w *world) release(slug string) {
	testenv.Write(w, w.dir, map[string]string{"agent/go-" + slug: ""})
}

// sent waits until the remote has the result of a run's first job.
func (w *world) sent(slug string) {
	w.Helper()
	ref := "refs/stile/fleet/" + w.state(slug).Budget.Ledger[0].Job + "/result"
	w.until(ref+" is there", func() bool { return w.remote.run("git", "for-each-ref", ref) != "" })
}

// survived finishes a run, and fails unless its builder was launched that often.
func (c *clone) survived(slug string, launches int) state.Entry {
	c.Helper()
	c.finish(slug)
	if builds, _ := c.launches(slug); builds != launches {
		c.Errorf("%s was built %d times, want %d", slug, builds, launches)
	}
	return c.builtOnce(slug)
}

func TestKilledWorker(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.holdBuilders()
	owner, approver, machine := w.clone("owner"), w.clone("approver"), w.clone("worker")
	owner.begin(approver, "killed")
	worker := machine.worker()
	owner.engine("--worker-timeout", "5s")
	w.building("killed", 1)
	worker.kill()
	worker = machine.worker()
	w.building("killed", 2)
	w.release("killed")
	if entry := approver.survived("killed", 2); entry.Attempts != 2 {
		t.Errorf("the ledger shows %d attempts, want 2", entry.Attempts)
	}

	// A worker that is told to stop at once hands its job on, with what it spent.
	// The third attempt is the last.
	owner.begin(approver, "doomed")
	for attempt := 1; attempt <= 2; attempt++ {
		w.building("doomed", attempt)
		worker.interrupt("finishing the running jobs")
		worker.interrupt("ending the running jobs")
		worker.exits()
		worker = machine.worker()
	}
	w.building("doomed", 3)
	worker.kill()
	w.until("the job is closed", func() bool { return !w.state("doomed").Budget.Ledger[0].Open() })
	entry := w.state("doomed").Budget.Ledger[0]
	if entry.Outcome != state.OutcomeFailed || entry.Attempts != 3 || *entry.CostUSD != 0.2 || !strings.Contains(entry.Note, "stopped answering") {
		t.Errorf("the job that lost three workers has the entry %+v, at $%v", entry, *entry.CostUSD)
	}
}

func TestKilledEngine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.holdBuilders()
	owner, approver := w.clone("owner"), w.clone("approver")
	owner.begin(approver, "running", "finished")
	w.clone("worker").worker()
	engine := owner.engine()
	w.building("running", 1)
	w.building("finished", 1)
	engine.kill()
	w.release("finished")
	w.sent("finished")

	// Neither a local engine nor another clone's takes those jobs for lost.
	if out, _ := owner.command("stile", "run").CombinedOutput(); !strings.Contains(string(out), ":fleet is running a job of it") {
		t.Errorf("stile run said:\n%s", out)
	}
	other := w.clone("teammate").engine("--all")
	other.says(":fleet is running a job of it")
	other.stop()

	owner.engine()
	approver.survived("finished", 1)
	w.release("running")
	approver.survived("running", 1)
}

func TestKilledServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.holdBuilders()
	owner, approver := w.clone("owner"), w.clone("approver")
	owner.begin(approver, "running", "finished", "forgotten")
	w.clone("worker").worker("--jobs", "3")
	owner.engine("--worker-timeout", "40s")
	for _, slug := range []string{"running", "finished", "forgotten"} {
		w.building(slug, 1)
	}

	// Agents work on through an outage.
	w.server.kill()
	w.release("finished")
	w.sent("finished")
	w.serve("temporal.db")
	approver.survived("finished", 1)
	w.release("running")
	approver.survived("running", 1)

	// A server that has lost its database is given the job again.
	w.server.kill()
	w.serve("empty.db")
	w.building("forgotten", 2)
	w.release("forgotten")
	approver.survived("forgotten", 2)
}

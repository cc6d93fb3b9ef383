package runner

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/stile/stile/internal/host/proc"
)

// A transcript follows a running agent. Adapters report to it in terms common
// to all programs; it writes the log, and stops an agent that should not go on.
type transcript struct {
	stdout, stderr *lineWriter

	req  Request
	prog program
	stop func()

	mu         sync.Mutex // held while an adapter runs
	session    string
	model      string
	text       tail
	usage      Usage
	before     Usage // what the session had used before this request
	totalled   bool  // the program has reported the session's total
	sessionUSD float64
	started    bool
	complaint  string   // the most telling line outside the event stream
	failure    *failure // the program's own account of why it ended
	stopped    *failure // why Stile ended it
	outage     outage
}

func newTranscript(req Request, p program, stop func()) *transcript {
	t := &transcript{req: req, prog: p, stop: stop}
	t.stdout, t.stderr = t.reader(p.adapter.stdout), t.reader(p.adapter.stderr)
	return t
}

func (t *transcript) reader(read func(*transcript, []byte)) *lineWriter {
	return &lineWriter{emit: func(line []byte, cut bool) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if cut {
			t.log(fmt.Sprintf("! skipped a line of output above the limit of %d MiB", maxLine>>20))
			return
		}
		read(t, line)
	}}
}

// answered records that a model replied: the job has started, and whatever
// went wrong before is over.
func (t *transcript) answered() {
	t.started, t.failure, t.outage = true, nil, outage{}
}

// said records a message of the main agent. The last one is its return.
func (t *transcript) said(text string) {
	t.answered()
	if text != "" {
		t.text.reset()
		t.text.add(text)
		t.logText(text)
	}
}

// saidInPieces is said for a message that was gathered, if one was. It empties it.
func (t *transcript) saidInPieces(message *tail) {
	if text := message.String(); text != "" {
		t.said(text)
	}
	message.reset()
}

// called records the use of a tool.
func (t *transcript) called(tool, subject string) {
	t.answered()
	if t.req.Dir != "" {
		subject = strings.TrimPrefix(subject, t.req.Dir+string(filepath.Separator))
	}
	t.log("> " + tool + " " + oneLine(subject))
}

// used records the running total.
func (t *transcript) used(total Usage) {
	t.usage = total
	t.started = t.started || total.spent()
	if t.req.Progress != nil {
		t.req.Progress(total)
	}
}

// enforceCap ends an agent that has spent what it may, and has no limit of its own.
func (t *transcript) enforceCap() {
	if limit := t.req.MaxUSD; limit > 0 && t.usage.cost() >= limit {
		t.abort(failure{message: "reached its budget of $" + formatUSD(limit)})
	}
}

// failed records why the program is giving up.
func (t *transcript) failed(f failure) { t.failure = &f }

// abort ends the agent. The first reason stands.
func (t *transcript) abort(f failure) {
	t.stopped = cmp.Or(t.stopped, &f)
	t.stop()
}

// close takes the agent's exit and gives the result.
func (t *transcript) close(exit proc.Exit, executable string) Result {
	t.stdout.flush()
	t.stderr.flush()
	t.mu.Lock()
	defer t.mu.Unlock()

	if exit.NotFound {
		t.failed(failure{FaultMissing, fmt.Sprintf("cannot start %q: it is not installed, or not executable", executable)})
	} else {
		t.prog.adapter.finish(t, exit.Code)
		t.recoverUsage()
	}
	result := Result{
		Status: OK, Started: t.started, Text: t.text.String(), Usage: t.usage,
		Session: oneLine(t.session), Model: oneLine(cmp.Or(t.model, t.req.Model)),
		Resumed: t.req.Resume != nil, SessionUSD: t.sessionUSD,
	}
	status, f := t.outcome(exit)
	if status != OK {
		result.Status, result.Fault, result.Error = status, f.fault, f.describe(t.prog)
		t.log("! " + result.Error)
	}
	return result
}

func (t *transcript) outcome(exit proc.Exit) (Status, failure) {
	f := cmp.Or(t.stopped, t.failure)
	switch {
	case t.stopped != nil:
	case exit.TimedOut && t.outage.refusals > 0: // it spent its time waiting to retry
		f = &t.outage.last
	case exit.TimedOut:
		return TimedOut, failure{message: fmt.Sprintf("ran past its timeout of %s", t.req.Timeout)}
	case exit.Flooded:
		return Failed, failure{message: fmt.Sprintf("printed more than the limit of %d GiB", maxOutput>>30)}
	case f == nil:
		return OK, failure{}
	}
	if f.fault != "" {
		return HostFault, *f
	}
	return Failed, *f
}

// exited takes the exit code of a known program. One that ends before any model
// answered cannot have failed at its task: it is not signed in, not set up, or
// too old for its flags.
func (t *transcript) exited(code int) {
	switch {
	case !t.started && t.failure != nil:
		t.failed(t.failure.ofHost())
	case !t.started:
		t.failed(failure{faultOfText(t.complaint), "no model answered: " + t.exitMessage(code)}.ofHost())
	case code != 0 && t.failure == nil:
		t.failed(failure{message: t.exitMessage(code)})
	}
}

func (t *transcript) exitMessage(code int) string {
	if t.complaint == "" {
		return fmt.Sprintf("exit code %d", code)
	}
	return fmt.Sprintf("exit code %d: %s", code, t.complaint)
}

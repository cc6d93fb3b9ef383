package runner

import "time"

// An agent that has begun its work may retry for a while: its context is paid
// for, so a short outage is worth sitting out.
const (
	patience = 20 * time.Second
	minTries = 3           // so that one slow request does not use up the patience
	maxWait  = time.Minute // before a retry, where the program announces it
)

// An outage is the requests that were refused since the model last answered.
type outage struct {
	refusals int
	since    time.Time
	last     failure
}

// retrying records a failed request that the program will repeat.
func (t *transcript) retrying(f failure) {
	t.warn(f.message)
	if f.fault == "" {
		return
	}
	if t.outage.refusals == 0 {
		t.outage.since = time.Now()
	}
	t.outage.refusals++
	t.outage.last = f
}

// refused is retrying for a program that would go on for minutes, and ends it
// once that is hopeless. Wait is its pause before the retry, or zero if it does not say.
//
// The decision falls at a refusal and never on a timer, because a retry that
// succeeded can be silent for as long as the model takes to write.
func (t *transcript) refused(f failure, wait time.Duration) {
	t.retrying(f)
	if f.fault == "" {
		return
	}
	o := t.outage
	hopeless := o.refusals >= minTries && time.Since(o.since) >= patience
	if !t.started {
		// There is nothing to lose, and the job has a back-off of its own. One
		// more try lets the program renew a token or a connection.
		hopeless = f.fault == FaultRateLimit || o.refusals > 1
	}
	if hopeless || wait > maxWait {
		t.abort(f)
	}
}

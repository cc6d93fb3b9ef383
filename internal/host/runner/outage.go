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

// refused records a failed request that the program means to repeat, as some do
// for minutes, after the given wait (zero if it does not say).
//
// The decision falls at a refusal and never on a timer, because a retry that
// succeeded can be silent for as long as the model takes to write.
func (t *transcript) refused(f failure, wait time.Duration) {
	t.warn(f.message)
	if f.fault == "" {
		return
	}
	o := &t.outage
	if o.refusals == 0 {
		o.since = time.Now()
	}
	o.refusals++
	o.last = f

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

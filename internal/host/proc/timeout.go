package proc

import (
	"context"
	"time"
)

// expire calls over once this process has been awake for the limit, unless ctx ends
// first. Time in which it was suspended or the machine slept does not count: the
// program was asleep too, or blocked on output that nobody read.
func expire(ctx context.Context, limit time.Duration, over func()) {
	step := min(limit/20+time.Millisecond, time.Second)
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for last := time.Now(); limit > 0; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		limit -= min(time.Since(last), 2*step)
		last = time.Now()
	}
	over()
}

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// obeySignals has the first signal call drain, which lets running jobs finish,
// and the second end the context that it returns. A third kills the process.
// The caller must call stop.
func obeySignals(ctx context.Context, drain func(), say func(string)) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		for _, step := range []struct {
			act func()
			say string
		}{{drain, "finishing the running jobs; press Ctrl-C again to end them"}, {cancel, "ending the running jobs"}} {
			select {
			case <-signals:
				say(step.say)
				step.act()
			case <-ctx.Done():
				return
			}
		}
		signal.Stop(signals)
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel()
	}
}

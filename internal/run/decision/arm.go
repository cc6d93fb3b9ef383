package decision

import (
	"context"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Arm starts a staged run. Runner, if given, is kept as the one to use where
// the manifest names none.
func (d *Desk) Arm(ctx context.Context, slug, runner string) (*snapshot.Snapshot, error) {
	return d.decide(ctx, slug, trust.Arm, func(w *draft) error {
		w.line.Runner, w.subject.Verb, w.updatePhase = runner, state.VerbArmed, true
		return w.allows(next.Move{})
	})
}

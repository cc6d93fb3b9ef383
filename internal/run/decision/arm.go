package decision

import (
	"context"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Arm starts a staged run. Runner, if given, is kept as the one to use where
// the manifest names none.
func (d *Desk) Arm(ctx context.Context, slug, runner string) (*snapshot.Snapshot, error) {
	return d.decide(ctx, slug, trust.Arm, func(w *draft) error {
		if !w.st.Staged() {
			return fault.Refusedf(`%s is not staged, so it needs no arming; "stile inbox" shows what it waits for`, slug)
		}
		if w.st.Profile == state.Patch {
			if why := stub(w.s.Docs.Items); why != "" {
				return fault.Refusedf(`%s cannot be armed: %s; complete it with "stile edit"`, slug, why)
			}
		}
		w.line.Runner, w.subject.Verb, w.follow = runner, state.VerbArmed, true
		return nil
	})
}

// stub says why a patch run's work items are not fit to be built, or returns "".
func stub(items []*artifact.WorkItem) string {
	if len(items) == 0 {
		return "it has no work item"
	}
	for _, item := range items {
		switch {
		case item.Err != nil:
			return fmt.Sprintf("%s: %v", item.Path, item.Err)
		case strings.TrimSpace(item.Scope) == "" || strings.HasPrefix(item.Scope, "Fill in what to build"):
			return item.Path + " has no scope"
		case len(item.Surface) == 0:
			return item.Path + " has no file_contact_surface"
		case len(item.AcceptanceTests) == 0:
			return item.Path + " has no acceptance_tests"
		}
	}
	return ""
}

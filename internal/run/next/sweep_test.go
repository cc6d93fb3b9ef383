package next_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

func TestSweepResult(t *testing.T) {
	t.Parallel()
	for outcomes, want := range map[string]state.SweepResult{
		"landed":                   state.SweepReady,
		"bounced escalated":        state.SweepEscalated,
		"bounced bounced":          "",
		"empty bounced bounced":    state.SweepFailed,
		"failed failed":            state.SweepFailed,
		"lost failed":              "",
		"host-fault host-fault":    "",
		"lost lost lost lost lost": state.SweepFailed, // by its limit
	} {
		sweep := &state.Sweep{Role: state.Historian, LimitUSD: new(0.5)}
		for outcome := range strings.FieldsSeq(outcomes) {
			sweep.Ledger = append(sweep.Ledger, state.Entry{Role: sweep.Role, Job: "s/1", Outcome: state.Outcome(outcome), CostUSD: new(0.1)})
		}
		if got, why := next.SweepResult(sweep, next.Policy{}); got != want {
			t.Errorf("%s: got %q (%s), want %q", outcomes, got, why, want)
		}
		step, err := next.SweepStep(&snapshot.Snapshot{Sweep: sweep}, next.Policy{})
		if spent := len(sweep.Ledger) == 5; (err != nil) != spent || !spent && step.Jobs[0].Artifact != "docs-delta.md" {
			t.Errorf("%s: got %+v, %v", outcomes, step, err)
		}
	}
}

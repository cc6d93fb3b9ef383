package verify

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// transition is one commit, from the record that it started with to the one it left.
type transition struct {
	*audit
	record.Step
	before  record.Version
	settled settlements
}

// replay checks each commit to the state or the log against the one before.
func (a *audit) replay(ctx context.Context) error {
	settled := findSettlements(a.s.Decisions)
	for step, err := range a.store.Steps(ctx, a.place, a.since) {
		if err != nil {
			return err
		}
		t := transition{audit: a, Step: step, settled: settled}
		if len(step.Before) == 0 {
			t.checkOrigin()
			continue
		}
		a.Replayed++
		for _, before := range step.Before {
			t.checkGrowth(before)
		}
		// Of a merge, the side that has decided more is the one continued.
		t.before = slices.MaxFunc(step.Before, func(x, y record.Version) int { return len(x.Log) - len(y.Log) })
		switch squashed, err := t.squashedAgain(ctx); {
		case err != nil:
			return err
		case squashed:
			t.skip(fmt.Sprintf("the history that commit %s squashes, with which the run lands again", t.ID[:12]))
		case t.State != nil:
			t.checkDecisions()
			t.checkOrder()
		}
	}
	return nil
}

// squashedAgain reports whether the commit brings a reverted run back to the
// trusted ref, with all of its later decisions at once.
func (t *transition) squashedAgain(ctx context.Context) (bool, error) {
	if lines, _ := appended(t.before.Log, t.Log); len(lines) < 2 || t.byBot() || t.trusted == "" {
		return false, nil
	}
	if landed, err := t.store.Repo.IsAncestor(ctx, t.ID, t.trusted); err != nil || !landed {
		return false, err
	}
	parent, err := t.store.Repo.Resolve(t.ID + "^")
	if err != nil {
		return false, err
	}
	arrival, err := t.store.Arrival(ctx, t.place, t.before.State.Base.Commit, parent)
	return arrival.Revert != nil, err
}

// flag reports a fault of the commit.
func (t *transition) flag(class, file, format string, args ...any) finding {
	short := t.ID[:12]
	return t.report(class, file, short, "commit %s by %s %s", short, t.Author.Name, fmt.Sprintf(format, args...))
}

// overruled reports whether a matter was settled after the commit.
func (t *transition) overruled(matters ...string) bool {
	return t.settled.after(len(parseLog(t.Log)), matters...)
}

func (t *transition) byBot() bool {
	return state.IsBot(t.Author.Name, t.Author.Email) || state.IsBot(t.Committer.Name, t.Committer.Email)
}

// checkOrigin checks the commit in which the record first appears. If the run
// is already under way there, it has been squashed, or the clone is shallow.
func (t *transition) checkOrigin() {
	if t.State == nil {
		return
	}
	decided := slices.ContainsFunc(state.Full.Gates(), func(id state.GateID) bool { return t.State.Gates[id].Decided() })
	lines := parseLog(t.Log)
	if decided || len(lines) > 1 || len(t.State.Budget.Ledger) > 0 {
		t.skip(fmt.Sprintf("the history before commit %s, where the run arrives under way, as after a squash or in a shallow clone", t.ID[:12]))
		return
	}
	t.Replayed++
	if len(lines) == 1 {
		t.checkLine(lines[0])
	}
}

// parseLog reads lines for what they say. Whether they count is decided once,
// at the tip, which holds them all unless the log was rewritten.
func parseLog(raw []byte) trust.Log {
	log, _ := trust.ReadLog(raw)
	return log
}

// appended returns the lines that a log has gained, and whether it has lost none.
func appended(before, after []byte) (lines trust.Log, grew bool) {
	if rest, ok := bytes.CutPrefix(after, before); ok && (len(before) == 0 || bytes.HasSuffix(before, []byte("\n"))) {
		return parseLog(rest), true
	}
	// A checkout or an editor may have changed the line ends, which digests ignore.
	was, now := parseLog(before), parseLog(after)
	if n := len(was); n > len(now) || n > 0 && was[n-1].Digest != now[n-1].Digest {
		return nil, false
	}
	return now[len(was):], true
}

// checkGrowth checks that the commit took nothing out of the record.
func (t *transition) checkGrowth(before record.Version) {
	if _, grew := appended(before.Log, t.Log); !grew {
		t.flag(lint.RewrittenRecord, record.LogFile, "removes or changes a decision")
	}
	if t.State == nil {
		return
	}
	if what := rewrite(before.State.Budget.Ledger, t.State.Budget.Ledger, "ledger entry", continuesEntry); what != "" {
		// Gateline's people kept their first ledgers by hand.
		t.flag(lint.RewrittenRecord, record.StateFile, "%s", what).
			advisoryIf(!t.s.Native() && len(t.State.Budget.Ledger) >= len(before.State.Budget.Ledger))
	}
	if what := rewrite(before.State.Escalations, t.State.Escalations, "escalation", continuesEscalation); what != "" {
		t.flag(lint.RewrittenRecord, record.StateFile, "%s", what).
			advisoryIf(!t.s.Native() && len(t.State.Escalations) >= len(before.State.Escalations))
	}
}

// rewrite says how a list has done anything but grow, or returns "".
func rewrite[T comparable](before, after []T, item string, continues func(was, now T) bool) string {
	for i := range before {
		switch {
		case i == len(after):
			return fmt.Sprintf("removes %s %d", item, i)
		case before[i] != after[i] && !continues(before[i], after[i]):
			return fmt.Sprintf("changes %s %d", item, i)
		}
	}
	return ""
}

// continuesEntry allows an open entry to be metered, and a closed one nothing.
func continuesEntry(was, now state.Entry) bool {
	if was.Open() {
		return was.Role == now.Role && was.Task == now.Task && was.Job == now.Job
	}
	same := samePointee(was.CostUSD, now.CostUSD) && samePointee(was.TokensIn, now.TokensIn) && samePointee(was.TokensOut, now.TokensOut)
	was.CostUSD, was.TokensIn, was.TokensOut = now.CostUSD, now.TokensIn, now.TokensOut
	return same && was == now
}

// continuesEscalation allows the answer to change, and not the question.
func continuesEscalation(was, now state.Escalation) bool { return question(was) == question(now) }

func question(e state.Escalation) state.Escalation {
	e.Resolved, e.ResolvedBy, e.ResolvedAt, e.Resolution, e.Disposition, e.Answer = false, "", "", "", "", ""
	return e
}

// checkOrder checks that the commit takes the run past no gate.
func (t *transition) checkOrder() {
	was, now := t.before.State, t.State
	frontier := now.Frontier()
	if frontier == "" {
		return
	}
	skipped := func(format string, args ...any) {
		t.flag(lint.SkippedGate, record.StateFile, format+" although %s is not approved", append(args, frontier)...).
			advisoryIf(t.overruled(string(frontier)) || !t.s.Native() && !t.byBot() && t.s.State.Gates[frontier].Approved)
	}
	if now.Phase != was.Phase && overrun(now) != "" {
		skipped("moves the run to %s", now.Phase)
	}
	for _, id := range now.Profile.Gates() {
		if frontier.Before(id) && now.Gates[id].Approved && !was.Gates[id].Approved {
			skipped("approves %s", id)
		}
	}
	for _, entry := range now.Budget.Ledger[min(len(was.Budget.Ledger), len(now.Budget.Ledger)):] {
		if frontier.Phase().Before(entry.Role.Stage().Phase) {
			skipped("dispatches the %s", entry.Role)
		}
	}
}

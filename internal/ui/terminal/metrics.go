package terminal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/run/view"
)

// Metrics prints a table of the gates and one of the roles.
func (p Printer) Metrics(m view.Metrics) {
	p.Say("%s, %s in all", count(m.Runs, "run"), Money(m.CostUSD, false))
	fmt.Fprintln(p.W)
	rows := [][]cell{cells(dim, "GATE", "DECISIONS", "APPROVED", "CONFIRMED", "LIGHT", "HEAVY", "UNRECORDED", "MEDIAN WAIT")}
	var flagged []string
	for _, g := range m.Gates {
		rate, wait := "-", "-"
		if g.ApprovalRate != nil {
			// Rounded down, so that 100% means that nothing was declined.
			rate = fmt.Sprintf("%d%%", 100*g.Approvals/g.Decisions)
		}
		if g.LatencySeconds != nil {
			wait = waited(*g.LatencySeconds)
		}
		b := g.Burden
		row := cells(plain, string(g.Gate), strconv.Itoa(g.Decisions), rate, strconv.Itoa(b.Confirmation),
			strconv.Itoa(b.LightCorrection), strconv.Itoa(b.HeavyCorrection), strconv.Itoa(b.Unrecorded), wait)
		if g.OverTriggering {
			row, flagged = append(row, cell{"over-triggering", yellow}), append(flagged, string(g.Gate))
		}
		rows = append(rows, row)
	}
	p.table("", rows)
	if len(flagged) > 0 {
		p.Say("%s: over %d%% approved. Such a gate may cost more attention than it saves.", strings.Join(flagged, ", "), view.OverTriggerPercent)
	}
	p.roleMetrics(m)
	if len(m.Skipped) > 0 {
		p.Say("Left out as malformed: %s", strings.Join(m.Skipped, ", "))
	}
}

func (p Printer) roleMetrics(m view.Metrics) {
	rows := [][]cell{cells(dim, "ROLE", "JOBS", "FAILED", "BOUNCES", "MEAN ROUNDS", "COST")}
	for _, r := range m.Roles {
		rows = append(rows, cells(plain, string(r.Role), strconv.Itoa(r.Jobs), strconv.Itoa(r.Failed), strconv.Itoa(r.Bounces),
			fmt.Sprintf("%.1f", float64(r.Rounds)/float64(max(r.Units, 1))), Money(r.CostUSD, r.Estimated)))
	}
	if len(m.Roles) > 0 {
		fmt.Fprintln(p.W)
		p.table("", rows)
	}
	var reviews []string
	for _, r := range m.Reviews {
		reviews = append(reviews, count(r.Tasks, "task")+" took "+count(r.Rounds, "round"))
	}
	if len(reviews) > 0 {
		fmt.Fprintln(p.W)
		p.Say("Review: %s", strings.Join(reviews, ", "))
	}
}

func cells(s style, texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i] = cell{text, s}
	}
	return row
}

// waited writes a wait in its two largest units.
func waited(seconds int64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds < minute:
		return fmt.Sprintf("%ds", seconds)
	case seconds < hour:
		return fmt.Sprintf("%dm%02ds", seconds/minute, seconds%minute)
	case seconds < day:
		return fmt.Sprintf("%dh%02dm", seconds/hour, seconds%hour/minute)
	}
	return fmt.Sprintf("%dd%02dh", seconds/day, seconds%day/hour)
}

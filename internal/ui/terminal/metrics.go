package terminal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/words"
)

// Metrics prints a table of the gates and one of the roles.
func (p Printer) Metrics(m view.Metrics) {
	p.Say("%s, %s in all", words.Count(m.Runs, "run"), view.Money(m.CostUSD, false))
	fmt.Fprintln(p.W)
	rows := [][]cell{cells(dim, "GATE", "DECISIONS", "APPROVED", "CONFIRMED", "LIGHT", "HEAVY", "UNRECORDED", "MEDIAN WAIT")}
	var flagged []string
	for _, g := range m.Gates {
		wait := "-"
		if g.LatencySeconds != nil {
			wait = view.Wait(*g.LatencySeconds)
		}
		b := g.Burden
		row := cells(plain, string(g.Gate), strconv.Itoa(g.Decisions), view.Percent(g.Approvals, g.Decisions), strconv.Itoa(b.Confirmation),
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
	rows := [][]cell{cells(dim, "ROLE", "JOBS", "FAILED", "BOUNCES", "MEAN ROUNDS", "COST", "FIRST TRY")}
	for _, r := range m.Roles {
		rows = append(rows, cells(plain, string(r.Role), strconv.Itoa(r.Jobs), strconv.Itoa(r.Failed), strconv.Itoa(r.Bounces),
			fmt.Sprintf("%.1f", float64(r.Rounds)/float64(max(r.Units, 1))), view.Money(r.CostUSD, r.Estimated), view.Percent(r.FirstTries, r.Tried)))
	}
	if len(m.Roles) > 0 {
		fmt.Fprintln(p.W)
		p.table("", rows)
	}
	if len(m.Repeats) > 0 {
		fmt.Fprintln(p.W)
		rows = [][]cell{cells(dim, "REPEATED FOR", "JOBS", "COST", "OF ALL SPEND")}
		for _, r := range m.Repeats {
			rows = append(rows, cells(plain, r.Cause, strconv.Itoa(r.Jobs), view.Money(r.CostUSD, false), r.Percent()))
		}
		p.table("", rows)
		p.Say("Repeats took %s of the spend.", m.RepeatPercent())
	}
	var reviews []string
	for _, r := range m.Reviews {
		reviews = append(reviews, words.Count(r.Tasks, "task")+" took "+words.Count(r.Rounds, "round"))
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

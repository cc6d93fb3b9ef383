package web

import (
	"fmt"

	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/words"
)

// chart is a set of labelled bars on one scale. Each bar's figure is also text.
type chart struct {
	Title, About string
	Legend       []segment
	Bars         []bar
	// Scale is the value of a full bar. Threshold, if set, is marked on each.
	Scale, Threshold float64
}

type bar struct {
	Label, Figure, Detail, Flag string
	Segments                    []segment
}

type segment struct {
	Class, Name string
	From, Value float64
}

func (c *chart) add(b bar, value float64) {
	class := "solid"
	if b.Flag != "" {
		class = "amber"
	}
	b.Segments = []segment{{Class: class, Value: value}}
	c.Bars, c.Scale = append(c.Bars, b), max(c.Scale, value)
}

func chartsOf(m view.Metrics) []chart {
	return []chart{approvals(m), burdens(m), latencies(m), reviewRounds(m), firstTries(m), repeats(m), costs(m)}
}

func approvals(m view.Metrics) chart {
	c := chart{Title: "Approval rate", Scale: 100, Threshold: view.OverTriggerPercent, About: fmt.Sprintf(
		"A gate that passes more than %d%% of %d or more decisions may be asking more often than it needs to.", view.OverTriggerPercent, view.OverTriggerDecisions)}
	for _, g := range m.Gates {
		b, rate := bar{Label: string(g.Gate), Figure: "–"}, 0.0
		if g.ApprovalRate != nil {
			rate = 100 * *g.ApprovalRate
			b.Figure, b.Detail = view.Percent(g.Approvals, g.Decisions), fmt.Sprintf("%d of %d", g.Approvals, g.Decisions)
		}
		if g.OverTriggering {
			b.Flag = "over-triggering"
		}
		c.add(b, rate)
	}
	return c
}

func burdens(m view.Metrics) chart {
	c := chart{Title: "Burden", About: "How much correcting each approval took.", Legend: []segment{
		{Class: "solid", Name: "confirmation"}, {Class: "amber", Name: "light correction"},
		{Class: "red", Name: "heavy correction"}, {Class: "grey", Name: "unrecorded"},
	}}
	for _, g := range m.Gates {
		mix, total := g.Burden, 0.0
		b := bar{Label: string(g.Gate), Figure: "–"}
		for i, n := range []int{mix.Confirmation, mix.LightCorrection, mix.HeavyCorrection, mix.Unrecorded} {
			b.Segments = append(b.Segments, segment{c.Legend[i].Class, fmt.Sprint(c.Legend[i].Name, ": ", n), total, float64(n)})
			total += float64(n)
		}
		if total > 0 {
			b.Figure, b.Detail = fmt.Sprint(total), fmt.Sprint(mix.LightCorrection+mix.HeavyCorrection, " corrected")
		}
		c.Bars, c.Scale = append(c.Bars, b), max(c.Scale, total)
	}
	return c
}

func latencies(m view.Metrics) chart {
	c := chart{Title: "Latency", About: "The median wait from a finished packet to its decision."}
	for _, g := range m.Gates {
		b, wait := bar{Label: string(g.Gate), Figure: "–"}, int64(0)
		if g.LatencySeconds != nil {
			wait = *g.LatencySeconds
			b.Figure, b.Detail = view.Wait(wait), words.Count(g.Timed, "decision")
		}
		c.add(b, float64(wait))
	}
	return c
}

func reviewRounds(m view.Metrics) chart {
	c := chart{Title: "Review rounds", About: "How many tasks took each number of rounds."}
	for _, r := range m.Reviews {
		c.add(bar{Label: words.Count(r.Rounds, "round"), Figure: words.Count(r.Tasks, "task")}, float64(r.Tasks))
	}
	return c
}

func firstTries(m view.Metrics) chart {
	c := chart{Title: "Right first time", Scale: 1, About: "How often a role did not have to do its work again."}
	for _, r := range m.Roles {
		if r.FirstTryRate != nil {
			c.add(bar{Label: string(r.Role), Figure: view.Percent(r.FirstTries, r.Tried), Detail: fmt.Sprintf("%d of %d", r.FirstTries, r.Tried)}, *r.FirstTryRate)
		}
	}
	return c
}

func repeats(m view.Metrics) chart {
	c := chart{Title: "Cost of doing work again", About: "The jobs that were not a role's first on their task, by cause."}
	for _, r := range m.Repeats {
		c.add(bar{Label: r.Cause, Figure: view.Money(r.CostUSD, false), Detail: words.Count(r.Jobs, "job")}, r.CostUSD)
	}
	return c
}

func costs(m view.Metrics) chart {
	c := chart{Title: "Cost by role", About: "A figure with ~ is partly estimated."}
	for _, r := range m.Roles {
		c.add(bar{Label: string(r.Role), Figure: view.Money(r.CostUSD, r.Estimated), Detail: words.Count(r.Jobs, "job")}, r.CostUSD)
	}
	return c
}

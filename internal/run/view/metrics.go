package view

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// A gate over-triggers when it has had at least OverTriggerDecisions decisions
// and more than OverTriggerPercent of them were approvals.
const (
	OverTriggerDecisions = 5
	OverTriggerPercent   = 90
)

// Metrics is what a repository's runs have cost in attention and in money.
type Metrics struct {
	Runs int `json:"runs"`
	// Gates has every gate of the full profile. Roles has those that have had a job.
	Gates []GateMetrics `json:"gates"`
	Roles []RoleMetrics `json:"roles"`
	// Reviews counts the tasks that took each number of review rounds.
	Reviews []ReviewCount `json:"review_rounds"`
	CostUSD float64       `json:"cost_usd"`
	// Repeats divides by cause the jobs that were not a role's first on their
	// task or run, the dearest cause first. RepeatShare is their part of CostUSD.
	Repeats     []Repeat `json:"repeats"`
	RepeatShare float64  `json:"repeat_share"`
	// Skipped names the malformed runs, which count for nothing.
	Skipped []string `json:"skipped"`
}

// GateMetrics sums up the decisions at one gate.
type GateMetrics struct {
	Gate      state.GateID `json:"gate"`
	Decisions int          `json:"decisions"`
	Approvals int          `json:"approvals"`
	Declines  int          `json:"declines"`
	// ApprovalRate is from 0 to 1, and nil with no decision.
	ApprovalRate   *float64  `json:"approval_rate"`
	OverTriggering bool      `json:"over_triggering"`
	Burden         BurdenMix `json:"burden"`
	// LatencySeconds is the median wait of the Timed decisions, or nil with none.
	LatencySeconds *int64 `json:"median_latency_seconds"`
	Timed          int    `json:"timed_decisions"`
}

// BurdenMix divides a gate's approvals by how much correcting they took.
type BurdenMix struct {
	Confirmation    int `json:"confirmation"`
	LightCorrection int `json:"light_correction"`
	HeavyCorrection int `json:"heavy_correction"`
	Unrecorded      int `json:"unrecorded"`
}

// RoleMetrics sums up the jobs of one role.
type RoleMetrics struct {
	Role    state.Role `json:"role"`
	Jobs    int        `json:"jobs"`
	Failed  int        `json:"failed"`
	Bounces int        `json:"bounces"`
	// Units counts the tasks that the role worked on, and the runs where it
	// works on the whole. Rounds adds up the last round that each reached.
	Units  int `json:"units"`
	Rounds int `json:"rounds"`
	// Tried counts the units on which a job of the role has come to an end of its
	// own, and FirstTries those of them that it did not have to do again.
	Tried      int `json:"tried"`
	FirstTries int `json:"first_tries"`
	// FirstTryRate is from 0 to 1, and nil with nothing tried.
	FirstTryRate *float64 `json:"first_try_rate"`
	CostUSD      float64  `json:"cost_usd"`
	Estimated    bool     `json:"estimated"` // part of CostUSD is an estimate
}

// ReviewCount says how many tasks took a number of review rounds.
type ReviewCount struct {
	Rounds int `json:"rounds"`
	Tasks  int `json:"tasks"`
}

// Metrics measures every run, merged and closed ones too, and the jobs of sweeps.
// It walks the history once and reads two files a run, however many there are.
func (v *Viewer) Metrics(ctx context.Context) (Metrics, error) {
	places, err := v.store.List(ctx)
	if err != nil {
		return Metrics{}, err
	}
	stories, err := v.stories(ctx, places)
	if err != nil {
		return Metrics{}, err
	}
	t := tally{decisions: map[state.GateID][]verdict{}, roles: map[state.Role]*RoleMetrics{}, reviews: map[int]int{}, repeats: map[string]*Repeat{}}
	// Chunks bound the memory that the files take.
	for chunk := range slices.Chunk(places, 128) {
		var names []string
		for _, run := range chunk {
			folder := run.Commit + ":" + run.Dir + "/"
			if run.Folder != "" {
				folder = run.Folder + ":"
			}
			names = append(names, folder+record.StateFile, folder+record.LogFile)
		}
		files, err := v.store.Repo.Objects(names)
		if err != nil {
			return Metrics{}, err
		}
		for i, run := range chunk {
			if stateFile, logFile := files[2*i], files[2*i+1]; stateFile.ID != "" {
				t.addRun(run.Slug, stateFile.Data, logFile.Data, stories[run.Slug])
			} else {
				t.addJobs(v.store.Ledger(run), nil)
			}
		}
	}
	return t.metrics(), nil
}

// tally gathers what the runs add up to.
type tally struct {
	runs      int
	skipped   []string
	decisions map[state.GateID][]verdict
	roles     map[state.Role]*RoleMetrics
	reviews   map[int]int
	repeats   map[string]*Repeat
}

func (t *tally) addRun(slug string, rawState, rawLog []byte, told story) {
	st, err := state.Parse(rawState)
	var log trust.Log
	if err == nil {
		log, err = trust.ParseLog(slug, rawLog)
	}
	if err != nil {
		t.skipped = append(t.skipped, slug)
		return
	}
	t.runs++
	logged := loggedVerdicts(log)
	if len(log) > 0 && log[0].Action == trust.Stage {
		told = told.since(log[0].At)
	}
	for _, gate := range state.Full.Gates() {
		t.decisions[gate] = append(t.decisions[gate], told.verdictsAt(gate, logged[gate], st.Gates[gate])...)
	}
	t.addJobs(st.Budget.Ledger, told.bounces)
	for _, task := range st.Tasks {
		if task.ReviewRounds > 0 {
			t.reviews[task.ReviewRounds]++
		}
	}
}

// addJobs counts a ledger. Gateline's has no outcomes, so its bounces are known
// only from the commits that told of them.
func (t *tally) addJobs(ledger []state.Entry, toldBounces map[state.Role]int) {
	ledger = slices.DeleteFunc(withBounces(ledger, nil), func(e state.Entry) bool { return e.Refused || e.Role == "" })
	t.addRepeats(ledger)
	rounds, bounces := map[state.Job]int{}, map[state.Role]int{}
	for _, e := range ledger {
		role := t.role(e.Role)
		role.Jobs++
		if e.Failed {
			role.Failed++
		}
		if e.CostUSD != nil {
			role.CostUSD += *e.CostUSD
			role.Estimated = role.Estimated || e.Estimated
		}
		if e.Outcome == state.OutcomeBounced {
			bounces[e.Role]++
		}
		unit := state.Job{Role: e.Role, Task: e.Task}
		rounds[unit] = max(rounds[unit], e.Round, 1)
	}
	for unit, last := range rounds {
		t.role(unit.Role).Units++
		t.role(unit.Role).Rounds += last
	}
	for role, n := range toldBounces {
		bounces[role] = max(bounces[role], n)
	}
	for role, n := range bounces {
		t.role(role).Bounces += n
	}
}

func (t *tally) role(name state.Role) *RoleMetrics {
	if t.roles[name] == nil {
		t.roles[name] = &RoleMetrics{Role: name}
	}
	return t.roles[name]
}

func (t *tally) metrics() Metrics {
	m := Metrics{Runs: t.runs, Roles: []RoleMetrics{}, Reviews: []ReviewCount{}, Skipped: append([]string{}, t.skipped...)}
	for _, gate := range state.Full.Gates() {
		m.Gates = append(m.Gates, measureGate(gate, t.decisions[gate]))
	}
	// Roles come in the order in which they work, and then any that Stile does not know.
	place := func(role state.Role) int {
		if i := slices.Index(state.Roles(), role); i >= 0 {
			return i
		}
		return math.MaxInt
	}
	byWork := func(a, b state.Role) int { return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(t.roles), byWork) {
		role := *t.roles[name]
		m.CostUSD += role.CostUSD
		role.CostUSD = cents(role.CostUSD)
		if role.Tried > 0 {
			role.FirstTryRate = new(float64(role.FirstTries) / float64(role.Tried))
		}
		m.Roles = append(m.Roles, role)
	}
	m.Repeats, m.RepeatShare = t.repeatShares(m.CostUSD)
	m.CostUSD = cents(m.CostUSD)
	for _, rounds := range slices.Sorted(maps.Keys(t.reviews)) {
		m.Reviews = append(m.Reviews, ReviewCount{Rounds: rounds, Tasks: t.reviews[rounds]})
	}
	return m
}

func cents(usd float64) float64 { return math.Round(usd*100) / 100 }

func measureGate(gate state.GateID, decisions []verdict) GateMetrics {
	g := GateMetrics{Gate: gate, Decisions: len(decisions)}
	var waits []int64
	for _, d := range decisions {
		if d.wait >= 0 {
			waits = append(waits, d.wait)
		}
		switch {
		case !d.approved:
			g.Declines++
		case d.burden == state.Confirmation:
			g.Burden.Confirmation++
		case d.burden == state.LightCorrection:
			g.Burden.LightCorrection++
		case d.burden == state.HeavyCorrection:
			g.Burden.HeavyCorrection++
		default:
			g.Burden.Unrecorded++
		}
	}
	g.Approvals = g.Decisions - g.Declines
	if g.Decisions > 0 {
		g.ApprovalRate = new(float64(g.Approvals) / float64(g.Decisions))
	}
	g.OverTriggering = g.Decisions >= OverTriggerDecisions && 100*g.Approvals > OverTriggerPercent*g.Decisions
	g.Timed = len(waits)
	if g.Timed > 0 {
		slices.Sort(waits)
		g.LatencySeconds = &waits[g.Timed/2]
	}
	return g
}

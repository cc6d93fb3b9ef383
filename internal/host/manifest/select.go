package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
)

// The size of a job that gives no estimate. Only the ratio matters to the
// choice: an agent reads far more than it writes.
const typicalInput, typicalOutput = 100_000, 10_000

// Request describes a task to find a model for.
type Request struct {
	Task         string   `json:"task"`
	Capabilities []string `json:"capabilities,omitempty"`
	// InputTokens and OutputTokens are estimates; zero means unknown.
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	// Usage, unless nil, limits the choice to the models that it has seen and
	// that are clear of their rate limits.
	Usage map[string]Rate `json:"-"`
}

// Choice is the cheapest model that fits a request.
type Choice struct {
	// Request has its estimates filled in.
	Request Request `json:"request"`
	Tier    string  `json:"tier"`
	Model   string  `json:"model"`
	// Runner is empty if the manifest names none that could run the model.
	Runner        string  `json:"runner,omitempty"`
	EstimatedCost float64 `json:"estimated_cost"`
	// Observed says whether Headroom, the free share of the tighter rate limit,
	// comes from a measurement. Without one it is 1.
	Observed       bool     `json:"capacity_observed"`
	Headroom       float64  `json:"recorded_headroom"`
	Register       Register `json:"register"`
	RegisterSource string   `json:"register_source"`
	MaxTokens      int      `json:"max_tokens,omitempty"`
	ManifestDigest string   `json:"register_manifest_sha256"`
}

// Select returns the cheapest model, of the tiers that list the task's label,
// that has every capability asked for and room under its rate limits. Ties go
// to the first model id, then tier name.
func (m *Manifest) Select(req Request) (Choice, error) {
	if labels := m.Routing.Labels(); !slices.Contains(labels, req.Task) {
		return Choice{}, fault.Usagef("routing declares no label %q%s", req.Task, hint(req.Task, labels))
	}
	if min(req.InputTokens, req.OutputTokens) < 0 || max(req.InputTokens, req.OutputTokens) > maxCount {
		return Choice{}, fault.Usagef("a token estimate must be from 0 to %d", maxCount)
	}
	if choice, ok := m.cheapest(req, func(Model) bool { return true }); ok {
		return choice, nil
	}
	if _, ok := m.cheapest(Request{Task: req.Task}, func(Model) bool { return true }); !ok {
		return Choice{}, fault.Refusedf("no model for %s: add one to a tier that lists it, under routing.tiers in %s", req.Task, File)
	}
	var needs []string
	if len(req.Capabilities) > 0 {
		needs = append(needs, "the capabilities "+strings.Join(req.Capabilities, ", "))
	}
	if req.Usage != nil {
		needs = append(needs, "observed room under its rate limits")
	}
	return Choice{}, fault.Refusedf("no model for %s has %s", req.Task, strings.Join(needs, " and "))
}

func (m *Manifest) cheapest(req Request, usable func(Model) bool) (Choice, bool) {
	res := m.Resolve(SurfaceAgent, req.Task)
	if req.InputTokens == 0 && req.OutputTokens == 0 {
		req.InputTokens, req.OutputTokens = typicalInput, int64(cmp.Or(res.MaxTokens, typicalOutput))
	}
	req.OutputTokens = cmp.Or(req.OutputTokens, int64(res.MaxTokens))

	var choices []Choice
	for _, tier := range m.Routing.Tiers {
		if !slices.Contains(tier.Labels, req.Task) {
			continue
		}
		for _, model := range tier.Models {
			rate, observed := req.Usage[model.ID]
			used := model.percentUsed(rate)
			exhausted := used >= 100 || used > float64(m.Routing.Governance.ExhaustionPercent)
			if !usable(model) || !model.can(req.Capabilities) || exhausted || req.Usage != nil && !observed {
				continue
			}
			choices = append(choices, Choice{
				Request: req, Tier: tier.Name, Model: model.ID, Runner: cmp.Or(m.runnerOf(model), m.Runner),
				EstimatedCost: model.Price.Cost(req.InputTokens, 0, req.OutputTokens),
				Observed:      observed, Headroom: (100 - used) / 100,
				Register: res.Register, RegisterSource: res.Source, MaxTokens: res.MaxTokens, ManifestDigest: res.ManifestDigest,
			})
		}
	}
	if len(choices) == 0 {
		return Choice{}, false
	}
	return slices.MinFunc(choices, func(a, b Choice) int {
		return cmp.Or(cmp.Compare(a.EstimatedCost, b.EstimatedCost), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Tier, b.Tier))
	}), true
}

func (m Model) can(capabilities []string) bool {
	return !slices.ContainsFunc(capabilities, func(c string) bool { return !slices.Contains(m.Capabilities, c) })
}

// percentUsed returns how much of its tighter rate limit the model has used.
func (m Model) percentUsed(rate Rate) float64 {
	percent := func(used, limit int) float64 {
		if limit == 0 {
			return 0
		}
		return 100 * float64(used) / float64(limit)
	}
	return max(percent(rate.RPM, m.RPMLimit), percent(rate.TPM, m.TPMLimit))
}

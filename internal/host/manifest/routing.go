package manifest

import (
	"slices"

	"github.com/stile/stile/internal/format/state"
)

// Routing maps task labels to tiers of priced models.
type Routing struct {
	Tiers      []Tier
	Governance Governance
}

// Tier is a set of models that are good enough for a set of tasks.
type Tier struct {
	Name   string
	Labels []string
	Models []Model
}

// Model is one model that a tier offers.
type Model struct {
	ID     string
	Family string
	// Runner is empty when it follows from Family.
	Runner string
	// RPMLimit and TPMLimit are requests and tokens a minute; zero is no limit.
	RPMLimit, TPMLimit int
	Price              Price
	Capabilities       []string
}

// Governance holds the rules that apply across tiers.
type Governance struct {
	// ExhaustionPercent is the share of a rate limit above which a model is
	// passed over.
	ExhaustionPercent int
	// OrthogonalAudit asks that judge and builder come from different vendors.
	OrthogonalAudit bool
}

// Price is in dollars for a million tokens.
type Price struct {
	In, Cached, Out float64
}

// Cost returns the dollars that a job's tokens cost. The count in is all of the
// input, of which cached is the part read from a cache.
func (p Price) Cost(in, cached, out int64) float64 {
	cached = min(cached, in)
	return (float64(in-cached)*p.In + float64(cached)*p.Cached + float64(out)*p.Out) / 1e6
}

// Price returns what routing says that a model costs.
func (m *Manifest) Price(model string) (Price, bool) {
	found, ok := m.Routing.model(model)
	return found.Price, ok
}

func (r Routing) model(id string) (Model, bool) {
	for _, tier := range r.Tiers {
		for _, model := range tier.Models {
			if model.ID == id {
				return model, true
			}
		}
	}
	return Model{}, false
}

// Labels returns the declared task labels, sorted. Each role's name is one.
func (r Routing) Labels() []string {
	labels := names(state.Roles())
	for _, tier := range r.Tiers {
		labels = append(labels, tier.Labels...)
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// defaultRouting declares labels but no models: names and prices of models go
// stale faster than a release, and choosing one spends the user's money.
func defaultRouting() Routing {
	return Routing{
		Tiers: []Tier{
			{Name: "heavy-frontier", Labels: []string{"architecture_synthesis", "hiss_proof_verification", "ast_semantic_collision", "waiver_signoff", "analyst", "architect", "reviewer"}},
			{Name: "midweight", Labels: []string{"feature_implementation", "multi_file_refactors", "unit_test_suites", "ci_debugging", "implementer", "verifier", "integrator"}},
			{Name: "lightweight", Labels: []string{"function_docstrings", "single_file_audits", "test_case_stubbing", "fast_cli_tools", "ops", "historian"}},
			{Name: "nano", Labels: []string{"pre_commit_hooks", "commit_message_synthesis", "secret_entropy_scan", "ast_skeleton_filter"}},
		},
		Governance: Governance{ExhaustionPercent: 80, OrthogonalAudit: true},
	}
}

func (l *loader) routing(v value) {
	l.hasRouting = true
	g := &l.m.Routing.Governance
	v.object(fields{
		"version": func(v value) {
			if _, ok := v.integer(1, 1); !ok {
				v.want("1")
			}
		},
		"tiers": l.tiers,
		"governance": func(v value) {
			v.object(fields{
				"exhaustion_threshold_percent": into(&g.ExhaustionPercent, between(1, 100)),
				"orthogonal_audit_required":    into(&g.OrthogonalAudit, boolean),
				"max_concurrent_same_model": func(v value) {
					between(1, maxCount)(v)
					l.unused(v)
				},
			})
		},
	})
}

// tiers replaces the tiers as a whole, so that one file shows them all.
func (l *loader) tiers(v value) {
	l.m.Routing.Tiers = nil
	for tierName, entry := range v.entries() {
		if !isName(tierName) {
			entry.failf("a tier's name is %s", nameShape)
		}
		tier := Tier{Name: tierName}
		remark := func(v value) { text(v) }
		entry.object(fields{
			"target_tasks":  into(&tier.Labels, listOf(name)),
			"models":        into(&tier.Models, listOf(l.model)),
			"description":   remark,
			"fallback_tier": remark,
		})
		l.m.Routing.Tiers = append(l.m.Routing.Tiers, tier)
	}
}

func (l *loader) model(v value) Model {
	var m Model
	discounted := false
	v.object(fields{
		"id":             into(&m.ID, modelID),
		"family":         into(&m.Family, oneLine),
		"runner":         into(&m.Runner, l.runnerUses.read),
		"rpm_limit":      into(&m.RPMLimit, between(0, maxCount)),
		"tpm_limit":      into(&m.TPMLimit, between(0, maxCount)),
		"cost_per_m_in":  into(&m.Price.In, dollars),
		"cost_per_m_out": into(&m.Price.Out, dollars),
		"cost_per_m_cached": func(v value) {
			m.Price.Cached, discounted = dollars(v), true
		},
		"capabilities": into(&m.Capabilities, listOf(oneLine)),
	}, "id", "cost_per_m_in", "cost_per_m_out")
	if !discounted {
		m.Price.Cached = m.Price.In
	}
	return m
}

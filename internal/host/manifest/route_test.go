package manifest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stile/stile/internal/format/state"
)

const routed = `
runners: {mine: {command: [agent]}}
register: {tasks: {audit: {register: docs, max_tokens: 512}}}
routing:
  tiers:
    top:
      target_tasks: [reviewer, audit]
      models:
        - {id: dear, family: anthropic, cost_per_m_in: 5, cost_per_m_out: 25, capabilities: [tools, vision], rpm_limit: 100}
        - {id: reader, family: openai, cost_per_m_in: 1, cost_per_m_cached: 0.1, cost_per_m_out: 20, capabilities: [tools], rpm_limit: 100}
        - {id: writer, family: google, cost_per_m_in: 4, cost_per_m_out: 4, tpm_limit: 1000}
    local:
      target_tasks: [ops]
      models:
        - {id: b-free, family: llama, cost_per_m_in: 0, cost_per_m_out: 0}
        - {id: a-free, family: llama, cost_per_m_in: 0, cost_per_m_out: 0}
`

func TestRoute(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, manifest string
		role           state.Role
		flag, want     string
	}{
		{"the runner key is last", "runner: copilot", state.Analyst, "", "copilot "},
		{"routing beats the runner key", "runner: copilot", state.Reviewer, "", "codex reader"},
		{"a role beats routing", "roles: {reviewer: {runner: claude}}", state.Reviewer, "", "claude dear"},
		{"a role's model stands", "roles: {reviewer: {runner: claude, model: own}}", state.Reviewer, "", "claude own"},
		{"a routed model brings its runner", "runner: claude\nroles: {analyst: {model: writer}}", state.Analyst, "", "gemini writer"},
		{"the flag beats all", "roles: {reviewer: {runner: claude, model: own}}", state.Reviewer, "gemini", "gemini writer"},
		{"the flag keeps its own runner's model", "roles: {reviewer: {runner: claude, model: own}}", state.Reviewer, "claude", "claude own"},
		{"no model suits the runner", "", state.Reviewer, "copilot", "copilot "},
		{"a command takes any model", "", state.Reviewer, "mine", "mine reader"},
		{"an untied model goes to the runner key", "runner: opencode", state.Ops, "", "opencode a-free"},
		{"and to no other program", "runner: opencode", state.Ops, "claude", "claude "},
		{"a task replaces the label", "roles: {analyst: {task: audit}}", state.Analyst, "", "codex reader"},
	} {
		r, err := files{File: routed + c.manifest}.mustLoad(t).Route(c.role, c.flag)
		if got := r.Runner + " " + r.Model; err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestOneLabelPicksModelAndRegister(t *testing.T) {
	t.Parallel()
	m := files{File: routed + "roles: {analyst: {runner: mine, task: audit}}"}.mustLoad(t)
	r, err := m.Route(state.Analyst, "")
	equal(t, "error", err, nil)
	equal(t, "route", r, Route{"mine", []string{"agent"}, nil, "reader", "audit", Resolution{Docs, 512, "tasks.audit", m.Digest}})
}

func TestNoRunnerIsPickedSilently(t *testing.T) {
	t.Parallel()
	for _, role := range state.Roles() {
		if _, err := Default().Route(role, ""); !errors.Is(err, ErrNoRunner) {
			t.Errorf("%s: %v", role, err)
		}
	}
	_, err := Default().Route(state.Ops, "codx")
	equal(t, "typo", fmt.Sprint(err), `unknown runner "codx" (did you mean "codex"?)`)
}

func TestSelect(t *testing.T) {
	t.Parallel()
	m := files{File: routed}.mustLoad(t)
	for want, req := range map[string]Request{
		"reader 0.3 1":      {Task: "reviewer"},
		"writer 0.008 1":    {Task: "reviewer", InputTokens: 1000, OutputTokens: 1000},
		"writer 0.006048 1": {Task: "audit", InputTokens: 1000},
		"dear 0.75 1":       {Task: "reviewer", Capabilities: []string{"tools", "vision"}},
		"a-free 0 1":        {Task: "ops"},
		"reader 0.3 0.2":    {Task: "reviewer", Usage: map[string]Rate{"reader": {RPM: 80}, "dear": {}}},
		"dear 0.75 0.9":     {Task: "reviewer", Usage: map[string]Rate{"reader": {RPM: 81}, "writer": {TPM: 900}, "dear": {RPM: 10}}},
		"no model for ops has observed room under its rate limits":                                 {Task: "ops", Usage: map[string]Rate{}},
		"no model for ops has the capabilities tools":                                              {Task: "ops", Capabilities: []string{"tools"}},
		"no model for analyst: add one to a tier that lists it, under routing.tiers in stile.yaml": {Task: "analyst"},
		`routing declares no label "audti" (did you mean "audit"?)`:                                {Task: "audti"},
		"a token estimate must be from 0 to 1000000000":                                            {Task: "ops", InputTokens: -1},
	} {
		c, err := m.Select(req)
		got := fmt.Sprint(c.Model, " ", c.EstimatedCost, c.Headroom)
		if err != nil {
			got = err.Error()
		}
		equal(t, fmt.Sprintf("%+v", req), got, want)
	}
}

func TestPrice(t *testing.T) {
	t.Parallel()
	m := files{File: routed}.mustLoad(t)
	for model, want := range map[string]float64{"reader": 1 + 0.1 + 20, "dear": 10 + 25} {
		price, ok := m.Price(model)
		equal(t, model, []any{price.Cost(2e6, 1e6, 1e6), ok}, []any{want, true})
	}
	if _, ok := m.Price("unlisted"); ok {
		t.Error("an unlisted model has a price")
	}
}

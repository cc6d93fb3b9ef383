package manifest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/runner"
)

// ErrNoRunner means that nobody has said which agent program takes a role.
var ErrNoRunner = errors.New("no runner is chosen")

// Route is who takes a role's jobs, and how they write.
type Route struct {
	Runner string
	// Command and ACP are those of a declared runner; a built-in one has neither.
	Command, ACP []string
	// Model is empty when the runner uses its own default.
	Model string
	// Label is the task label that picked the model and the register.
	Label    string
	Register Resolution
}

// Route returns a role's route. The runner is the first given by runnerFlag,
// the role's entry, routing, and the runner key; with none the error wraps
// [ErrNoRunner]. A model is never handed to a runner that it was not meant for.
func (m *Manifest) Route(role state.Role, runnerFlag string) (Route, error) {
	if runnerFlag != "" && !m.hasRunner(runnerFlag) {
		return Route{}, fault.Usagef("unknown runner %q%s", runnerFlag, hint(runnerFlag, m.RunnerNames()))
	}
	entry := m.Roles[role]
	r := Route{Runner: entry.Runner, Model: entry.Model, Label: cmp.Or(entry.Task, string(role))}
	if model, ok := m.Routing.model(r.Model); ok && r.Runner == "" {
		r.Runner = m.runnerOf(model)
	}
	if runnerFlag != "" {
		if meant := cmp.Or(r.Runner, m.Runner); meant != "" && meant != runnerFlag {
			r.Model = ""
		}
		r.Runner = runnerFlag
	}
	if r.Model == "" {
		if choice, ok := m.cheapest(Request{Task: r.Label}, func(model Model) bool { return m.canRun(r.Runner, model) }); ok {
			r.Runner, r.Model = cmp.Or(r.Runner, choice.Runner), choice.Model
		}
	}
	if r.Runner = cmp.Or(r.Runner, m.Runner); r.Runner == "" {
		return Route{}, fault.Usagef("%w for the %s: pass --runner, or set runner in %s", ErrNoRunner, role, File)
	}
	r.Command, r.ACP = m.Runners[r.Runner].Command, m.Runners[r.Runner].ACP
	r.Register = m.Resolve(SurfaceAgent, r.Label)
	return r, nil
}

// runnerOf returns the runner that a model is meant for, or "" if it is not
// tied to one.
func (m *Manifest) runnerOf(model Model) string {
	if model.Runner != "" {
		return model.Runner
	}
	if m.hasRunner(model.Family) {
		return model.Family
	}
	switch strings.ToLower(model.Family) {
	case "anthropic":
		return "claude"
	case "openai", "gpt":
		return "codex"
	case "google":
		return "gemini"
	}
	return ""
}

// canRun reports whether a runner, if one is fixed, may be given a model. A
// command runner may be given any that does not name another runner.
func (m *Manifest) canRun(name string, model Model) bool {
	meant := m.runnerOf(model)
	_, command := m.Runners[name]
	return name == "" || meant == name || command && model.Runner == "" || meant == "" && name == m.Runner
}

// RunnerNames returns the built-in runners, then the declared ones.
func (m *Manifest) RunnerNames() []string {
	return append(runner.Names(), slices.Sorted(maps.Keys(m.Runners))...)
}

func (m *Manifest) hasRunner(name string) bool {
	_, declared := m.Runners[name]
	return declared || slices.Contains(runner.Names(), name)
}

// String names the runner, and the model if one is chosen.
func (r Route) String() string {
	if r.Model == "" {
		return r.Runner
	}
	return r.Runner + " (" + r.Model + ")"
}

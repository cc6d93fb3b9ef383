package brief

import (
	"embed"

	"github.com/stile/stile/internal/format/state"
)

//go:embed roles
var roleTexts embed.FS

//go:embed roles/common.md
var commonText string

// Instructions returns a role's standing instructions as Markdown in the internal
// register, or "" for an unknown role. They name no run, so they also serve as a
// sub-agent's prompt.
func Instructions(role state.Role) string {
	if Purpose(role) == "" {
		return ""
	}
	text, err := roleTexts.ReadFile("roles/" + string(role) + ".md")
	if err != nil {
		panic(err) // Purpose and the embedded folder disagree: the build is broken.
	}
	return string(text) + "\n" + commonText
}

// Purpose says in one terse line what a role is for, or returns "" for an unknown role.
func Purpose(role state.Role) string {
	switch role {
	case state.Analyst:
		return "turn intent brief into spec with testable criteria"
	case state.Architect:
		return "turn spec into plan, work items and acceptance checks"
	case state.Implementer:
		return "build one task until every contract check passes"
	case state.Reviewer:
		return "judge one task's diff against acceptance contract"
	case state.Verifier:
		return "run whole change against every criterion, report evidence"
	case state.Ops:
		return "plan release and rollback, deploy nothing"
	case state.Historian:
		return "find and mend drift between documentation and code"
	case state.Integrator:
		return "probe repository, propose guardrails and configuration"
	}
	return ""
}

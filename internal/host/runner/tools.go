package runner

import "github.com/stile/stile/internal/format/state"

// Every role reads and writes files, since each owes an artifact, and none gets
// web tools. The rest depends on the role.

// runsCommands reports whether a role needs a shell. The analyst alone works
// from the text of the repository, with no history to read and nothing to run.
func runsCommands(role state.Role) bool { return role != state.Analyst }

// delegates reports whether a role may start sub-agents. It applies only to
// programs that count their tokens: elsewhere they would spend unseen.
func delegates(role state.Role) bool { return role == state.Implementer }

// decision words a permission as Gemini's and opencode's settings do.
func decision(allowed bool) string {
	if allowed {
		return "allow"
	}
	return "deny"
}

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
	if role.Part().Role == "" {
		return ""
	}
	text, err := roleTexts.ReadFile("roles/" + string(role) + ".md")
	if err != nil {
		panic(err) // The table of stages and the embedded folder disagree: the build is broken.
	}
	return string(text) + "\n" + commonText
}

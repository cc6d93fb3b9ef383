package brief

import (
	"embed"
	"regexp"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/template"
)

//go:embed roles
var roleTexts embed.FS

//go:embed roles/common.md
var commonText string

// Instructions returns all of a role's instructions as Markdown in the internal
// register, or "" for an unknown role. They name no run, so they also serve as a
// sub-agent's prompt.
func Instructions(role state.Role) string {
	standing, again := instructions(role)
	if again == "" {
		return standing
	}
	return standing + "\n" + again
}

// instructions returns what holds for each of a role's jobs, and what only for
// one that goes over earlier work again. That is the last section of its text.
func instructions(role state.Role) (standing, again string) {
	if role.Part().Role == "" {
		return "", ""
	}
	raw, err := roleTexts.ReadFile("roles/" + string(role) + ".md")
	if err != nil {
		panic(err) // The table of stages and the embedded folder disagree: the build is broken.
	}
	text := string(raw)
	if at := max(strings.Index(text, "\n## Later rounds\n"), strings.Index(text, "\n## Amending\n")); at >= 0 {
		text, again = text[:at], text[at+1:]
	}
	return text + "\n" + commonText, again
}

// withoutLaterRounds drops from a template the built-in directions for later
// rounds, which the reviewer's instructions give when they apply. Directions that
// a repository has reworded stay.
func withoutLaterRounds(text string) string {
	directions := regexp.MustCompile(`(?m)^VERIFY ROUND:(.+\n)+(\n|    .*\n)*`)
	return strings.Replace(text, directions.FindString(template.Set{}.Get(template.ReviewReport).Text), "", 1)
}

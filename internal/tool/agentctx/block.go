package agentctx

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/terse"
)

const blockHeading = "## Text Register"

// renderBlock returns the register block, markers included. With its heading it
// is 15 lines, whatever the policy.
func renderBlock(policy manifest.Policy, l layout) []string {
	lines := []string{
		l.start,
		"Reader picks register; for text between agents, task label picks.",
		"",
		"| Register | Where | Form |",
		"| :--- | :--- | :--- |",
	}
	for _, r := range manifest.Registers() {
		lines = append(lines, fmt.Sprintf("| %s | %s | %s |", r, audiences(policy, r), form(policy, r)))
	}
	return append(lines,
		"",
		"- Task rows: "+taskRows(policy)+".",
		fmt.Sprintf("- Evidence above %d lines or %d tokens -> file under `%s/`, via `stile evidence`. Cite `evidence: <path> sha256:<12 hex> lines:<n>`.",
			policy.InlineMaxLines, policy.InlineMaxTokens, evidence.DefaultDir),
		"- Return, one field per line: "+strings.Join(terse.Return.Fields(), ", ")+".",
		l.end,
	)
}

// isBlockLine reports whether a line opens as one of [renderBlock]'s does, whatever the policy.
func isBlockLine(line string) bool {
	line = plain(line)
	openings := []string{"Reader picks register;", "| Register |", "| :--", "- Task rows:", "- Evidence above", "- Return, one field"}
	for _, r := range manifest.Registers() {
		openings = append(openings, "| "+string(r)+" |")
	}
	return line == "" || slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(line, opening) })
}

func audiences(policy manifest.Policy, r manifest.Register) string {
	var where []string
	for _, s := range []struct {
		surface  manifest.Surface
		audience string
	}{
		{manifest.SurfaceForge, "issues, pull requests, review comments"},
		{manifest.SurfaceDocs, "documentation"},
		{manifest.SurfaceAgent, "briefs, returns, prompts between agents"},
	} {
		if policy.Surfaces[s.surface] == r {
			where = append(where, s.audience)
		}
	}
	return cmp.Or(strings.Join(where, "; "), "task rows only")
}

func form(policy manifest.Policy, r manifest.Register) string {
	text := r.Form()
	for _, s := range skills() {
		if s.register == r {
			text = "skill `" + s.name + "`: " + text
		}
	}
	if convention := policy.Conventions[r]; convention != "" {
		text += "; " + convention
	}
	return text
}

// taskRows names the labels whose register is not the agent surface's own.
func taskRows(policy manifest.Policy) string {
	fallback := policy.Surfaces[manifest.SurfaceAgent]
	var parts []string
	for _, r := range manifest.Registers() {
		labels := slices.DeleteFunc(slices.Sorted(maps.Keys(policy.Tasks)), func(label string) bool {
			return policy.Tasks[label].Register != r
		})
		if r != fallback && len(labels) > 0 {
			parts = append(parts, fmt.Sprintf("%s = %s", r, strings.Join(labels, ", ")))
		}
	}
	return strings.Join(append(parts, "any other label = "+string(fallback)), "; ")
}

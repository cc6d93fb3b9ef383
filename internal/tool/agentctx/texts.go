package agentctx

import (
	"fmt"
	"path"
	"strings"

	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/terse"
)

func pointerTo(name string) string { return "- Also read `" + name + "`." }

// starter is the source of a repository that has none. It points to the other files named.
func starter(m *manifest.Manifest, others []string) string {
	var b strings.Builder
	b.WriteString("# Instructions for agents\n\n")
	for _, name := range others {
		b.WriteString(pointerTo(name) + "\n")
	}
	b.WriteString("- Read code before changing; follow local style.\n")
	b.WriteString("- Smallest change that meets task. No unrelated edits.\n")
	if m.Test != "" && !strings.ContainsAny(m.Test, "`\n") {
		fmt.Fprintf(&b, "- Before returning: run `%s`.\n", m.Test)
	} else {
		b.WriteString("- Before returning: run tests.\n")
	}
	b.WriteString("- Report only what ran.\n")
	b.WriteString("- After editing `AGENTS.md`: run `stile compile-context`. Never edit generated copies.\n")
	return b.String()
}

// skill teaches one register. The docs register needs no more than the block says.
type skill struct {
	name, description string
	register          manifest.Register
	body              func() string
}

func skills() []skill {
	return []skill{
		{"caveman", "Write terse text for another agent. Use for briefs, returns, prompts and AGENTS.md.", manifest.Internal, cavemanBody},
		{"social-text", "Write for a maintainer. Use for issues, pull requests, review comments and commit messages.", manifest.Social, socialBody},
	}
}

func (s skill) target(dir string, ownable bool) target {
	return target{
		path: path.Join(dir, s.name, "SKILL.md"), header: fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n", s.name, s.description),
		body: s.body(), origin: s.body(), advice: "it will be overwritten.", ownable: ownable,
	}
}

func cavemanBody() string {
	var b strings.Builder
	b.WriteString("# Terse text for agents\n\nEvery token costs again on next hop. Cut words, keep facts.\n\n")
	for _, rule := range terse.Style() {
		fmt.Fprintf(&b, "%d. %s\n", rule.Number, rule.Text)
	}
	fmt.Fprintf(&b, "\nBrief fields, one per line: %s.\n", strings.Join(terse.Brief.Fields(), ", "))
	b.WriteString("Never drop negation. Clarity beats brevity.\n\nExample return:\n\n" +
		"```text\nverdict: pass\nchanged: slug/slug.go (accents -> ASCII)\nran: go test ./slug = pass\nevidence: none\nopen: none\n```\n\n" +
		"Check: `stile terse check --kind return FILE`. After rewrite: `stile terse floor BEFORE AFTER`.\n")
	return b.String()
}

func socialBody() string {
	return `# Text for maintainers

Reader = busy person, without task context.

1. Lead with conclusion: what changed, or what needs deciding.
2. Write full sentences, at most 3 per paragraph.
3. Pull request summary: about 250 words. Give reason, change, test run, open risk.
4. Keep code, paths, errors, numbers exact. Spell out private shorthand.
5. Link long logs; paste only deciding lines.
6. No recap, no sign-off.
`
}

package agentctx

// vendor is an agent program with a context file of its own.
type vendor struct {
	section string // the title of the H2 that only this program gets
	path    string
	header  string // what the program needs at the top of the file
}

// layout says where the generated files go, and how the block is marked.
type layout struct {
	start, end string
	vendors    []vendor
	skillDirs  []string
	// ownsSkills says that the repository writes its skills itself, so an
	// existing one is kept.
	ownsSkills bool
}

const cursorHeader = `---
description: Instructions for agents in this repository
globs: "*"
alwaysApply: true
---

`

// stileLayout puts each file where its program loads it. Codex would read
// AGENTS.md, with every other program's section, but prefers the override.
// Claude Code alone does not look for skills under .agents.
func stileLayout() layout {
	return layout{
		start: "<!-- stile:register:start -->",
		end:   "<!-- stile:register:end -->",
		vendors: []vendor{
			{"Claude Code", "CLAUDE.md", ""},
			{"Cursor", ".cursor/rules/agents.mdc", cursorHeader},
			{"GitHub Copilot", ".github/copilot-instructions.md", ""},
			{"Windsurf", ".windsurfrules", ""},
			{"Gemini", "GEMINI.md", ""},
			{"Codex", "AGENTS.override.md", ""},
		},
		skillDirs: []string{".agents/skills", ".claude/skills"},
	}
}

// praetorLayout is kept by a repository whose AGENTS.md has Praetor's markers.
func praetorLayout() layout {
	return layout{
		start: "<!-- praetor:register:start -->",
		end:   "<!-- praetor:register:end -->",
		vendors: []vendor{
			{"Claude Code", "CLAUDE.md", ""},
			{"Cursor", ".cursor/rules/hiss-invariants.mdc", cursorHeader},
			{"GitHub Copilot", ".github/copilot-instructions.md", ""},
			{"Windsurf", ".windsurfrules", ""},
			{"Gemini", ".gemini/GEMINI.md", ""},
			{"Codex", ".codex/rules.md", ""},
		},
		skillDirs:  []string{".agents/skills"},
		ownsSkills: true,
	}
}

// harnessEnd separates what Praetor wrote in AGENTS.md from the repository's own part.
const harnessEnd = "<!-- praetor:harness:end -->"

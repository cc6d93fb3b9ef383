package brief

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
)

// situation lists what sets this job apart from its role's usual one.
func situation(in Input) []string {
	lines := []string{"- Paths start at repository top = working directory."}
	add := func(applies bool, line string) {
		if applies {
			lines = append(lines, "- "+line)
		}
	}
	builds, reviews, verifies := in.Role == state.Implementer, in.Role == state.Reviewer, in.Role == state.Verifier
	add(in.Profile == state.Patch, "Patch run: no spec, no plan. Intent brief states whole requirement; criterion `intent` stands for brief.")
	add(in.Profile == state.Patch && reviews, "No requirement ids here: omit `Requirement` lines; name areas in Coverage table.")
	add(in.Amend && !verifies, "Amendment: artifacts exist already. Edit in place, address all feedback under Data, keep ids and all else.")
	add(in.Amend && verifies && len(in.Findings) == 0, "Earlier report exists. Verify every criterion afresh, then append new verdict line, rows and evidence.")
	add(in.Continue, "Workspace holds earlier attempt's work. Continue from there; never start over.")
	add(len(in.Merge) > 0, "Base branch merged into workspace. Resolve every file marked unmerged: keep intent of both sides, remove conflict markers, change nothing else.")
	add(len(in.Conflicts) > 0, "Files marked conflict changed on run during earlier attempt. Read current content, redo work on top, keep others' changes.")
	add(len(in.Findings) > 0 && builds, "Work sent back. Fix every finding under Data, then rerun all checks.")
	add(len(in.Findings) > 0 && !builds, "Artifact bounced. Mend every finding under Data in place; keep sound parts.")
	add(len(in.Findings) > 0 && reviews, "Bounced report never counts as round. Round below already in file -> correct that text, append no second copy.")
	add(len(in.Findings) == 0 && reviews && in.Round > 1, "Later round: append to existing report, one disposition per open finding.")
	add(len(in.LeftOut) > 0, "Earlier job changed files outside scope; engine dropped those changes. Rely on none. Dropped change essential -> escalate.")
	return lines
}

// facts lists the job's names, paths and commands, one to a line.
func facts(in Input, otherInputs []string) string {
	var b strings.Builder
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(&b, "%s: %s\n", label, strings.ReplaceAll(report.Safe(value), "\n", "\n    "))
			}
		}
	}
	add("role", string(in.Role))
	add("run", in.Run)
	add("run folder", in.RunDir)
	add("profile", string(in.Profile))
	add("task id", in.Task)
	if in.Round > 0 {
		add("round", strconv.Itoa(in.Round))
	}
	add("artifact", in.Artifact)
	add("also read", otherInputs...)
	add("write scope", in.Scope...)
	add("contract file", in.ContractPath)
	add("whole diff", diffCommand(in.DiffBase, in.DiffPaths))
	add("diff since last round", diffCommand(in.LastJudged, in.DiffPaths))
	add("engine will run", in.Checks...)
	add("unmerged", in.Merge...)
	add("conflict", in.Conflicts...)
	return b.String()
}

func diffCommand(since string, paths []string) string {
	if since == "" {
		return ""
	}
	words := []string{"git", "diff", shellWord(since), "HEAD"}
	if len(paths) > 0 {
		words = append(words, "--")
	}
	for _, p := range paths {
		words = append(words, shellWord(p))
	}
	return strings.Join(words, " ")
}

// shellWord quotes a word that a shell would split or expand.
func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

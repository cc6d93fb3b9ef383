package brief

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/format/state"
)

// bullets is a list of Stile's own lines.
type bullets []string

func (b *bullets) add(applies bool, line string) {
	if applies {
		*b = append(*b, "- "+line)
	}
}

// setting lists what holds for all of a role's jobs on this run.
func setting(in Input) (b bullets) {
	b.add(true, "Paths start at repository top = working directory.")
	b.add(in.Profile == state.Patch, "Patch run: no spec, no plan. Intent brief states whole requirement; criterion `intent` stands for brief.")
	b.add(in.Profile == state.Patch && in.Role == state.Reviewer, "No requirement ids here: omit `Requirement` lines; name areas in Coverage table.")
	return b
}

// repeats reports whether a job goes over its role's earlier work again, and so
// needs the instructions for that.
func repeats(in Input) bool {
	switch in.Role {
	case state.Implementer, state.Reviewer:
		return in.Round > 1
	case state.Verifier: // a bounced report is corrected, and not added to
		return in.Amend && len(in.Findings) == 0
	default:
		return in.Amend
	}
}

// situation lists what sets this job apart from its role's first.
func situation(in Input) (b bullets) {
	builds, bounced := in.Role == state.Implementer, len(in.Findings) > 0
	b.add(in.Amend && in.Role != state.Verifier, "Amendment: artifacts exist already. Edit in place, address all feedback under Data, keep ids and all else.")
	b.add(in.Continue, "Workspace holds earlier attempt's work. Continue from there; never start over.")
	b.add(!in.Continue && in.Setback != "", "Last job ended early. Assume changes made there got dropped.")
	b.add(len(in.Merge) > 0, "Base branch merged into workspace. Resolve every file marked unmerged: keep intent of both sides, remove conflict markers, change nothing else.")
	b.add(len(in.Conflicts) > 0, "Files marked conflict changed on run during earlier attempt. Read current content, redo work on top, keep others' changes.")
	b.add(bounced && builds, "Work sent back. Fix every finding under Data, then rerun all checks.")
	b.add(bounced && !builds, "Artifact bounced. Mend every finding under Data in place; keep sound parts.")
	b.add(bounced && in.Role == state.Reviewer, "Bounced report never counts as round. Round below already in file -> correct that text, append no second copy.")
	b.add(len(in.LeftOut) > 0, "Earlier job changed files outside scope; engine dropped those changes. Rely on none. Dropped change essential -> escalate.")
	return b
}

// requestRules says what the role owes the owner's requests, if the contract has any.
func requestRules(in Input) string {
	if !slices.ContainsFunc(in.Contract.Criteria, func(c aac.Criterion) bool { return artifact.IsRequest(c.ID) }) {
		return ""
	}
	rules := "\n\nCriteria `N1`, `N2` and onward = owner's requests, in owner's words. Each outranks intent, spec and earlier requests. "
	switch in.Role {
	case state.Implementer:
		return rules + "Meet each; undo none, whatever else asks. Answer each on own line in work item's `notes`: `N1: what got done, or why not`."
	case state.Reviewer:
		return rules + "Never block on anything owner asked for. Builder's answers in `notes` = claims; check each. " +
			"Met -> line `- **N1 — resolved** — how known`. Unmet -> blocking finding with `Criterion: N1`."
	default:
		return rules + "Give each one Results row. Behaviour owner asked for never counts as failure."
	}
}

// facts is a list of names, paths and commands, one to a line.
type facts struct{ strings.Builder }

func (f *facts) add(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			fmt.Fprintf(f, "%s: %s\n", label, strings.ReplaceAll(report.Safe(value), "\n", "\n    "))
		}
	}
}

// runFacts lists the facts that seldom change from one of a role's jobs to the next.
func runFacts(in Input, otherInputs []string) string {
	var f facts
	f.add("role", string(in.Role))
	f.add("run", in.Run)
	f.add("run folder", in.RunDir)
	f.add("profile", string(in.Profile))
	f.add("task id", in.Task)
	f.add("artifact", in.Artifact)
	f.add("also read", otherInputs...)
	f.add("write scope", in.Scope...)
	f.add("contract file", in.ContractPath)
	f.add("engine will run", in.Checks...)
	if in.Role == state.Verifier && in.Contract != nil {
		for _, c := range in.Contract.Criteria {
			if c.Kind == aac.Judgment {
				f.add("no check covers", c.ID)
			}
		}
	}
	return f.String()
}

// turnFacts lists the facts of this job alone.
func turnFacts(in Input) string {
	var f facts
	if in.Round > 0 {
		f.add("round", strconv.Itoa(in.Round))
	}
	f.add("last job", in.Setback)
	f.add("whole diff", diffCommand(in, in.DiffBase))
	f.add("diff since last round", diffCommand(in, in.LastJudged))
	f.add("unmerged", in.Merge...)
	f.add("conflict", in.Conflicts...)
	return f.String()
}

func diffCommand(in Input, since string) string {
	if since == "" {
		return ""
	}
	words := []string{"git", "diff", shellWord(since), "HEAD"}
	if len(in.DiffPaths)+len(in.DiffExcludes) > 0 {
		words = append(words, "--")
	}
	for _, p := range in.DiffPaths {
		words = append(words, shellWord(p))
	}
	for _, p := range in.DiffExcludes {
		words = append(words, shellWord(":(exclude,literal)"+p))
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

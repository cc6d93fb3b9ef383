package brief

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode"
)

// maxScaffoldInputs keeps the scaffold inside the smallest token budget.
const maxScaffoldInputs = 12

// scaffold writes the five fields, and returns the inputs that it left for the
// job's facts. Its words are linted with no exemption for code, so a slug such as
// fix-the-bug appears only inside a path, which the lint takes as a literal.
func scaffold(in Input, goal string) (text string, otherInputs []string) {
	var inputs []string
	for _, input := range in.Inputs {
		if literalPath(input) && len(inputs) < maxScaffoldInputs {
			inputs = append(inputs, input)
		} else {
			otherInputs = append(otherInputs, input)
		}
	}
	if len(otherInputs) > 0 {
		inputs = append(inputs, "files listed under This job")
	}

	if in.Round > 1 {
		goal += fmt.Sprintf(", round %d", in.Round)
	}
	returns := "five lines named verdict, changed, ran, evidence, open"
	if in.MaxTokens > 0 {
		returns += fmt.Sprintf("; at most %d tokens", in.MaxTokens)
	}
	evidence := "files in workspace"
	if literalPath(in.Artifact) {
		evidence = in.Artifact
	}
	text = fmt.Sprintf("goal: %s\ninputs: %s\nreturn: %s\nevidence: %s\ntask: %s\n",
		goal, cmp.Or(strings.Join(inputs, "; "), "repository"), returns, evidence, cmp.Or(in.Label, string(in.Role)))
	if in.Directive != "" {
		text += strings.TrimSpace(in.Directive) + "\n"
	}
	return text, otherInputs
}

// literalPath reports whether the lint is sure to read p as a path and not as words.
func literalPath(p string) bool {
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}
	name, isFolder := strings.CutSuffix(p, "/")
	return len(p) <= 256 && !strings.ContainsFunc(p, odd) && path.Clean(name) == name && !path.IsAbs(name) &&
		strings.Contains(name, "/") && (isFolder || len(path.Ext(name)) > 1)
}

package main

import (
	"iter"
	"strings"

	"github.com/spf13/cobra"
)

// documented yields a command and all below it that help lists.
func documented(root *cobra.Command) iter.Seq[*cobra.Command] {
	return func(yield func(*cobra.Command) bool) {
		if !yield(root) {
			return
		}
		for _, child := range root.Commands() {
			for cmd := range documented(child) {
				if child.IsAvailableCommand() && !yield(cmd) {
					return
				}
			}
		}
	}
}

// escape makes a help text read the same as Markdown. Its indented lines are
// tables or examples, and become code.
func escape(help string) string {
	marks := strings.NewReplacer(`\`, `\\`, "<", `\<`, "*", `\*`)
	var out strings.Builder
	inCode := false
	for line := range strings.Lines(help) {
		code := line[0] == ' '
		if code != inCode && line != "\n" && !strings.HasSuffix(out.String(), "\n\n") {
			out.WriteString("\n")
		}
		if inCode = code; code {
			out.WriteString("    " + line)
		} else {
			out.WriteString(marks.Replace(line))
		}
	}
	return out.String()
}

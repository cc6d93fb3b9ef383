package yamldoc

import (
	"bytes"
	"fmt"
	"strings"
)

// pasteSlip names what copying from a page or a chat may have left on the line
// of a syntax error or the one before, since most of it cannot be seen.
func pasteSlip(text []byte, near int) string {
	number := 0
	for line := range bytes.Lines(text) {
		switch number++; {
		case number < near-1 || number > near:
		case bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")):
			return fmt.Sprintf(" (line %d is indented with a tab; use spaces)", number)
		case bytes.Contains(line, []byte("\u00a0")):
			return fmt.Sprintf(" (line %d has a no-break space; use a plain one)", number)
		case bytes.HasPrefix(line, []byte("```")):
			return fmt.Sprintf(" (line %d is a Markdown fence; remove it)", number)
		}
	}
	return ""
}

// CommandSlip says what pasting has left in a shell command that keeps it from
// starting, as a clause that follows the command's name. It returns "" if nothing.
func CommandSlip(command string) string {
	if program, _, _ := strings.Cut(command, " "); strings.ContainsRune(program, '\u00a0') {
		return "has a no-break space after its program's name, as pasted text does; type a plain one"
	}
	return ""
}

// Package triage ends the process as soon as it is clear that a hook was called
// about something that is none of Stile's business.
//
// An agent program waits for its hook on every tool call, and most of Stile's
// start-up is the initialisation of packages that such a call never uses. Go
// initialises a package as soon as its imports are ready, so this one, which
// imports almost nothing, runs before them. Keep it so.
package triage

import (
	"bytes"
	"io"
	"os"
)

// peekLimit bounds what is read here. A longer event takes the ordinary way.
const peekLimit = 1 << 20

// peeked is the start of standard input. Only init writes it.
var peeked []byte

func init() {
	if Program() == "" {
		return
	}
	// A failed read fails again in the hook, which reports it.
	peeked, _ = io.ReadAll(io.LimitReader(os.Stdin, peekLimit))
	if len(peeked) < peekLimit && Unrelated(peeked) {
		os.Exit(0)
	}
}

// Program returns the agent program whose hook this process is, or "".
func Program() string {
	if len(os.Args) == 3 && os.Args[1] == "hook" {
		switch name := os.Args[2]; name {
		case "claude", "codex", "gemini":
			return name
		}
	}
	return ""
}

// Stdin returns the whole of standard input.
func Stdin() io.Reader { return io.MultiReader(bytes.NewReader(peeked), os.Stdin) }

// Unrelated reports whether an event is a tool call that no rule can apply to.
// It does not parse, and answers false when in doubt.
func Unrelated(event []byte) bool {
	event = bytes.TrimSpace(event)
	_, input, isCall := bytes.Cut(event, []byte(`"tool_input"`))
	if !isCall || event[0] != '{' || event[len(event)-1] != '}' {
		return false
	}
	if holds(event, `"Bash"`, `"run_shell_command"`) && holds(bytes.ToLower(input), "stile", ".md", ".yaml", ".json", "acceptance") {
		return false
	}
	return !holds(event, `"Write"`, `"Edit"`, `"MultiEdit"`, `"apply_patch"`, `"write_file"`, `"replace"`,
		`"Agent"`, `"Task"`, `spawn_agent"`, `"invoke_agent"`)
}

func holds(text []byte, words ...string) bool {
	for _, word := range words {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}

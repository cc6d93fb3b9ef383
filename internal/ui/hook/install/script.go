package install

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// script edits git's commit-msg hook.
type script struct{}

const (
	shebang = "#!/bin/sh\n"
	// A git client with a short PATH must still be able to commit.
	scriptLine = `if command -v stile >/dev/null; then stile hook commit-msg "$1" || exit; fi` + "\n"
)

// add puts the call first, since the rest of a script may end in exec or exit.
func (script) add(text string) (string, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return shebang + scriptLine, nil
	case strings.Contains(text, "stile hook commit-msg"):
		return text, nil
	case !strings.HasPrefix(text, "#!"): // git runs such a file with sh
		return scriptLine + text, nil
	}
	first, rest, _ := strings.Cut(text, "\n")
	isShell := func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, path.Base(word))
	}
	if !slices.ContainsFunc(strings.Fields(first[len("#!"):]), isShell) {
		return "", fmt.Errorf("the hook is not a shell script (%s); have it run: stile hook commit-msg FILE", first)
	}
	return first + "\n" + scriptLine + rest, nil
}

func (script) remove(text string) (string, error) {
	if text == shebang+scriptLine {
		return "", nil
	}
	return strings.Replace(text, scriptLine, "", 1), nil
}

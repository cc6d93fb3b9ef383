package hook

import (
	"path/filepath"
	"strings"
)

// change is what a tool call does to one file. With neither content nor edits,
// the result is not known: the file is deleted, moved, or written by a command.
type change struct {
	path    string
	content *string // the whole new file
	edits   []replacement
}

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	// Claude Code and Gemini each have a key for this.
	All      bool `json:"replace_all"`
	Multiple bool `json:"allow_multiple"`
}

// changes lists the files that a tool call writes, by their real paths.
func (e *event) changes() []change {
	var all []change
	switch in := e.input; e.toolKind() {
	case writeTool:
		all = []change{{path: in.Path, content: in.Content}}
	case editTool:
		if len(in.Edits) == 0 {
			in.Edits = []replacement{in.replacement}
		}
		all = []change{{path: in.Path, edits: in.Edits}}
	case patchTool:
		all = parsePatch(in.Command)
	case shellTool:
		for _, path := range shellTargets(splitCommands(in.Command)) {
			all = append(all, change{path: within(in.Dir, path)})
		}
	}
	for i, ch := range all {
		all[i].path = realPath(within(e.Dir, ch.path))
	}
	return all
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// apply returns a file's text after the change, if that is certain. Programs
// differ in how they place an edit that does not match exactly once.
func (ch change) apply(text string) (string, bool) {
	if ch.content != nil {
		return *ch.content, true
	}
	for _, edit := range ch.edits {
		old := strings.ReplaceAll(edit.Old, "\r\n", "\n")
		if n := strings.Count(text, old); n == 0 || n > 1 && (old == "" || !edit.All && !edit.Multiple) {
			return "", false
		}
		text = strings.ReplaceAll(text, old, edit.New)
	}
	return text, len(ch.edits) > 0
}

// parsePatch reads the format of Codex's apply_patch.
func parsePatch(patch string) []change {
	var all []change
	_, patch, _ = strings.Cut(strings.ReplaceAll(patch, "\r\n", "\n"), "*** Begin Patch")
	var body []string
	var verb, path string
	finish := func() {
		switch verb {
		case "Add File":
			all = append(all, change{path: path, content: &hunk(body).New})
		case "Update File":
			all = append(all, change{path: path, edits: hunks(body)})
		case "Delete File", "Move to":
			all = append(all, change{path: path})
		}
		body = nil
	}
	for line := range strings.Lines(patch) {
		header, isHeader := strings.CutPrefix(line, "*** ")
		if !isHeader {
			body = append(body, line)
			continue
		}
		finish()
		verb, path, _ = strings.Cut(strings.TrimSpace(header), ": ")
	}
	finish()
	return all
}

func hunks(lines []string) []replacement {
	var all []replacement
	start := 0
	for i := 0; i <= len(lines); i++ {
		if i < len(lines) && !strings.HasPrefix(lines[i], "@@") {
			continue
		}
		if i > start {
			all = append(all, *hunk(lines[start:i]))
		}
		start = i + 1
	}
	return all
}

func hunk(lines []string) *replacement {
	var before, after strings.Builder
	for _, line := range lines {
		mark, text := line[0], line[1:]
		if mark == '\n' {
			text = line
		}
		if mark != '+' {
			before.WriteString(text)
		}
		if mark != '-' {
			after.WriteString(text)
		}
	}
	return &replacement{Old: before.String(), New: after.String()}
}

package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/ui/hook/triage"
)

func TestShellTargets(t *testing.T) {
	t.Parallel()
	for line, want := range map[string][]string{
		`a > "x y" 2>&1 | tee -a 'z' <in`:               {"x y", "z"},
		"cd sub && cp a b; cd ..; rm -f c":              {"sub/b", "c"},
		"cat <<-'END' >out\n\trm no\n\tEND\nmv a\\ b c": {"out", "a b", "c"},
		`sed s/a/b/ in; echo "> no \" > no" # > no`:     nil,
	} {
		if got := shellTargets(splitCommands(line)); !slices.Equal(got, want) {
			t.Errorf("%q writes %q, want %q", line, got, want)
		}
	}
}

// Triage may pass a call only if no rule could apply to it.
func FuzzTriage(f *testing.F) {
	for _, tool := range []string{"Bash", "run_shell_command", "Write", "write_file", "Edit", "MultiEdit", "replace", "apply_patch", "Agent", "Task", "invoke_agent", "xspawn_agent", "Read"} {
		f.Add(tool, "ls")
	}
	for _, line := range []string{"stile approve x G1", "rm -r runs/x/acceptance", "tee runs/x/decisions.jsonl", "> runs/x/STATE.YAML", "> runs/x/spec.md", `'"\`, "<<"} {
		f.Add("Bash", line)
	}
	dir := f.TempDir()
	if err := os.Mkdir(filepath.Join(dir, ".git"), 0o755); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, tool, line string) {
		e := &event{Name: "PreToolUse", Tool: tool, Dir: dir, RawInput: encode(map[string]string{"command": line})}
		if err := json.Unmarshal(e.RawInput, &e.input); err != nil {
			t.Fatal(err)
		}
		applies := e.toolKind() != otherTool
		if e.toolKind() == shellTool {
			applies = decisionIn(splitCommands(line)) != "" || slices.ContainsFunc(e.changes(), func(c change) bool { return placeOf(c.path).dir != "" })
		}
		// A name that is cut up by quotes is a trick, which the hook does not claim to see.
		if applies && !strings.ContainsAny(line, `'"\`) && triage.Unrelated(encode(e)) {
			t.Errorf("triage passes %s %q", tool, line)
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add("one\n\ntwo", "three")
	f.Add("*** End Patch", "@@")
	f.Fuzz(func(t *testing.T, before, after string) {
		parsePatch("*** Begin Patch\n" + before)
		if strings.Contains(before+after, "\r") {
			t.Skip()
		}
		marked := func(mark, text string) string { return mark + strings.ReplaceAll(text, "\n", "\n"+mark) + "\n" }
		changes := parsePatch("*** Begin Patch\n*** Add File: a\n" + marked("+", before) +
			"*** Update File: b\n@@ anchor\n" + marked("-", before) + marked("+", after) + "*** End Patch")
		added, _ := changes[0].apply("")
		if updated, known := changes[1].apply(added); added != before+"\n" || !known || updated != after+"\n" {
			t.Errorf("added %q, then updated to %q", added, updated)
		}
	})
}

package hook

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestShellTargets(t *testing.T) {
	t.Parallel()
	for line, want := range map[string][]string{
		`a > "x y" 2>&1 | tee -a 'z' <in`:                 {"x y", "z"},
		"cd sub && cp a b; cd ..; rm -f c":                {"sub/b", "c"},
		"cat <<-'END' >out\n\trm no\n\tEND\nmv a\\ b c":   {"out", "a b", "c"},
		`sed s/a/b/ in; echo "> no \" > no" # > no`:       nil,
		"if true; then X=1 env Y=2 rm a &>log; fi":        {"a", "log"},
		"echo \"$(rm a)\" $((1 > 2)); [[ b > c ]]":        {"a"},
		"{ echo a; } >\"$D\"/b\r\nrm c\r\necho 'unclosed": {"$D/b", "c"},
	} {
		if got := shellTargets(splitCommands(line)); !slices.Equal(got, want) {
			t.Errorf("%q writes %q, want %q", line, got, want)
		}
	}
}

func FuzzShell(f *testing.F) {
	for _, line := range []string{"rm -r a", `'"\`, "<<", "cat <<E >\"$x\"\n`rm $\"y\"`\nE"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if got := decisionIn(splitCommands("stile approve x G1\ntrue\n" + line)); got != "stile approve" && utf8.ValidString(line) {
			t.Errorf("what follows a decision hides it: %q", line)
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

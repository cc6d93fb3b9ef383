package yamldoc_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/text/yamldoc"
)

type step func(*yamldoc.Editor) error

func set(value any, path ...any) step {
	return func(e *yamldoc.Editor) error { return e.Set(path, value) }
}

func push(value any, path ...any) step {
	return func(e *yamldoc.Editor) error { return e.Append(path, value) }
}

func drop(path ...any) step {
	return func(e *yamldoc.Editor) error { return e.Delete(path) }
}

func tryEdit(text string, steps ...step) (string, error) {
	e, err := yamldoc.Edit([]byte(text))
	if err != nil {
		return "", err
	}
	for _, step := range steps {
		if err := step(e); err != nil {
			return "", err
		}
	}
	out, err := e.Bytes()
	return string(out), err
}

func edit(t *testing.T, text string, steps ...step) string {
	t.Helper()
	out, err := tryEdit(text, steps...)
	if err != nil {
		t.Fatalf("editing %q: %v", text, err)
	}
	return out
}

type pair struct {
	K int `yaml:"k"`
	L int `yaml:"l"`
}

var edits = []struct {
	name, text string
	steps      []step
	want       string
}{
	{"same value", "a:   'x'  # c\n", []step{set("x", "a")}, "a:   'x'  # c\n"},
	{"scalar", "# head\na:   1   # c\nb: 2\n", []step{set("x", "a")}, "# head\na:   x   # c\nb: 2\n"},
	{"after wide characters", "{é: ü, b: 1}", []step{set(2, "b")}, "{é: ü, b: 2}"},
	{"after U+2028", "a: \"x\u2028y\"\nb: 1\n", []step{set(2, "b")}, "a: \"x\u2028y\"\nb: 2\n"},
	{"folded plain", "a: one\n  two # c\nb: 1\n", []step{set(1, "a")}, "a: 1 # c\nb: 1\n"},
	{"quotes", `{a: 'it''s', b: "q\"\\", c: 1}`, []step{set(1, "a"), set(2, "b")}, "{a: 1, b: 2, c: 1}"},
	{"literal", "a: |\n  x\n  # text\n\n# c\nb: 1\n", []step{set("z", "a")}, "a: z\n\n# c\nb: 1\n"},
	{"literal's comment", "a: | # c\n  x\nb: 1\n", []step{set(1, "a")}, "a: 1 # c\nb: 1\n"},
	{"omitted", "a: # c\nb: {k, l: }\n", []step{set(1, "a"), set(2, "b", "k"), set(3, "b", "l")}, "a: 1 # c\nb: {k: 2, l: 3 }\n"},
	{"tagged", "a: !!str 1\nb: !!map\n  k: 1\n", []step{set(2, "a"), set(3, "b")}, "a: 2\nb: 3\n"},
	{"scalar to block", "a: null # c\nb: 1\n", []step{set(pair{1, 2}, "a")}, "a: # c\n  k: 1\n  l: 2\nb: 1\n"},
	{"block to scalar", "a: # c\n  # d\n  k: 1\nb: 1\n", []step{set(nil, "a")}, "a: null # c\n  # d\nb: 1\n"},
	{"flow stays flow", "a: {x: 1}\n", []step{set(pair{1, 2}, "a")}, "a: {k: 1, l: 2}\n"},
	{"item", "- 1\n-\n- 3\n", []step{set(pair{1, 2}, 0), set(2, 1)}, "- k: 1\n  l: 2\n- 2\n- 3\n"},

	{"new keys", "a:\n    k: 1 # c\n\n# d\nb: 1", []step{set(2, "a", "l"), set(3, "x", "z")}, "a:\n    k: 1 # c\n    l: 2\n\n# d\nb: 1\nx:\n  z: 3"},
	{"empty document", "# c", []step{set(1, "a")}, "# c\na: 1\n"},
	{"after kept blank lines", "a: |+\n  x\n\n", []step{set(1, "b")}, "a: |+\n  x\n\nb: 1\n"},
	{"after an unfinished literal", "# c\na: |\n  x", []step{set(1, "b")}, "# c\na: x\nb: 1"},
	{"new flow key", "a: { k: 1 }\nb:\n  {\n    k: 1 # c\n  }\n", []step{set(2, "a", "l"), set(2, "b", "l")}, "a: { k: 1, l: 2 }\nb:\n  {\n    k: 1, # c\n    l: 2\n  }\n"},
	{"bare pair", "[k: 1]", []step{set(2, 0, "l")}, "[{ k: 1, l: 2 }]"},

	{"append to block", "a:\n- x # c\nb: 1\n", []step{push("z", "a")}, "a:\n- x # c\n- z\nb: 1\n"},
	{"append like the sibling", "- {k: 0}\n", []step{push(pair{1, 2})}, "- {k: 0}\n- { k: 1, l: 2 }\n"},
	{"append to empty", "a: [] # c\nb: []\n", []step{push(pair{1, 2}, "a"), push(1, "b")}, "a: # c\n  - k: 1\n    l: 2\nb: [1]\n"},
	{"append by a comment", "a: [ # c\n  ]\n", []step{push(1, "a")}, "a: [1 # c\n  ]\n"},
	{"append to absent", "a: 1\n", []step{push(1, "b"), push(2, "b")}, "a: 1\nb:\n  - 1\n  - 2\n"},
	{"trailing comma", "[\n  1,\n]", []step{push(2)}, "[\n  1,\n  2,\n]"},
	{"append tall flow", "[\n {\n   k: 0\n  }\n]", []step{push(pair{1, 2})}, "[\n {\n   k: 0\n  },\n {\n   k: 1,\n   l: 2\n  }\n]"},

	{"delete key", "a: 1 # c\n# d\nb: 2\n", []step{drop("a"), drop("none", 3)}, "# d\nb: 2\n"},
	{"delete by a dash", "- k: 1\n  l: 2\n  m: 3\n", []step{drop(0, "k"), drop(0, "l")}, "- m: 3\n"},
	{"delete in turn", "- 1\n- 2\n- 3\n- 4\n", []step{drop(1), drop(1)}, "- 1\n- 4\n"},
	{"delete at an inner end", "a:\n  k: 1\n  l: 2\n", []step{drop("a", "l"), set(1, "b")}, "a:\n  k: 1\nb: 1\n"},
	{"delete all", "a: # c\n  - 1\nb: 1\n", []step{drop("a", 0)}, "a: [] # c\nb: 1\n"},
	{"delete in flow", "[1, 2, 3, 4]", []step{drop(3), drop(0)}, "[2, 3]"},
	{"delete flow line", "[\n  1, # c\n  2 # d\n]", []step{drop(1)}, "[\n  1 # c\n]"},
	{"delete and append", "[1, 2]", []step{drop(1), push(3)}, "[1, 3]"},

	{"through an alias", "a: &x {k: 1}\nb: *x\n", []step{set(2, "b", "k")}, "a: &x {k: 1}\nb: { k: 2 }\n"},
	{"under an anchor", "a: &x {k: 1}\nb: *x\n", []step{set(2, "a", "k")}, "a: &x {k: 2}\nb: { k: 1 }\n"},
	{"delete an anchor", "a: [&x 1]\nb: *x\n", []step{drop("a")}, "b: 1\n"},
}

func TestEdits(t *testing.T) {
	t.Parallel()
	for _, tt := range edits {
		if got, err := tryEdit(tt.text, tt.steps...); err != nil || got != tt.want {
			t.Errorf("%s:\n got %q, %v\nwant %q", tt.name, got, err, tt.want)
		}
	}
}

func TestEditsThatDoNotFit(t *testing.T) {
	t.Parallel()
	for want, step := range map[string]step{
		"set a.k: line 1: the value is not a mapping":  set(1, "a", "k"),
		"append to a: line 1: the value is not a list": push(1, "a"),
		"set b[1]: line 2: the list has no item 1":     set(1, "b", 1),
	} {
		if _, err := tryEdit("a: 1\nb: [0]\n", step); err == nil || err.Error() != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLayoutThatCannotBeEditedIsRefused(t *testing.T) {
	t.Parallel()
	if out, err := tryEdit("? a\n", set(1, "b")); err == nil || !strings.Contains(err.Error(), "cannot edit this layout safely") {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestManyEditsOnOneLongLine(t *testing.T) {
	t.Parallel()
	const items = 20_000
	steps := make([]step, items)
	for i := range steps {
		steps[i] = set("ü", i)
	}
	got := edit(t, "["+strings.Repeat("é, ", items)+"]", steps...)
	if got != "["+strings.Repeat("ü, ", items)+"]" {
		t.Errorf("got %.40q…", got)
	}
}

package yamldoc_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stile/stile/internal/text/yamldoc"
)

// author writes a document in a random mix of layouts.
type author struct {
	t        *rapid.T
	comments int
}

func (a *author) pick(options ...string) string { return rapid.SampledFrom(options).Draw(a.t, "text") }

func (a *author) upTo(n int) int { return rapid.IntRange(0, n).Draw(a.t, "number") }

func (a *author) comment() string {
	if a.upTo(2) > 0 {
		return ""
	}
	a.comments++
	return fmt.Sprintf("  # note %d.", a.comments)
}

func (a *author) flow(indent string, depth int) string {
	kind := a.upTo(2)
	if depth == 0 || kind == 0 {
		return a.pick("1", "null", "two words", "é", "'it''s'", `"a\"b # c"`, "folded\n"+indent+" text", "!!str 5")
	}
	tall := a.upTo(1) == 1
	text, count := "[{"[kind-1:kind], a.upTo(3)
	for i := range count {
		if tall {
			text += a.comment() + "\n" + indent + "  "
		} else {
			text += a.pick("", " ")
		}
		if kind == 2 {
			text += fmt.Sprintf("k%d: ", i)
		}
		text += a.flow(indent+"  ", depth-1)
		if i < count-1 || a.upTo(3) == 0 {
			text += ","
		}
	}
	if tall {
		text += a.comment() + "\n" + indent
	}
	return text + "]}"[kind-1:kind]
}

func (a *author) block(indent string, list bool, depth int) string {
	var text string
	for i := range 1 + a.upTo(2) {
		if comment := a.comment(); comment != "" {
			text += a.pick("", "\n") + comment[2:] + "\n"
		}
		if list {
			text += indent + "-"
		} else {
			text += fmt.Sprintf("%sk%d:", indent, i)
		}
		switch kind := a.upTo(5); {
		case kind == 0:
			text += a.comment() + "\n"
		case kind == 1:
			text += " " + a.pick("|", ">-", "|+") + "\n" + indent + "  one\n" + indent + "  # two\n"
		case kind == 2 && depth > 0 && list:
			text += " k: " + a.flow(indent+"    ", 1) + "\n" + a.block(indent+"  ", false, depth-1)
		case kind == 2 && depth > 0:
			text += a.comment() + "\n" + a.block(indent, true, depth-1)
		case kind == 3 && depth > 0:
			text += a.comment() + "\n" + a.block(indent+a.pick("  ", "    "), a.upTo(1) == 1, depth-1)
		default:
			text += a.pick(" ", "   ", "\n"+indent+"  ") + a.flow(indent+"  ", depth) + a.comment() + "\n"
		}
	}
	return text
}

// mutate makes one edit somewhere in the model, a document as plain Go values.
// It returns the new model, the same edit as a step, and whether the edit only
// adds or changes a scalar, and so must keep every comment.
func mutate(choose func(n int) int, model any, path ...any) (any, step, bool) {
	value := []any{7, "- a: [b]\n", nil, []any{}, []any{1, []any{2}}, map[string]any{"a": 1, "b": map[string]any{"c": 2}}}[choose(6)]
	var inner step
	var gentle bool
	switch m := model.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(m))
		switch i, action := choose(len(keys)+1), choose(5); {
		case i == len(keys):
			key := fmt.Sprint("new", i)
			_, taken := m[key]
			m[key] = value
			return m, set(fresh(value), append(path, key)...), !taken
		case action == 0:
			delete(m, keys[i])
			return m, drop(append(path, keys[i])...), false
		case action > 1 || len(path) == 0:
			m[keys[i]], inner, gentle = mutate(choose, m[keys[i]], append(path, keys[i])...)
			return m, inner, gentle
		}
	case []any:
		switch i, action := choose(len(m)+1), choose(5); {
		case i == len(m):
			return append(m, value), push(fresh(value), path...), true
		case action == 0:
			return slices.Delete(m, i, i+1), drop(append(path, i)...), false
		case action > 1:
			m[i], inner, gentle = mutate(choose, m[i], append(path, i)...)
			return m, inner, gentle
		}
	default:
		gentle = true
	}
	return value, set(fresh(value), path...), gentle
}

// fresh copies a value, which later edits of the model must not reach.
func fresh(value any) any {
	switch v := value.(type) {
	case map[string]any:
		c := map[string]any{}
		for key, item := range v {
			c[key] = fresh(item)
		}
		return c
	case []any:
		c := []any{}
		for _, item := range v {
			c = append(c, fresh(item))
		}
		return c
	}
	return value
}

func load(text string) (model any, err error) {
	root, err := yamldoc.Parse([]byte(text))
	if err == nil {
		err = root.Decode(&model)
	}
	return model, err
}

func TestEditsMatchAModel(t *testing.T) {
	t.Parallel()
	property := rapid.Custom(func(t *rapid.T) string {
		a := author{t: t}
		text := a.block("", false, 3)
		model, err := load(text)
		if err != nil {
			return fmt.Sprintf("the test wrote bad YAML: %v\n%s", err, text)
		}
		var steps []step
		keepsComments := true
		for range 1 + a.upTo(7) {
			var next step
			var gentle bool
			model, next, gentle = mutate(func(n int) int { return a.upTo(n - 1) }, model)
			steps, keepsComments = append(steps, next), keepsComments && gentle
		}
		out, err := tryEdit(text, steps...)
		if got, _ := load(out); err != nil || !reflect.DeepEqual(got, model) {
			return fmt.Sprintf("error %v; want %v\n--- before\n%s--- after\n%s", err, model, text, out)
		}
		if keepsComments && strings.Count(out, "# note") != a.comments {
			return fmt.Sprintf("a comment was lost\n--- before\n%s--- after\n%s", text, out)
		}
		return ""
	})
	for seed := range 1000 {
		if failure := property.Example(seed); failure != "" {
			t.Fatalf("seed %d: %s", seed, failure)
		}
	}
}

// FuzzEdit allows an error for an odd layout, but never a wrong text.
func FuzzEdit(f *testing.F) {
	for i, tt := range edits {
		f.Add(tt.text, []byte{byte(i), 0, 2, 5, 0, 3, 1, 1, 0})
	}
	f.Fuzz(func(t *testing.T, text string, choices []byte) {
		model, err := load(text)
		// The model merges "<<" keys, and NaN equals nothing.
		if err != nil || strings.Contains(text, "<<") || !reflect.DeepEqual(model, fresh(model)) {
			return
		}
		model = fresh(model)
		choose := func(n int) int {
			if len(choices) == 0 {
				return n - 1
			}
			choice := int(choices[0]) % n
			choices = choices[1:]
			return choice
		}
		model, first, _ := mutate(choose, model)
		model, second, _ := mutate(choose, model)
		out, err := tryEdit(text, first, second)
		if err != nil {
			return
		}
		if got, err := load(out); err != nil || !reflect.DeepEqual(got, model) {
			t.Fatalf("%q became %q, which reads %#v (%v), want %#v", text, out, got, err, model)
		}
	})
}

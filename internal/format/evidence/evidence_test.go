package evidence_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/stile/stile/internal/format/evidence"
)

func TestPointer(t *testing.T) {
	t.Parallel()
	for content, lines := range map[string]int{"": 0, "a": 1, "a\n": 1, "a\n\nb": 3} {
		if p, err := evidence.NewPointer("p", []byte(content)); err != nil || p.Lines != lines {
			t.Errorf("%q: got %v, %v", content, p, err)
		}
	}
	p, err := evidence.NewPointer("my logs/a.log", []byte("abc"))
	if want := "evidence: my logs/a.log sha256:ba7816bf8f01 lines:1"; err != nil || p.String() != want {
		t.Errorf("got %v, %v", p, err)
	}
	for _, path := range []string{"", " a", "a\nb", "a\x00", "a sha256:b", strings.Repeat("a", 4097)} {
		if _, err := evidence.NewPointer(path, nil); err == nil {
			t.Errorf("%.20q is accepted", path)
		}
	}
	for _, line := range []string{"evidence: p sha256:BA7816BF8F01 lines:1", "evidence: p sha256:ba78 lines:1", "evidence: p sha256:ba7816bf8f01 lines:-1", "p sha256:ba7816bf8f01 lines:1"} {
		if _, err := evidence.Parse(line); err == nil {
			t.Errorf("%q is accepted", line)
		}
	}
}

func FuzzPointer(f *testing.F) {
	f.Add("my logs/a lines:3.log", "a\nb")
	f.Fuzz(func(t *testing.T, path, content string) {
		made, err := evidence.NewPointer(path, []byte(content))
		if err != nil {
			return
		}
		if read, err := evidence.Parse(made.String()); err != nil || read != made {
			t.Fatalf("%v reads back as %v, %v", made, read, err)
		}
	})
}

func TestCaptureKeepsBothEnds(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(0, 120).Draw(t, "limit")
		c, whole := evidence.NewCapture(limit), ""
		for _, chunk := range rapid.SliceOf(rapid.StringOfN(rapid.RuneFrom([]rune("aé😀")), 0, 40, -1)).Draw(t, "chunks") {
			fmt.Fprint(c, chunk)
			whole += chunk
		}
		got := string(c.Bytes())
		head, rest, _ := strings.Cut(got, "\n[... ")
		count, tail, cut := strings.Cut(rest, " bytes left out ...]\n")
		switch {
		case len(got) > limit, !utf8.ValidString(got), got != evidence.Cap(whole, limit), len(whole) <= limit && got != whole,
			!strings.HasPrefix(whole, head), !strings.HasSuffix(whole, tail), cut && count != fmt.Sprint(len(whole)-len(head)-len(tail)):
			t.Fatalf("got %q", got)
		}
	})
}

func numbered(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "line %d\n", i+1)
	}
	return b.String()
}

func keep(t *testing.T, store evidence.Store, text string) evidence.Kept {
	t.Helper()
	store.Root, store.Dir = t.TempDir(), "the evidence"
	kept, err := store.Keep(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	if !store.Bounds.Fits(kept.Text) {
		t.Errorf("over the bounds:\n%s", kept.Text)
	}
	if kept.Pointer != nil {
		stored, err := os.ReadFile(filepath.Join(store.Root, kept.Pointer.Path))
		same, _ := kept.Pointer.Matches(strings.NewReader(text))
		if err != nil || string(stored) != text || !same || !strings.HasSuffix(kept.Text, kept.Pointer.String()+"\n") {
			t.Errorf("%v does not lead to the whole text: %v", kept.Pointer, err)
		}
	}
	return kept
}

func TestKeep(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		bounds evidence.Bounds
		text   string
		stored bool
	}{
		"at the bound":      {evidence.DefaultBounds, numbered(58), false},
		"one line over":     {evidence.DefaultBounds, numbered(59), true},
		"fewer lines":       {evidence.Bounds{Lines: 10, Tokens: 1500}, numbered(11), true},
		"fewer tokens":      {evidence.Bounds{Lines: 58, Tokens: 25}, numbered(11), true},
		"one enormous word": {evidence.DefaultBounds, "line 1\n" + strings.Repeat("x", 5<<20) + "\n" + numbered(11), true},
	} {
		kept := keep(t, evidence.Store{Bounds: tc.bounds}, tc.text)
		lastLine := tc.text[strings.LastIndex(tc.text, "line"):]
		if (kept.Pointer != nil) != tc.stored || !strings.HasPrefix(kept.Text, "line 1\n") || !strings.Contains(kept.Text, lastLine) {
			t.Errorf("%s: got:\n%s", name, kept.Text)
		}
	}
}

func sarif(results ...string) string {
	return `{"version":"2.1.0","runs":[{"tool":{"driver":{"rules":[{"id":"grave","defaultConfiguration":{"level":"error"}}]}},"results":[` + strings.Join(results, ",") + `]}]}`
}

func resultAt(members, uri string, line int) string {
	return fmt.Sprintf(`{%s,"message":{"text":"Is\nwrong."},"locations":[{"physicalLocation":{"artifactLocation":{"uri":%q},"region":{"startLine":%d,"startColumn":2}}}]}`, members, uri, line)
}

func TestDistil(t *testing.T) {
	t.Parallel()
	store := evidence.Store{Bounds: evidence.DefaultBounds, Source: func(string) ([]byte, bool) { return []byte(numbered(5)), true }}
	log := sarif(`{"level":"note"}`, `{"kind":"pass"}`, resultAt(`"ruleId":"mild"`, "a.go", 6),
		resultAt(`"ruleIndex":0`, "my%20a.go", 2), resultAt(`"ruleId":"mild","level":"error"`, "a/../../b.go", 1))
	kept := keep(t, store, log)
	want := `=== SARIF Diagnostic Distillation ===
Total Diagnostics: 4 (Errors: 2)
Categories: grave (1), mild (2), unknown (1)

Top Root-Cause Failures:
[1] grave: Is wrong.
    At: my a.go:2:2
         1 | line 1
    >    2 | line 2
         3 | line 3
         4 | line 4
[2] mild: Is wrong.
    At: a/../../b.go:1:2
    [source context unavailable]
[3] mild: Is wrong.
    At: a.go:6:2
    [source line out of range]

` + kept.Pointer.String() + "\n"
	if kept.Text != want {
		t.Errorf("got:\n%s", kept.Text)
	}
	if text := keep(t, store, sarif()).Text; !strings.Contains(text, "Categories: none\n\nNo diagnostic errors reported.") {
		t.Errorf("no results:\n%s", text)
	}
	for _, store.Bounds = range []evidence.Bounds{{Lines: 8, Tokens: 1500}, {Lines: 58, Tokens: 50}} {
		notice := fmt.Sprintf("[Truncated: output capped at <= %d lines / <= %d tokens]", store.Bounds.Lines, store.Bounds.Tokens)
		if text := keep(t, store, log).Text; !strings.Contains(text, notice) {
			t.Errorf("%v:\n%s", store.Bounds, text)
		}
	}
}

func FuzzKeep(f *testing.F) {
	f.Add(sarif(resultAt(`"ruleIndex":7`, "%zz", -1)))
	f.Add(numbered(70))
	f.Fuzz(func(t *testing.T, text string) {
		keep(t, evidence.Store{Bounds: evidence.Bounds{Lines: 9, Tokens: 90}, Source: func(string) ([]byte, bool) { return []byte(text), true }}, text)
	})
}

package report

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
)

const (
	specPath = "runs/my slug/spec.md"
	specText = "# Spécification\n\né ### R2: Accents\n\né ### R2: Accents\nIt is \x1b[2Jslow; it is wrong.\n"
)

func sample() (agc.Response, Options) {
	patch := agc.Remedy{Kind: agc.RemedyPatch, Edits: []agc.Edit{{Path: specPath, Find: "### R2: Accents", Replace: "### R2 — Accents"}}}
	delegate := agc.Remedy{Kind: agc.RemedyDelegate, Role: "analyst"}
	response := agc.Response{AGC: "0.1", Gate: agc.Gate{ID: "stile-check", Version: "1"}, Findings: []agc.Finding{
		{ID: "a", Class: "id-grammar", Location: specPath + ":5:3#R2", What: "requirement heading has a colon where the grammar has a dash", Severity: agc.Blocking, Remedy: patch},
		{ID: "b", Class: "readability-list", Location: specPath + ":6", What: "100% wrong,\n::error::twice", Why: "one claim in a sentence", Severity: agc.Advisory, Remedy: delegate},
		{ID: "c", Class: "id-grammar", Location: specPath + ":99:1", What: "bold id", Severity: agc.Blocking, Remedy: agc.Remedy{Kind: agc.RemedyRewrite, Applied: true}},
		{ID: "d", Class: "undeclared", Location: "a,b.go#AC1.1", What: "new case", Severity: agc.Blocking, Remedy: agc.Remedy{Kind: agc.RemedyDecide, Ask: "owner", Options: []string{"grow", "narrow"}}},
	}}
	return response, Options{
		Source: func(path string) []byte { return map[string][]byte{specPath: []byte(specText)}[path] },
	}
}

func printed(t *testing.T, format Format, response agc.Response, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, response, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	t.Parallel()
	response, opts := sample()
	for _, format := range []Format{Text, GitHub, SARIF} {
		want, err := os.ReadFile("testdata/findings." + string(format))
		if got := printed(t, format, response, opts); err != nil || got != string(want) {
			t.Errorf("%s (%v):\n%s", format, err, got)
		}
	}
	var back agc.Response
	if err := json.Unmarshal([]byte(printed(t, JSON, response, opts)), &back); err != nil || !reflect.DeepEqual(back, response) {
		t.Errorf("JSON came back as %+v (%v)", back, err)
	}
}

func TestCleanResponse(t *testing.T) {
	t.Parallel()
	if got := printed(t, Text, agc.Response{}, Options{}) + printed(t, GitHub, agc.Response{}, Options{}); got != "" {
		t.Errorf("printed %q", got)
	}
	// To SARIF, null results mean that the tool did not run.
	if got := printed(t, SARIF, agc.Response{}, Options{}); !strings.Contains(got, `"results": []`) {
		t.Error(got)
	}
}

func TestSARIFHasNoFixThatCannotBePlaced(t *testing.T) {
	t.Parallel()
	response, _ := sample()
	if got := printed(t, SARIF, response, Options{}); strings.Contains(got, "fixes") {
		t.Error(got)
	}
}

func TestColorOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	response, opts := sample()
	opts.Color = true
	if got := printed(t, Text, response, opts); !strings.Contains(got, "\x1b[31m[id-grammar]\x1b[0m") || strings.Contains(got, "\x1b[2J") {
		t.Errorf("%q", got)
	}
}

func TestExcerptOfALongLineShowsTheColumn(t *testing.T) {
	t.Parallel()
	file := source{text: []byte(strings.Repeat("é", 5000) + "HERE" + strings.Repeat("x", 5000)), starts: []int{0}}
	file.excerpt(1, 9000)
	got := file.excerpt(1, 5001)
	if !strings.Contains(got, "éHEREx") || utf8.RuneCountInString(got) != excerptWidth+2 {
		t.Error(got)
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestErrors(t *testing.T) {
	t.Parallel()
	response, opts := sample()
	for _, name := range Formats() {
		format, _ := ParseFormat(name)
		if err := Write(brokenPipe{}, format, response, opts); !errors.Is(err, os.ErrClosed) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := ParseFormat("xml"); fault.KindOf(err) != fault.Usage || !strings.Contains(err.Error(), "text, json, sarif, github") {
		t.Error(err)
	}
}

func TestSafe(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"plain\ttext\né 日本 👩\u200d💻 \ufffd": "plain\ttext\né 日本 👩\u200d💻 \ufffd",
		"\x1b]0;title\a":           `\x1b]0;title\x07`,
		"a\r\nb\rc\x00":            "a\nb" + `\x0dc\x00`,
		"\u009b\u202e\u2066\u2028": `\u009b\u202e\u2066\u2028`,
		"\x9b\xff\U000e0041":       `\x9b\xff\U000e0041`,
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
	if got := Line(" a  b\r\n\n\tc\x1b\n"); got != `a  b c\x1b` {
		t.Errorf("Line = %q", got)
	}
}

func FuzzSafe(f *testing.F) {
	f.Add("a\x1b[0m\r\r\n\xe2\x80\u202e")
	f.Fuzz(func(t *testing.T, text string) {
		safe := Safe(text)
		if !utf8.ValidString(safe) || strings.ContainsAny(safe, "\x1b\r\a\u009b\u202e") || Safe(safe) != safe || strings.Contains(Line(text), "\n") {
			t.Errorf("Safe(%q) = %q", text, safe)
		}
	})
}

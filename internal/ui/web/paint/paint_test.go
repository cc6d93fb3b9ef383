package paint

import (
	"html"
	"html/template"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/run/view"
)

// patient never runs out of time, however busy the machine is.
var patient = Painter{time.Now().Add(time.Hour)}

func hunk(lines ...string) []view.DiffLine {
	list := []view.DiffLine{{Kind: view.HunkLine, Text: "@@"}}
	for _, line := range lines {
		list = append(list, map[byte]view.DiffLine{
			' ': {Kind: view.KeptLine, Old: 1, New: 1, Text: line[1:]},
			'-': {Kind: view.DeletedLine, Old: 1, Text: line[1:]},
			'+': {Kind: view.AddedLine, New: 1, Text: line[1:]},
		}[line[0]])
	}
	return list
}

func TestDiff(t *testing.T) {
	for _, c := range []struct {
		name, path string
		lines      []string
		want       []template.HTML
	}{
		{"colours and words", "a.go", []string{"-return total / 10", "+return total / size"},
			[]template.HTML{`<i class="k">return</i> total / <mark><i class="n">10</i></mark>`, `<i class="k">return</i> total / <mark>size</mark>`}},
		{"a comment over two lines", "a.go", []string{" /* if", "+for */"},
			[]template.HTML{`<i class="c">/* if</i>`, `<i class="c">for */</i>`}},
		{"a line put in before the rewritten one", "NOTES", []string{"-the quick brown fox jumps high", "+something else", "+the slow red fox jumps high"},
			[]template.HTML{"the <mark>quick brown</mark> fox jumps high", "something else", "the <mark>slow red</mark> fox jumps high"}},
		{"lines that are not alike", "NOTES", []string{"-one <b>", "+another thing"}, []template.HTML{"one &lt;b&gt;", "another thing"}},
		{"only the indent", "NOTES", []string{"-\tx", "+    x"}, []template.HTML{"<mark>\t</mark>x", "<mark>    </mark>x"}},
	} {
		if got := patient.Diff(c.path, hunk(c.lines...))[1:]; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOutOfTimeLeavesTheTextPlain(t *testing.T) {
	const text = "var late = 1\n"
	if got := (Painter{}).Source("a.go", text); !slices.Equal(got, []template.HTML{"var late = 1"}) {
		t.Errorf("got %q", got)
	}
	if got := patient.Source("a.go", text); !strings.Contains(string(got[0]), `<i class="k">var</i>`) {
		t.Errorf("the next page got %q", got)
	}
}

func TestTextSurvives(t *testing.T) {
	random, tags := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`</?mark>|<i class="[a-z]">|</i>`)
	pieces := []string{"if", " ", "\t", `"`, "'", "`", "/*", "*/", "#", "<script>", "</i>", "&amp;", "é", "日本", "\r", "\xff", "1.5", "(", `\`}
	for range 200 {
		var lines []string
		for range 6 {
			line := string(" -+"[random.IntN(3)])
			for range random.IntN(7) {
				line += pieces[random.IntN(len(pieces))]
			}
			lines = append(lines, line)
		}
		path := []string{"a.go", "a.py", "a.html", "a.sh"}[random.IntN(4)]
		for i, painted := range patient.Diff(path, hunk(lines...))[1:] {
			if bare := tags.ReplaceAllString(string(painted), ""); strings.ContainsAny(bare, `<>"`) || html.UnescapeString(bare) != lines[i][1:] {
				t.Fatalf("%s: %q became %q", path, lines[i][1:], painted)
			}
		}
	}
}

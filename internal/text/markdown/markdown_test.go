package markdown

import (
	"fmt"
	"strings"
	"testing"
)

// outline lists each leaf as kind:text, and each run as kind=text.
func outline(d *Document) string {
	var parts []string
	for b := range Walk(d.Blocks) {
		if len(b.Children) == 0 {
			parts = append(parts, fmt.Sprintf("%d:%s", b.Kind, d.Text(b.Span)))
		}
	}
	return strings.Join(parts, "¦")
}

func TestBlocks(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"# Title #\ntext  \n":                 "1:# Title¦0:text",
		"```\nonly code\n```":                 "5:```\nonly code",
		"- a\n- b\n\nc":                       "0:a¦0:b¦0:c",
		"Title\n=====\n":                      "1:Title",
		"---\nkey: 1\n# note\n---\n## A":      "1:## A",
		"---\nprose\n\n---\n":                 "10:¦0:prose¦10:",
		"##\u00a0A":                           "1:## A",
		"```\n## A\n```\n<!--\n## B\n-->\n":   "5:```\n## A¦6:<!--\n## B\n-->",
		"lead\n| a | b |\n|---|---|\n| c |\n": "0:lead¦9: a¦9: b¦9: c¦9:",
	} {
		if got := outline(Parse([]byte(source))); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestInlines(t *testing.T) {
	t.Parallel()
	d := Parse([]byte("> **a** `b;\n> c` [d](e) <http://f> <!-- g -->\n> h &amp; \\* i"))
	lines := d.Blocks[0].Children[0].Lines
	var got []string
	for _, run := range d.Inlines(lines) {
		if s := strings.TrimSpace(d.Text(run.Span)); s != "" || run.Kind == Newline {
			got = append(got, fmt.Sprintf("%d=%s", run.Kind, s))
		}
	}
	if want := "0=a¦1=b;\n> c¦0=d¦3=e¦2=http://f¦4=<!-- g -->¦5=¦0=h &amp; \\* i"; strings.Join(got, "¦") != want {
		t.Errorf("got %q, want %q", strings.Join(got, "¦"), want)
	}
	if got := d.Plain(lines[2:]); got != "h & * i" {
		t.Errorf("Plain = %q", got)
	}
}

func TestPositionsSurviveNoBreakSpaces(t *testing.T) {
	t.Parallel()
	input := "é\u00a0a\né\u00a0b\u00a0c"
	d := Parse([]byte(input))
	at := strings.Index(d.Source, "b c")
	if line, col := d.Position(at); line != 2 || col != 3 {
		t.Errorf("Position = %d:%d, want 2:3", line, col)
	}
	if s := d.Input(Span{at, at + 3}); input[s.Start:s.End] != "b\u00a0c" {
		t.Errorf("Input = %q", input[s.Start:s.End])
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	table := func(n int) string { return strings.Repeat("|a", n) + "|\n" + strings.Repeat("|-", n) + "|\n" }
	for _, c := range []struct{ source, want string }{
		{strings.Repeat("> ", MaxNesting) + "a", ""},
		{"\n" + strings.Repeat("> ", MaxNesting+1) + "a", "line 2: lists and quotations nest deeper than the limit of 100"},
		{strings.Repeat("- ", 100_000) + "a", "line 1: lists and quotations nest deeper than the limit of 100"},
		{table(MaxColumns), ""},
		{table(MaxColumns) + strings.Repeat("a\n", 100), "line 2: a table's rows lack more cells than the limit of 1000"},
		{table(MaxColumns + 1), "line 2: a table has more columns than the limit of 100"},
	} {
		got := ""
		if err := Parse([]byte(c.source)).Err; err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%.20q: error %q, want %q", c.source, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"# a\n\n- b\n\t`c\n  d`", "a|b\n-|-\n|", "> [a](b)\n\n[c]: d\ne", "---\na: b\n---\n-\t\tx", "\u00a0<a\nb>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		d := Parse([]byte(source))
		inside := func(s Span) {
			if s.Start < 0 || s.Start > s.End || s.End > len(d.Source) || d.Input(s).End > len(source) {
				t.Fatalf("span %v is outside %q", s, d.Source)
			}
		}
		for b := range Walk(d.Blocks) {
			inside(b.Span)
			if b.Kind == Paragraph || b.Kind == Heading || b.Kind == Cell {
				for _, run := range d.Inlines(b.Lines) {
					inside(run.Span)
				}
			}
		}
	})
}

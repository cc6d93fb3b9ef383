// Package paint renders lines of code as HTML, with syntax colours and, in a
// diff, marks on the words that changed. The text of a line is never altered.
package paint

import (
	"html/template"
	"iter"
	"strings"
	"time"

	"github.com/stile/stile/internal/run/view"
)

// Painter paints the code of one page. Agents write that code, and a lexer can
// take very long over it, so what is left after a few seconds gets no colours.
type Painter struct{ deadline time.Time }

// New returns a painter whose time starts now.
func New() Painter { return Painter{time.Now().Add(5 * time.Second)} }

// Source returns each line of a file.
func (p Painter) Source(path, text string) []template.HTML {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	painted := make([]template.HTML, len(lines))
	for i, classes := range p.classify(lexerFor(path), lines) {
		painted[i] = render(lines[i], classes, nil)
	}
	return painted
}

// Diff returns each line of a file's patch.
func (p Painter) Diff(path string, lines []view.DiffLine) []template.HTML {
	if len(lines) == 0 {
		return nil
	}
	lexer, classes := lexerFor(path), make([][]class, len(lines))
	// Each side of a hunk is lexed as one text, as a string or a comment can span lines.
	for _, side := range sides(lines) {
		texts := make([]string, len(side))
		for i, at := range side {
			texts[i] = lines[at].Text
		}
		for i, found := range p.classify(lexer, texts) {
			classes[side[i]] = found
		}
	}
	painted, changed := make([]template.HTML, len(lines)), changedWords(lines)
	for i, line := range lines {
		painted[i] = render(line.Text, classes[i], changed[i])
	}
	return painted
}

// sides returns the indexes of each hunk's old lines, and of its new ones.
func sides(lines []view.DiffLine) [][]int {
	var all [][]int
	var before, after []int
	for i, line := range lines {
		if line.Old > 0 {
			before = append(before, i)
		}
		if line.New > 0 {
			after = append(after, i)
		}
		if line.Kind == view.HunkLine || i == len(lines)-1 {
			all, before, after = append(all, before, after), nil, nil
		}
	}
	return all
}

// render writes a line. Classes and changed are nil, or have an entry for each byte.
func render(text string, classes []class, changed []bool) template.HTML {
	var out strings.Builder
	for from, to := range runs(changed, 0, len(text)) {
		marked := changed != nil && changed[from]
		if marked {
			out.WriteString("<mark>")
		}
		for from, to := range runs(classes, from, to) {
			escaped := template.HTMLEscapeString(text[from:to])
			if classes != nil && classes[from] != plain {
				escaped = `<i class="` + string(classes[from]) + `">` + escaped + "</i>"
			}
			out.WriteString(escaped)
		}
		if marked {
			out.WriteString("</mark>")
		}
	}
	return template.HTML(out.String())
}

// runs splits the range from start to end wherever the value changes. Nil values make one run.
func runs[T comparable](values []T, start, end int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for at := start + 1; at <= end; at++ {
			if at < end && (values == nil || values[at] == values[start]) {
				continue
			}
			if !yield(start, at) {
				return
			}
			start = at
		}
	}
}

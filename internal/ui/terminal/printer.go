// Package terminal lays out runs for a terminal, and asks people questions there.
// Whatever came from a file, an agent or a name is made harmless before it is printed.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/width"

	"github.com/stile/stile/internal/format/report"
)

// Printer writes to one stream.
type Printer struct {
	W     io.Writer
	Color bool
	Width int // in columns; zero is 100
}

// style is an SGR parameter.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// cell is a text on one line, and how it looks.
type cell struct {
	text  string
	style style
}

func (p Printer) paint(s style, text string) string {
	if text = report.Safe(text); !p.Color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (p Printer) width() int {
	if p.Width <= 0 {
		return 100
	}
	return max(p.Width, 40)
}

// line prints cells one after the other.
func (p Printer) line(cells ...cell) {
	var b strings.Builder
	for _, c := range cells {
		b.WriteString(p.paint(c.style, strings.ReplaceAll(c.text, "\n", " ")))
	}
	fmt.Fprintln(p.W, b.String())
}

// Say prints a line of Stile's own, whose arguments may be anyone's.
func (p Printer) Say(format string, args ...any) { p.line(cell{text: fmt.Sprintf(format, args...)}) }

// Hint prints a label and a command to type.
func (p Printer) Hint(label, command string) { p.line(cell{label + " ", dim}, cell{command, cyan}) }

func (p Printer) heading(text string) {
	fmt.Fprintln(p.W)
	p.line(cell{text, bold})
}

// table prints rows with their columns aligned. The last cell of a row is not padded.
func (p Printer) table(indent string, rows [][]cell) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i].text = report.Line(row[i].text)
			if i >= len(widths) {
				widths = append(widths, 0)
			}
			if i < len(row)-1 {
				widths[i] = max(widths[i], columns(row[i].text))
			}
		}
	}
	for _, row := range rows {
		for len(row) > 0 && row[len(row)-1].text == "" {
			row = row[:len(row)-1]
		}
		cells := []cell{{text: indent}}
		for i, c := range row {
			if cells = append(cells, c); i < len(row)-1 {
				cells = append(cells, cell{text: strings.Repeat(" ", widths[i]-columns(c.text)+2)})
			}
		}
		p.line(cells...)
	}
}

// columns returns how wide a text is on a terminal.
func columns(text string) (n int) {
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

func runeColumns(r rune) int {
	if r < 0x1100 {
		return 1
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// clip cuts a text to one line of at most n columns.
func clip(text string, n int) string {
	text = report.Line(text)
	if columns(text) <= n {
		return text
	}
	used := 0
	for i, r := range text {
		if used += runeColumns(r); used >= n {
			return text[:i] + "…"
		}
	}
	return text
}

// wrap breaks a line at spaces, with its continuations indented like it.
func wrap(line string, n int) []string {
	if columns(line) <= n {
		return []string{line}
	}
	text := strings.TrimLeft(line, " \t")
	lines := []string{line[:len(line)-len(text)]}
	indent := lines[0]
	if strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ") {
		indent += "  "
	}
	used, fresh := columns(lines[0]), true
	for word := range strings.FieldsSeq(text) {
		if !fresh && used+1+columns(word) > n {
			lines, used = append(lines, indent), columns(indent)
		} else if !fresh {
			word = " " + word
		}
		lines[len(lines)-1] += word
		used, fresh = used+columns(word), false
	}
	return lines
}

// Money writes an amount, marked if any of it is an estimate.
func Money(usd float64, estimated bool) string {
	if estimated {
		return fmt.Sprintf("~$%.2f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Patch prints a patch, in colour if that is on.
func (p Printer) Patch(patch string) {
	for line := range strings.Lines(patch) {
		s := plain
		switch {
		case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
			s = bold
		case strings.HasPrefix(line, "@@"):
			s = cyan
		case strings.HasPrefix(line, "+"):
			s = green
		case strings.HasPrefix(line, "-"):
			s = red
		}
		p.line(cell{strings.TrimRight(line, "\r\n"), s})
	}
}

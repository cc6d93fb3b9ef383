// Package terminal lays out runs for a terminal, and asks people questions there.
// Whatever came from a file, an agent or a name is made harmless before it is printed.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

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
func (p Printer) table(indent string, rows [][]cell) { p.layOut(indent, rows, false) }

// list is [Printer.table] with the last cell of each row wrapped, for prose.
func (p Printer) list(indent string, rows [][]cell) { p.layOut(indent, rows, true) }

func (p Printer) layOut(indent string, rows [][]cell, wrapped bool) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if i >= len(widths) {
				widths = append(widths, 0)
			}
			if i < len(row)-1 || !wrapped {
				row[i].text = report.Line(row[i].text)
			}
			if i < len(row)-1 {
				widths[i] = max(widths[i], ansi.StringWidth(row[i].text))
			}
		}
	}
	for _, row := range rows {
		for len(row) > 0 && row[len(row)-1].text == "" {
			row = row[:len(row)-1]
		}
		cells, used := []cell{{text: indent}}, len(indent)
		for i, c := range row {
			switch {
			case i < len(row)-1:
				cells = append(cells, c, cell{text: strings.Repeat(" ", widths[i]-ansi.StringWidth(c.text)+2)})
				used += widths[i] + 2
			case wrapped:
				lines := p.wrapped(c.text, used)
				for _, line := range lines[:len(lines)-1] {
					p.line(append(cells, cell{line, c.style})...)
					cells = []cell{{text: strings.Repeat(" ", used)}}
				}
				cells = append(cells, cell{lines[len(lines)-1], c.style})
			default:
				cells = append(cells, c)
			}
		}
		p.line(cells...)
	}
}

// clip cuts a text to one line of at most n columns.
func clip(text string, n int) string { return ansi.Truncate(report.Line(text), n, "…") }

// Diff prints a run's changes, or says that it has none.
func (p Printer) Diff(slug, patch string) {
	if patch == "" {
		p.Say("%s has changed no code yet.", slug)
	}
	p.Patch(patch)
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

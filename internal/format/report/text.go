package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/stile/stile/agc"
)

// excerptWidth is how much of a source line is shown, in characters.
const excerptWidth = 110

// Terminal styles.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

func writeText(w io.Writer, findings []agc.Finding, opts Options) {
	paint := func(style, text string) string {
		if !opts.Color {
			return text
		}
		return "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	files := sources{read: opts.Source}
	for _, f := range findings {
		at := agc.ParseLocation(f.Location)
		prefix, style := "", red
		switch levelOf(f) {
		case levelAdvisory:
			prefix, style = "advisory: ", yellow
		case levelRepaired:
			prefix, style = "fixed: ", green
		}
		fmt.Fprintf(w, "%s: %s%s %s\n", paint(bold, Line(place(f.Location, at))), prefix, Line(f.What), paint(style, "["+Line(f.Class)+"]"))

		number := strconv.Itoa(at.Line)
		width := max(5, len(number)+1)
		if at.Line > 0 {
			if text := files.get(at.Path).excerpt(at.Line, at.Col); text != "" {
				fmt.Fprintf(w, "%s %s\n", paint(faint, fmt.Sprintf("%*s |", width, number)), text)
			}
		}
		lines := advice(f)
		for i, line := range lines {
			line = Line(line)
			if i == len(lines)-1 && f.Remedy.Kind == agc.RemedyPatch && !f.Remedy.Applied {
				line += paint(faint, "        (stile check --fix applies it)")
			}
			fmt.Fprintf(w, "%s %s\n", paint(faint, strings.Repeat(" ", width)+" |"), line)
		}
	}
}

// place is a location as editors follow it. The anchor is shown only where
// there is no line to go to.
func place(location string, at agc.Location) string {
	switch {
	case at.Line == 0:
		return location
	case at.Col == 0:
		return fmt.Sprintf("%s:%d", at.Path, at.Line)
	}
	return fmt.Sprintf("%s:%d:%d", at.Path, at.Line, at.Col)
}

// excerpt is the part of a line around a column, safe to print.
func (s *source) excerpt(number, col int) string {
	line := s.line(number)
	if len(line) <= excerptWidth {
		return strings.TrimRight(Safe(string(line)), " \t")
	}
	var before, after string
	if utf8.RuneCount(line[:min(len(line), 4*excerptWidth+4)]) > excerptWidth && col > excerptWidth/2 {
		line, before = line[s.seek(number, col-1-excerptWidth/4):], "…"
	}
	if end := runeOffset(line, excerptWidth); end < len(line) {
		line, after = line[:end], "…"
	}
	return before + strings.TrimRight(Safe(string(line)), " \t") + after
}

// runeOffset is the offset of character n, or the length of a shorter text.
func runeOffset(text []byte, n int) int {
	offset := 0
	for ; n > 0 && offset < len(text); n-- {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}
	return offset
}

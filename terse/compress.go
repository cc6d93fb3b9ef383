package terse

import (
	"strconv"
	"strings"
)

// Compress makes the cleanups that cannot change meaning. It removes terminal
// escape codes, turns CRLF into LF and leaves one blank line of each run. In
// paragraphs it shrinks runs of spaces and folds N equal lines into
// "line (xN)". It drops and replaces no word, and keeps code, hard breaks and
// repeated list items. The result always passes [Floor]. Compress returns an
// error only for text beyond the limits.
func Compress(text string) (string, error) {
	text = normalize(text)
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	// Spacing can decide what is markup, as between a link's brackets. Where
	// tidying would tip that balance, the text stays as it is.
	tidied := d.tidy(text)
	if tidied == text {
		return text, nil
	}
	if lost, err := Floor(text, tidied); err == nil && len(lost) == 0 {
		return tidied, nil
	}
	return text, nil
}

// tidy rewrites input, the text that d was parsed from.
func (d *document) tidy(input string) string {
	visible := []byte(d.src)
	follows := make([]bool, len(d.lines)+1) // the line goes on with the paragraph of the one above
	for _, p := range d.passages {
		if p.class != prose {
			continue
		}
		for _, run := range d.inlines(p) {
			hide(visible, run.Span)
		}
		for _, s := range p.lines[1:] {
			follows[d.lineAt(s.Start)] = true
		}
	}
	original := func(s span) string {
		s = d.md.Input(s)
		return input[s.Start:s.End]
	}
	var out []string
	for i := 0; i < len(d.lines); i++ {
		l := d.lines[i]
		text := original(l.span)
		switch {
		case l.off:
		case l.class == spacer && strings.Trim(text, " \t") == "":
			if len(out) > 0 && out[len(out)-1] == "" {
				continue
			}
			text = ""
		case l.class == prose:
			repeats := 1
			for follows[i+1] && original(d.lines[i+1].span) == text && (repeats > 1 || foldable(text)) {
				i, repeats = i+1, repeats+1
			}
			text = d.squeeze(l, visible, original)
			if repeats > 1 {
				text += " (x" + strconv.Itoa(repeats) + ")"
			} else if i+1 < len(d.lines) && d.lines[i+1].class != spacer && strings.HasSuffix(original(l.span), "  ") && visible[l.End-1] != hidden {
				text += "  " // a hard break
			}
		}
		out = append(out, text)
	}
	if strings.HasSuffix(input, "\n") {
		out = append(out, "")
	}
	return strings.Join(out, "\n")
}

// foldable reports whether repeats of a line say nothing but their number. A
// directive is counted by the floor, a hard break makes each line a line of its
// own, and an odd backtick pairs with one on the next line.
func foldable(text string) bool {
	counts := map[Rule]int{}
	countDirectives(counts, text)
	return len(counts) == 0 && !strings.HasSuffix(text, "  ") && !strings.HasSuffix(text, `\`) && strings.Count(text, "`")%2 == 0
}

// squeeze returns a line with one space for each run of blanks, and none at its end.
func (d *document) squeeze(l line, visible []byte, original func(span) string) string {
	var b strings.Builder
	from := l.Start
	for at := l.content; at < l.End; at++ {
		end := at
		for end < l.End && isBlank(visible[end]) && len(original(span{Start: end, End: end + 1})) == 1 {
			end++
		}
		// Without its space, a backslash at the end would become a hard break.
		if end-at > 1 || end > at && end == l.End {
			b.WriteString(original(span{Start: from, End: at}))
			if end < l.End || at > 0 && visible[at-1] == '\\' {
				b.WriteByte(' ')
			}
			from = end
		}
		at = end
	}
	b.WriteString(original(span{Start: from, End: l.End}))
	return b.String()
}

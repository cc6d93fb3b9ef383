package terse

import (
	"fmt"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// Floor reports what a rewrite has lost. Each finding names a code span,
// command, id, link, marker, number or identifier of before that after lacks,
// at its first place in before, or a count of directives, negations or numbered
// rules that fell. It returns an error only for text beyond the limits.
func Floor(before, after string) ([]Finding, error) {
	was, err := takeInventory(before)
	if err != nil {
		return nil, fmt.Errorf("before: %w", err)
	}
	now, err := takeInventory(after)
	if err != nil {
		return nil, fmt.Errorf("after: %w", err)
	}
	var hits []hit
	for f, offset := range was.owed {
		if !now.held[f] {
			hits = append(hits, hit{offset, f.rule, f.text})
		}
	}
	for rule, count := range was.counts {
		if now.counts[rule] < count {
			hits = append(hits, hit{whole, rule, fmt.Sprintf("%d -> %d", count, now.counts[rule])})
		}
	}
	return was.findings(hits), nil
}

// fact is something that a rewrite must keep.
type fact struct {
	rule Rule
	text string
}

// inventory lists the facts of a text. A fact may move, as a command does from
// a fence to a span, so a text holds more than it would be owed by a rewrite.
type inventory struct {
	*document
	owed   map[fact]int // the offset of its first occurrence
	held   map[fact]bool
	counts map[Rule]int
}

func (v *inventory) hold(rule Rule, text string) { v.held[fact{rule, text}] = true }

func (v *inventory) owe(rule Rule, text string, offset int) {
	v.hold(rule, text)
	if first, ok := v.owed[fact{rule, text}]; !ok || offset < first {
		v.owed[fact{rule, text}] = offset
	}
}

// normalize removes the differences that no rule cares about.
func normalize(text string) string { return plainLineEnds(stripANSI(text)) }

func takeInventory(text string) (*inventory, error) {
	d, err := parse(normalize(text))
	if err != nil {
		return nil, err
	}
	v := &inventory{d, map[fact]int{}, map[fact]bool{}, map[Rule]int{}}
	// words ends up with the running text alone, and uncommented with all but comments.
	words, uncommented := []byte(d.src), []byte(d.src)
	for _, p := range d.passages {
		v.addInlines(p, words, uncommented)
	}
	for _, block := range d.code {
		v.addCode(block, uncommented)
	}
	for b := range markdown.Walk(d.md.Blocks) {
		if b.Ordered {
			v.counts[NumberedRuleDropped] += len(b.Children)
		}
	}
	for at, id := range ids(d.src) {
		v.owe(IDLost, id, at)
		hide(words, span{Start: at, End: at + len(id)})
	}
	for _, l := range d.lines {
		v.addLine(l, words, uncommented)
	}
	for _, url := range urls(d.src) {
		v.hold(LinkLost, url)
	}
	v.holdNumbers(string(uncommented))
	return v, nil
}

func (v *inventory) addInlines(p passage, words, uncommented []byte) {
	for _, run := range v.inlines(p) {
		text := v.text(run.Span)
		switch {
		case run.Kind == markdown.Code:
			v.addSpan(unwrap(text), run.Start)
		case run.Kind == markdown.Target || run.Kind == markdown.URL:
			v.owe(LinkLost, text, run.Start)
		case strings.HasPrefix(text, "<!--"):
			v.addMarkers(text, run.Start)
			hide(uncommented, run.Span)
		default:
			continue // a tag's attributes may hold links and numbers
		}
		hide(words, run.Span)
	}
}

// unwrap turns each line break of a code span into the one space that it reads as.
func unwrap(text string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		lines[i-1], lines[i] = strings.TrimRight(lines[i-1], " \t"), strings.TrimLeft(lines[i], "> \t")
	}
	return strings.Join(lines, " ")
}

func (v *inventory) addSpan(text string, offset int) {
	content := strings.TrimSpace(strings.Trim(text, "`"))
	if content == "" {
		return
	}
	v.owe(CodeSpanLost, text, offset)
	v.hold(CommandLost, content)
	for _, name := range identifiers(content) {
		v.hold(CodeTokenLost, name)
	}
}

// addMarkers takes the comments that open and close on one line.
func (v *inventory) addMarkers(text string, offset int) {
	for !strings.Contains(text, "\n") {
		start := strings.Index(text, "<!--")
		if start < 0 {
			return
		}
		n := strings.Index(text[start:], "-->")
		if n < 0 {
			return
		}
		end := start + n + len("-->")
		v.owe(MarkerLost, text[start:end], offset+start)
		text, offset = text[end:], offset+end
	}
}

func (v *inventory) addLine(l line, words, uncommented []byte) {
	if l.class == code {
		return
	}
	countDirectives(v.counts, v.text(l.span))
	switch l.class {
	case spacer:
	case comment:
		v.addMarkers(v.text(l.span), l.Start)
		hide(uncommented, l.span)
	case definition:
		label, rest, _ := strings.Cut(v.content(l), "]:")
		if fields := strings.Fields(rest); len(fields) > 0 && !strings.HasPrefix(label, "[^") {
			v.owe(LinkLost, strings.Trim(fields[0], "<>"), l.content)
		}
	default:
		for at, url := range urls(string(words[l.content:l.End])) {
			v.owe(LinkLost, url, l.content+at)
			hide(words, span{Start: l.content + at, End: l.content + at + len(url)})
		}
		v.oweNumbers(withoutLabels(words[l.content:l.End], l.class), l.content)
	}
}

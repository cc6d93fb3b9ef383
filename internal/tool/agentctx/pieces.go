package agentctx

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// piece is the smallest part of a context file that can be moved by itself: a
// block, or one item of a bulleted list.
type piece struct {
	text string // whole lines, with the blank ones that follow
	// key is equal for pieces that say the same in the same place. "- make clean"
	// means one thing under "Always" and another under "Never".
	key string
	// context holds the indexes of its headings, and of the line that leads into it.
	context []int
}

// knowledge is a set of pieces, by key.
type knowledge map[string]bool

// learn adds the pieces of a text.
func (k knowledge) learn(text string) error {
	pieces, err := split(text)
	for _, p := range pieces {
		k[p.key] = true
	}
	return err
}

// news returns the pieces of a text that are not known, word for word and each
// under its headings. The register block is left out.
func (k knowledge) news(text string) (string, error) {
	pieces, err := split(text)
	wanted := make([]bool, len(pieces))
	for i, p := range pieces {
		if !k[p.key] && p.key != "" {
			wanted[i] = true
			for _, above := range p.context {
				wanted[above] = true
			}
		}
	}
	var b strings.Builder
	for i, p := range pieces {
		if !wanted[i] {
			continue
		}
		if i > 0 && !wanted[i-1] && b.Len() > 0 && !strings.HasSuffix(b.String(), "\n\n") {
			b.WriteByte('\n')
		}
		b.WriteString(p.text)
	}
	return strings.Trim(b.String(), "\n"), err
}

func split(text string) ([]piece, error) {
	text, err := withoutBlock(text)
	if err != nil {
		return nil, err
	}
	doc := markdown.Parse(text)
	var blocks []*markdown.Block
	for _, b := range doc.Blocks {
		if b.Kind == markdown.List && !b.Ordered {
			blocks = append(blocks, b.Children...)
		} else {
			blocks = append(blocks, b)
		}
	}
	lines := slices.Collect(strings.Lines(text + "\n"))
	if len(blocks) == 0 { // front matter, or nothing
		return []piece{{text: text, key: strings.Join(strings.Fields(text), " ")}}, doc.Err
	}
	pieces := make([]piece, len(blocks))
	var headings, leadIn []int
	from := 0
	for i, b := range blocks {
		to := len(lines)
		if i+1 < len(blocks) {
			to = max(from, doc.LineNumber(blocks[i+1].Start)-1)
		}
		p := piece{text: strings.Join(lines[from:to], "")}
		from = to
		if b.Kind == markdown.Heading {
			headings = slices.DeleteFunc(headings, func(h int) bool { return blocks[h].Level >= b.Level })
		}
		if b.Kind == markdown.Heading || b.Kind == markdown.Paragraph {
			leadIn = nil
		}
		p.context = slices.Concat(headings, leadIn)
		for _, above := range p.context {
			p.key += plain(pieces[above].text) + "\n"
		}
		p.key += plain(p.text)
		switch title := doc.Joined(b.Lines); {
		case b.Kind == markdown.Heading && "## "+title == blockHeading:
			p.key = ""
		case b.Kind == markdown.Heading && (b.Level > 1 || i > 0): // each file has a title of its own
			headings = append(headings, i)
		case b.Kind == markdown.Paragraph && strings.HasSuffix(strings.TrimRight(strings.ReplaceAll(title, "：", ":"), "*_ "), ":"):
			leadIn = []int{i}
		case b.Kind != markdown.Item:
			leadIn = nil
		}
		pieces[i] = p
	}
	return pieces, nil
}

// plain is a text without what a formatter changes: its spacing, and its bullet.
func plain(text string) string {
	fields := strings.Fields(text)
	if len(fields) > 0 && (fields[0] == "*" || fields[0] == "+") {
		fields[0] = "-"
	}
	return strings.Join(fields, " ")
}

// withoutBlock returns a text with only what was added by hand in place of its register block.
func withoutBlock(text string) (string, error) {
	o, err := parseOutline(text)
	if err != nil {
		return "", err
	}
	from, to, _ := o.block()
	return strings.Join(slices.Concat(o.lines[:from], o.addedToBlock(), o.lines[to:]), "\n"), nil
}

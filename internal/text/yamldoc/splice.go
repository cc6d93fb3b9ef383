package yamldoc

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// patch replaces a range of the text.
type patch struct {
	from, to int
	text     string
}

// splicer turns the differences between the edited tree and the parsed one
// into patches.
type splicer struct {
	*Editor
	patches []patch
}

func (e *Editor) splice() []byte {
	s := splicer{Editor: e}
	s.top()

	// Of two insertions at one place, the inner was made first and stays first.
	slices.SortStableFunc(s.patches, func(a, b patch) int { return cmp.Compare(a.from, b.from) })
	var out []byte
	pos := 0
	for _, p := range s.patches {
		out = append(append(out, e.text[pos:max(pos, p.from)]...), p.text...)
		pos = max(pos, p.from, p.to)
	}
	return append(out, e.text[pos:]...)
}

func (s *splicer) put(from, to int, text string) {
	s.patches = append(s.patches, patch{from, to, text})
}

func (s *splicer) insert(pos int, text string) { s.put(pos, pos, text) }

func (s *splicer) top() {
	old := s.origin(s.root)
	n := s.rewritten(s.root)
	switch {
	case n == nil:
		s.collection(s.root)
	case isOmitted(old):
		if s.lineStart(len(s.text)) < len(s.text) {
			s.insert(len(s.text), "\n")
		}
		s.insert(len(s.text), string(Encode(n)))
	default:
		s.put(s.start(old), s.end(old), block(n, s.indent(s.start(old))))
	}
}

// rewritten returns the value to write in n's place, or nil if n's text stays
// and at most its entries change.
func (s *splicer) rewritten(n *yaml.Node) *yaml.Node {
	old := s.origin(n)
	if n != old {
		if len(s.content(old)) > 0 && !s.wasBlock(old) {
			n.Style |= yaml.FlowStyle
		}
		return n
	}
	parsed, opened := s.opened[n]
	switch {
	case !opened, len(parsed)+len(n.Content) == 0, len(parsed) == 0 && s.holdsComment(n):
		return nil
	case len(n.Content) > 0 && s.origin(n.Content[0]) != nil && !s.isBare(n):
		return nil
	}
	c := detach(n)
	if len(parsed) == 0 && (c.Kind == yaml.MappingNode || c.Content[0].Kind != yaml.ScalarNode) {
		c.Style = 0 // "[]" is the only way to write an empty list, and no choice of layout.
	}
	return c
}

// entry is a list's item, or a key and its value, as parsed.
type entry struct {
	nodes []*yaml.Node
	start int // of the dash, in a block list
	end   int
	kept  bool
}

// collection patches the entries of a list or mapping whose text stays.
func (s *splicer) collection(n *yaml.Node) {
	parsed, opened := s.opened[n]
	if !opened {
		return
	}
	rest := n.Content
	var entries []entry
	for nodes := range slices.Chunk(parsed, stride(n)) {
		en := entry{nodes: nodes, start: s.start(nodes[0]), end: s.entryEnd(nodes)}
		if n.Kind == yaml.SequenceNode && s.wasBlock(n) {
			en.start = s.body(n)
			if len(entries) > 0 {
				en.start = s.skipBlank(entries[len(entries)-1].end)
			}
		}
		en.kept = len(rest) > 0 && s.origin(rest[0]) == nodes[0]
		if en.kept {
			if rest[0] != nodes[0] && len(nodes) == 2 {
				s.put(en.start, s.end(nodes[0]), inline(rest[0], " "))
			}
			s.value(n, en, rest[len(nodes)-1])
			rest = rest[len(nodes):]
		}
		entries = append(entries, en)
	}
	switch {
	case len(entries) == 0:
		s.insert(s.body(n)+1, strings.Join(inlineEntries(rest, stride(n), " "), ", "))
	case s.wasBlock(n):
		s.reshapeBlock(entries, rest)
	default:
		s.reshapeFlow(entries, rest)
	}
}

// value patches an entry of parent that now has the value now.
func (s *splicer) value(parent *yaml.Node, en entry, now *yaml.Node) {
	old := en.nodes[len(en.nodes)-1]
	n := s.rewritten(now)
	switch {
	case n == nil:
		s.collection(now)
	case old.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && !isBlock(n):
		header := s.wordEnd(s.body(old)) // A comment may follow the "|".
		s.put(s.start(old), header, inline(n, " "))
		s.put(s.lineEnd(header), en.end, "")
	case s.wasBlock(parent) && parent.Kind == yaml.SequenceNode:
		s.put(en.start+len("-"), en.end, " "+block(n, s.indent(en.start)+"  "))
	case s.wasBlock(parent) && (isBlock(n) || s.wasBlock(old)):
		s.blockValue(en, n)
	case isOmitted(old) && parent.Kind == yaml.MappingNode:
		if _, ok := s.skipColon(en.nodes[0]); !ok {
			s.insert(en.end, ":")
		}
		s.insert(en.end, " "+inline(n, " "))
	default:
		s.put(s.start(old), en.end, inline(n, s.padding(old)))
	}
}

// blockValue replaces a key's value when the old or the new one is on lines of
// its own. A comment on the key's line stays there.
func (s *splicer) blockValue(en entry, n *yaml.Node) {
	old := en.nodes[1]
	colon, _ := s.skipColon(en.nodes[0])
	beside, below := " "+inline(n, " "), ""
	if isBlock(n) {
		indent := s.indent(en.start) + "  "
		beside, below = "", "\n"+indent+block(n, indent)
	}
	if !s.wasBlock(old) {
		from := colon
		if start := s.start(old); !isOmitted(old) && s.skipSpace(colon) < start {
			from = start
		}
		s.put(from, en.end, "")
		s.insert(s.lineEnd(en.end), below)
		return
	}
	head := colon
	if start := s.start(old); s.line(start) == s.line(colon) {
		head = s.wordEnd(start) // the old value's anchor or tag
	}
	s.put(colon, head, beside)
	s.put(max(s.previousLineEnd(s.body(old)), head), s.lineEnd(en.end), below)
}

func lastKept(entries []entry) int {
	last := len(entries) - 1
	for last > 0 && !entries[last].kept {
		last--
	}
	return last
}

// reshapeBlock drops the entries that went and writes the added ones.
func (s *splicer) reshapeBlock(entries []entry, added []*yaml.Node) {
	lastIndex := lastKept(entries)
	sharesLine := false // with a dash, which the next entry must move up to
	for i, en := range entries {
		switch {
		case en.kept:
			sharesLine = false
		case i > lastIndex:
			// The last line's break stays: an enclosing list may add its entries there.
			s.put(s.previousLineEnd(en.start), s.lineEnd(en.end), "")
		case sharesLine || !s.startsLine(en.start):
			sharesLine = true
			s.put(en.start, entries[i+1].start, "")
		default:
			s.put(s.lineStart(en.start), s.nextLine(en.end), "")
		}
	}
	if len(added) == 0 {
		return
	}
	last := entries[lastIndex]
	if sibling := last.nodes[0]; len(last.nodes) == 1 {
		for _, item := range added {
			if item.Kind == sibling.Kind && len(s.content(sibling)) > 0 {
				item.Style = sibling.Style & yaml.FlowStyle
			}
		}
	}
	indent := s.indent(last.start)
	s.insert(s.lineEnd(last.end), "\n"+indent+blockEntries(added, len(last.nodes), indent))
}

// reshapeFlow is reshapeBlock between brackets, where commas must follow suit.
func (s *splicer) reshapeFlow(entries []entry, added []*yaml.Node) {
	lastIndex := lastKept(entries)
	for i, en := range entries {
		if en.kept {
			continue
		}
		switch end, _ := s.skipComma(en.end); {
		case s.startsLine(en.start) && s.endsLine(end):
			s.put(s.lineStart(en.start), s.nextLine(end), "")
		case i < lastIndex && !s.endsLine(end):
			s.put(en.start, s.overSpaces(end), "")
		default:
			s.put(s.backOverSpaces(en.start), end, "")
		}
	}

	last := entries[lastIndex]
	end, hasComma := s.skipComma(last.end)
	_, trailingComma := s.skipComma(entries[len(entries)-1].end)
	texts := s.flowEntries(last, added)
	gap := " "
	if s.startsLine(last.start) {
		gap = "\n" + s.indent(last.start)
	}
	if len(texts) > 0 && s.startsLine(last.start) && s.endsLine(end) {
		// The comment on the last entry's line stays with that entry.
		if !hasComma {
			s.insert(last.end, ",")
		}
		s.insert(s.lineEnd(end), gap+strings.Join(texts, ","+gap))
		if trailingComma {
			s.insert(s.lineEnd(end), ",")
		}
		return
	}
	for _, text := range texts {
		s.insert(last.end, ","+gap+text)
	}
	if hasComma && !trailingComma {
		s.put(end-1, end, "")
	}
}

// flowEntries writes added entries in the layout of the one before them.
func (s *splicer) flowEntries(last entry, added []*yaml.Node) []string {
	sibling := last.nodes[len(last.nodes)-1]
	texts := inlineEntries(added, len(last.nodes), s.padding(sibling))
	keys := s.content(sibling)
	if len(last.nodes) > 1 || sibling.Kind != yaml.MappingNode || len(keys) == 0 || s.isBare(sibling) || !s.startsLine(s.start(keys[0])) {
		return texts
	}
	gap, closing := "\n"+s.indent(s.start(keys[0])), " }"
	if s.startsLine(last.end - 1) {
		closing = "\n" + s.indent(last.end-1) + "}"
	}
	for i, item := range added {
		if item.Kind == yaml.MappingNode && len(item.Content) > 0 {
			texts[i] = "{" + gap + strings.Join(inlineEntries(item.Content, 2, " "), ","+gap) + closing
		}
	}
	return texts
}

// padding returns what goes inside braces written next to, or in place of, n.
func (s *splicer) padding(n *yaml.Node) string {
	if keys := s.content(n); n.Kind == yaml.MappingNode && len(keys) > 0 && s.start(keys[0]) == s.body(n)+1 {
		return ""
	}
	return " "
}

package artifact

import (
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// head is the opening of a line that defines an id, however it was typed:
// "R2 — Accents", "**r2:** Accents", "ADR 3 (amended) - Keep it".
type head struct {
	id        string // as the grammar spells it
	written   string // as the author did
	malformed bool   // its number has too few or too many parts
	mark      string // emphasis or backticks before the id
	unclosed  bool   // mark closes within rest, or never
	qualifier string // with its parentheses
	separator string // "" if there is none
	spaced    string // the separator with the blanks around it
	rest      string
}

// lexHead reads text as the definition of an id of one family: R, AC, ADR- and so on.
func lexHead(text, family string) (head, bool) {
	s := text
	for s != "" && (s[0] == '*' || s[0] == '_' || s[0] == '`') {
		s = s[1:]
	}
	if s == "" || s[0]&^0x20 != family[0] {
		return head{}, false
	}
	letters := strings.TrimSuffix(family, "-")
	if len(s) <= len(letters) || !strings.EqualFold(s[:len(letters)], letters) {
		return head{}, false
	}
	h := head{mark: text[:len(text)-len(s)]}
	number := s[len(letters):]
	if !isWordByte(number[0]) || number[0] == '_' {
		number = strings.TrimLeft(number, "-‑–_ ")
	}
	n := digits(number)
	if n == 0 || len(s)-len(number) > len(letters)+len("–") {
		return head{}, false
	}
	parts := 1
	for strings.HasPrefix(number[n:], ".") && digits(number[n+1:]) > 0 {
		n += 1 + digits(number[n+1:])
		parts++
	}
	if n < len(number) && isLetter(number[n]) {
		if n++; n < len(number) && isWordByte(number[n]) {
			return head{}, false // a word such as E2E or R2D2
		}
		h.malformed = true
	}
	h.id, h.written = family+number[:n], s[:len(s)-len(number)+n]
	h.malformed = h.malformed || (family == "AC") != (parts == 2) || parts > 2
	s = number[n:]

	h.unclosed = h.mark != ""
	closeMark := func() {
		if !h.unclosed {
			return
		}
		if rest := strings.TrimLeft(s, "*_`"); len(s)-len(rest) == len(h.mark) {
			s, h.unclosed = rest, false
		}
	}
	closeMark()
	if rest := strings.TrimLeft(s, " "); strings.HasPrefix(rest, "(") {
		if end := closingParen(rest); end > 0 {
			h.qualifier, s = rest[:end], rest[end:]
			closeMark()
		}
	}
	h.separator, h.spaced, s = cutSeparator(s)
	if h.separator != "" && !strings.HasSuffix(h.spaced, " ") {
		closeMark()
	}
	h.rest = strings.TrimLeft(s, " \t")
	return h, true
}

// lexCriterion is lexHead for what a judge may hold work to: a criterion of the
// spec, an owner's request (N1), or a criterion that the contract grew (X1).
func lexCriterion(text string) (h head, ok bool) {
	for _, family := range [...]string{"AC", "N", "X"} {
		if h, ok = lexHead(text, family); ok {
			break
		}
	}
	return h, ok
}

func closingParen(s string) int {
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

const dash = "—"

// cutSeparator takes from s whatever stands between an id and its text.
func cutSeparator(s string) (separator, spaced, rest string) {
	body := strings.TrimLeft(s, " \t")
	for _, sep := range [...]string{dash, ":", "---", "--", "-", "–", "―", "−", "‒", "&mdash;", "：", ".", ")"} {
		after, ok := strings.CutPrefix(body, sep)
		if !ok {
			continue
		}
		rest = strings.TrimLeft(after, " \t")
		tight := len(body) == len(s) && len(rest) == len(after) && rest != "" && isWordByte(rest[0])
		if tight && (sep == "-" || sep == "–" || sep == ".") {
			break // a range such as R1-R3, or a compound such as R2-backed
		}
		return sep, s[:len(s)-len(rest)], rest
	}
	return "", "", body
}

func separatorName(separator string) string {
	switch separator {
	case "":
		return "nothing"
	case dash:
		return "a dash"
	case ":":
		return "a colon"
	case "-":
		return "a hyphen"
	case "–":
		return "an en dash"
	}
	return strconv.Quote(separator)
}

func (d *Document) lexHead(p *Passage, family string) (head, bool) {
	if len(p.Lines) == 0 {
		return head{}, false
	}
	return lexHead(d.Markdown.Text(p.Lines[0]), family)
}

// text returns what follows the head, without the end of a mark that opened before the id.
func (h head) text() string {
	if h.unclosed {
		return strings.Replace(h.rest, h.mark, "", 1)
	}
	return h.rest
}

// faults lists how the head departs from an id that is followed by spaced.
func (h head) faults(spaced string) []string {
	var faults []string
	if h.mark != "" {
		faults = append(faults, "has markup around its id")
	}
	if h.written != h.id {
		faults = append(faults, "spells "+h.id+" as "+h.written)
	}
	if fault := separatorFault(h.separator, h.spaced, spaced, h.rest == ""); fault != "" && (h.mark == "" || h.separator != strings.TrimSpace(spaced)) {
		faults = append(faults, fault)
	}
	return faults
}

func separatorFault(separator, spaced, want string, atEnd bool) string {
	blank := func(c byte) bool { return c == ' ' || c == '\t' }
	switch wanted := strings.TrimSpace(want); {
	case separator != wanted:
		return "has " + separatorName(separator) + " where the grammar has " + separatorName(wanted)
	case blank(spaced[0]) != blank(want[0]) || !atEnd && !blank(spaced[len(spaced)-1]):
		return "has the wrong spaces around " + separatorName(wanted)
	}
	return ""
}

// shape is one of the grammar's ways to define an id.
type shape struct {
	noun   string // what a message calls it
	family string
	spaced string // what follows the id
	want   string // the form, for a message
}

// slip records a fault of the definition at p.
func (d *Document) slip(p *Passage, s shape, id, fault string, edit *Edit) {
	d.Slips = append(d.Slips, Slip{Grammar: IDGrammar, At: p.Start, Anchor: id, What: s.noun + " " + fault, Want: s.want, Edit: edit})
}

// mend records the faults of a definition, with the edit that makes its first line read as line.
func (d *Document) mend(p *Passage, s shape, h head, faults []string, line string) {
	if len(faults) == 0 {
		return
	}
	edit := &Edit{markdown.Span{Start: p.Start, End: p.Lines[0].End}, strings.TrimRight(line, " ")}
	underlined := p.Level > 0 && !p.Improper && d.Markdown.Source[p.Start] != '#'
	straddles := h.unclosed && !strings.Contains(h.rest, h.mark)
	if underlined || straddles || strings.Contains(d.Markdown.Text(edit.Span), "\n") {
		edit = nil
	}
	d.slip(p, s, h.id, strings.Join(faults, " and "), edit)
}

// headingFaults lists how p departs from a heading of level three.
func headingFaults(p *Passage) []string {
	switch {
	case !p.isHeading():
		return []string{"is not written as a heading"}
	case p.Improper:
		return []string{"lacks the space after its hashes"}
	case p.Level != 3:
		return []string{"has level " + strconv.Itoa(p.Level) + " where the grammar has 3"}
	}
	return nil
}

// defineHeading checks a heading of the shape "### <id><separator><text>". It
// returns the text, and false if the id cannot be read.
func (d *Document) defineHeading(p *Passage, s shape, h head) (string, bool) {
	text := h.text()
	switch {
	case h.malformed:
		d.slip(p, s, h.written, "has the id "+h.written+", which the grammar does not know", nil)
		return "", false
	case text == "":
		d.slip(p, s, h.id, "has nothing after its id", nil)
		return "", true
	}
	faults := append(headingFaults(p), h.faults(s.spaced)...)
	lead, tail := "### "+h.id, text
	if h.qualifier != "" && s.family == "ADR-" {
		lead += " " + h.qualifier
	} else if h.qualifier != "" {
		faults, tail = append(faults, "has a parenthesis before its dash"), text+" "+h.qualifier
	}
	d.mend(p, s, h, faults, lead+s.spaced+tail)
	return text, true
}

package artifact

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/textfile"
)

// Document is what every Markdown artifact has. Its spans index Markdown.Source,
// unless a field says otherwise.
type Document struct {
	Path     string // relative to the run's folder; like Kind, set by ParseRun
	Kind     Kind
	Title    string // the title line, after "Specification:" or its like
	Sections []Section
	Passages []Passage
	Slips    []Slip
	Markdown *markdown.Document
	// Err says why the bytes cannot be read as Markdown. All else is then empty.
	Err error
}

// Section is a level-two heading and what follows it, up to the next of level one or two.
type Section struct {
	Name          string
	Key           string // Key(Name)
	Body          string // source text, trimmed
	Heading       *Passage
	Passages      []Passage // of the body
	markdown.Span           // of the body
}

// Slip is a departure from the grammar.
type Slip struct {
	Grammar Grammar
	At      int    // offset of the fault
	Anchor  string // the id or label concerned
	What    string // the fault, as a clause
	Want    string // the form that the grammar asks for
	Edit    *Edit  // nil unless the slip has exactly one meaning
}

// Grammar is a part of the grammar that a Slip can break.
type Grammar uint8

// The parts of the grammar.
const (
	IDGrammar Grammar = iota
	VerdictGrammar
	DispositionGrammar
	LabelGrammar
)

// Edit replaces a span of the source.
type Edit struct {
	markdown.Span
	Text string
}

// ParseDocument reads any Markdown artifact as sections and passages.
func ParseDocument(raw []byte) *Document {
	text, err := decode(raw)
	d := &Document{Markdown: markdown.Parse(text), Err: err}
	if err == nil {
		d.Err = d.Markdown.Err
	}
	d.Passages = make([]Passage, 0, countLeaves(d.Markdown.Blocks))
	d.addPassages(d.Markdown.Blocks, nil, false)
	d.findSections()
	return d
}

func decode(raw []byte) ([]byte, error) {
	if len(raw) > textfile.MaxSize {
		return nil, fmt.Errorf("%d bytes is above the limit of %d MiB", len(raw), textfile.MaxSize>>20)
	}
	text, _, err := textfile.Decode(raw)
	return text, err
}

func (d *Document) findSections() {
	source := d.Markdown.Source
	open, titled := -1, false // open indexes the heading of the section being read
	end := func(next, offset int) {
		if open < 0 {
			return
		}
		heading := &d.Passages[open]
		start := min(d.Markdown.Line(heading.End()).End+1, offset)
		if source[heading.Start] != '#' && start < offset { // skip the underline
			start = min(d.Markdown.Line(start).End+1, offset)
		}
		d.Sections = append(d.Sections, Section{
			Name: heading.Name, Key: Key(heading.Name), Body: strings.TrimSpace(source[start:offset]),
			Heading: heading, Passages: d.Passages[open+1 : next], Span: markdown.Span{Start: start, End: offset},
		})
		open = -1
	}
	for i := range d.Passages {
		p := &d.Passages[i]
		if (p.Level == 1 || p.Level == 2) && !p.Improper && !d.definesID(p) {
			end(i, d.Markdown.Line(p.Start).Start)
			if p.Level == 2 {
				open = i
			} else if !titled {
				d.Title, titled = p.Name, true
				if KindOfTitle(p.Name) != "" {
					_, title, _ := strings.Cut(p.Name, ":")
					d.Title = strings.TrimSpace(title)
				}
			}
		}
		p.Section = -1
		if open >= 0 {
			p.Section = len(d.Sections)
		}
	}
	end(len(d.Passages), len(source))
}

// definesID tells a requirement or finding at the wrong level from a section.
func (d *Document) definesID(p *Passage) bool {
	for _, family := range []string{"R", "ADR-", "F", "E", "AC"} {
		if h, ok := d.lexHead(p, family); ok && h.separator != "" {
			return true
		}
	}
	return false
}

// Section returns the first section with the name, or nil. Case and punctuation do not matter.
func (d *Document) Section(name string) *Section {
	key := Key(name)
	for i := range d.Sections {
		if d.Sections[i].Key == key {
			return &d.Sections[i]
		}
	}
	return nil
}

// Body returns the source text of the named section, or "".
func (d *Document) Body(name string) string {
	if s := d.Section(name); s != nil {
		return s.Body
	}
	return ""
}

// sectionKey returns the Key of the section that holds p, or "".
func (d *Document) sectionKey(p *Passage) string {
	if p.Section < 0 {
		return ""
	}
	return d.Sections[p.Section].Key
}

// below returns the passages after the heading at index i, up to the next
// heading, and the offset at which they end.
func (d *Document) below(i int, ends func(*Passage) bool) (passages []Passage, end int) {
	for j := i + 1; j < len(d.Passages); j++ {
		if ends(&d.Passages[j]) {
			return d.Passages[i+1 : j], d.Markdown.Line(d.Passages[j].Start).Start
		}
	}
	return d.Passages[i+1:], len(d.Markdown.Source)
}

// between returns the trimmed source from the end of a heading to an offset.
func (d *Document) between(heading *Passage, end int) string {
	return strings.TrimSpace(d.Markdown.Source[min(d.Markdown.Line(heading.End()).End, end):end])
}

// Key is the form in which names are compared: lower case, composed accents,
// and one space for each run of anything but letters and digits.
func Key(name string) string {
	var buffer [64]byte
	key, gap := buffer[:0], false
	for _, c := range []byte(name) {
		switch {
		case c >= utf8.RuneSelf:
			return unicodeKey(name)
		case !isWordByte(c) || c == '_':
			gap = len(key) > 0
		case gap:
			key, gap = append(key, ' ', c|0x20), false
		default:
			key = append(key, c|0x20)
		}
	}
	return string(key)
}

func unicodeKey(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || unicode.Is(unicode.Variation_Selector, r)
	}), " ")
}

// Brief is an intent-brief.md.
type Brief struct {
	*Document
	Profile string // the first word of the Profile section, in lower case; "" if there is none
}

// ParseBrief reads an intent brief.
func ParseBrief(raw []byte) *Brief {
	b := &Brief{Document: ParseDocument(raw)}
	if s := b.Section("Profile"); s != nil && len(s.Passages) > 0 {
		b.Profile, _, _ = strings.Cut(Key(b.Markdown.Plain(s.Passages[0].Lines)), " ")
	}
	return b
}

// SaysNothing reports whether a section's text is empty, or is wholly a way to say "none".
func SaysNothing(text string) bool {
	return strings.TrimSpace(text) == "" || slices.Contains([]string{"none", "none stated", "nothing", "n a"}, Key(text))
}

package lint

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/markdown"
)

func sectionRules() []Rule {
	return []Rule{{
		Class:  "missing-section",
		Demand: "Every section that the contract requires is a level-2 heading.",
		Why:    "The next role looks for each required section, and never guesses.",
		Detail: "The sections are the level-2 headings of the template. Case, punctuation and order do not matter. " +
			"A heading in a code fence, a comment or a quotation does not count. " +
			"A section named in the template's REQUIRED WHEN line is needed only under that verdict. " +
			"The right name at another level, in bold or with a number is repaired by --fix.",
		Wrong: "### Out of scope", Right: "## Out of scope",
		apply: missingSections,
	}, {
		Class:  "empty-section",
		Demand: "A required section says something.",
		Why:    `An empty section may be forgotten or may have nothing to say, so write "None." for the second.`,
		Detail: "Comments are not content. A review's Findings may be empty. A verification's Results needs at least one row.",
		Wrong:  "## Assumptions\n\n## Out of scope", Right: "## Assumptions\n\nNone.\n\n## Out of scope",
		apply: emptySections,
	}}
}

// required lists the sections that the subject needs, given its verdict.
func (s *subject) required() []string {
	var verdict artifact.Verdict
	if s.review != nil {
		verdict = s.review.Verdict()
	} else if s.verification != nil {
		verdict = s.verification.Verdict
	}
	names := slices.Clip(s.contract.Required)
	for _, name := range slices.Sorted(maps.Keys(s.contract.RequiredWhen)) {
		if s.contract.RequiredWhen[name] == string(verdict) {
			names = append(names, name)
		}
	}
	return names
}

func missingSections(s *subject) {
	if s.doc == nil {
		return
	}
	for _, name := range s.required() {
		if s.doc.Section(name) != nil {
			continue
		}
		if p := s.intendedHeading(name); p != nil {
			f := s.report(p.Start, name, "section %q %s", name, headingFault(p))
			if line := s.doc.Markdown.Line(p.Start); p.Improper || s.doc.Markdown.Source[p.Start] == '#' {
				text := p.Name
				if p.Label.Key != "" || artifact.Key(text) != artifact.Key(name) {
					text = name
				}
				line.End = line.Start + len(strings.TrimRight(s.doc.Markdown.Text(line), " \t"))
				f.edit = &artifact.Edit{Span: line, Text: "## " + text}
			}
			continue
		}
		f := s.report(0, name, "section %q is missing", name)
		f.want = "## " + name
		if verdict := s.contract.RequiredWhen[name]; verdict != "" {
			f.what += ", which the verdict " + verdict + " requires"
		} else if near := s.nearestSection(name); near != nil {
			f.at, f.what = near.Heading.Start, f.what+" (is "+strconv.Quote(near.Name)+" meant for it?)"
		}
	}
}

// intendedHeading returns the one heading that can only be meant as the named section, or nil.
func (s *subject) intendedHeading(name string) *artifact.Passage {
	var found *artifact.Passage
	key := artifact.Key(name)
	for i := range s.doc.Passages {
		p := &s.doc.Passages[i]
		if p.Level == 0 || strings.TrimLeft(artifact.Key(p.Name), "0123456789 ") != key {
			continue
		}
		if found != nil {
			return nil
		}
		found = p
	}
	return found
}

func headingFault(p *artifact.Passage) string {
	switch {
	case p.Improper:
		return "is not written as a heading"
	case p.Level != 2:
		return "has level " + strconv.Itoa(p.Level) + " where the grammar has 2"
	}
	return "has a number before its name"
}

// nearestSection returns a section outside the contract that may be the named one, reworded.
func (s *subject) nearestSection(name string) *artifact.Section {
	key := artifact.Key(name)
	for i := range s.doc.Sections {
		other := &s.doc.Sections[i]
		alike := len(other.Key) <= 2*len(key) && fault.Nearest(other.Key, []string{key}) != "" ||
			strings.HasPrefix(other.Key, key+" ") || strings.HasPrefix(key, other.Key+" ")
		if alike && !slices.ContainsFunc(s.contract.Required, func(r string) bool { return artifact.Key(r) == other.Key }) {
			return other
		}
	}
	return nil
}

func emptySections(s *subject) {
	if s.doc == nil {
		return
	}
	for _, name := range s.required() {
		first := s.doc.Section(name)
		switch {
		case first == nil || s.review != nil && first.Key == "findings":
		case !slices.ContainsFunc(s.doc.Sections, func(o artifact.Section) bool { return o.Key == first.Key && s.hasContent(&o) }):
			s.report(first.Heading.Start, name, "section %q is empty", name)
		case s.verification != nil && first.Key == "results" && len(s.verification.Rows) == 0 && s.verification.Verdict == artifact.Pass:
			s.report(first.Heading.Start, name, "section %q has no row for any criterion", name).want = "| Criterion | Verdict | Evidence |"
		}
	}
}

// blocks returns the outermost blocks of a section's body.
func (s *subject) blocks(section *artifact.Section) []*markdown.Block {
	all := s.doc.Markdown.Blocks
	from := func(offset int) int {
		i, _ := slices.BinarySearchFunc(all, offset, func(b *markdown.Block, at int) int { return b.Start - at })
		return i
	}
	return all[from(section.Start):from(section.End)]
}

func (s *subject) hasContent(section *artifact.Section) bool {
	if len(section.Passages) > 0 {
		return true
	}
	for b := range markdown.Walk(s.blocks(section)) {
		if len(b.Lines) > 0 && !s.isComment(b) {
			return true
		}
	}
	return false
}

// isComment reports whether a block is a comment and nothing else.
func (s *subject) isComment(b *markdown.Block) bool {
	if b.Kind != markdown.HTMLBlock {
		return false
	}
	rest := strings.TrimSpace(s.doc.Markdown.Text(b.Span))
	for strings.HasPrefix(rest, "<!--") {
		_, rest, _ = strings.Cut(rest, "-->")
		rest = strings.TrimSpace(rest)
	}
	return rest == ""
}

package lint

import (
	"cmp"
	"slices"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/sentence"
)

// reading is a stretch of an artifact that a person reads as prose.
type reading struct {
	name       string            // for messages and anchors
	section    *artifact.Section // nil for a decision's line
	cap        int               // in words; 0 is none
	coverage   bool              // a review's Coverage, which has rules of its own
	paragraphs []paragraph
}

type paragraph struct {
	*artifact.Passage
	sentence.Paragraph
}

// humanFacing returns the readings to which the contract applies READABILITY.
func (s *subject) humanFacing() []reading {
	if s.readings != nil || s.doc == nil || !s.contract.Readability {
		return s.readings
	}
	s.readings = []reading{}
	caps := make(map[string]int, len(s.contract.HumanFacing))
	for name, words := range s.contract.HumanFacing {
		caps[artifact.Key(name)] = words
	}
	for i := range s.doc.Sections {
		section := &s.doc.Sections[i]
		if words, ok := caps[section.Key]; ok {
			s.readings = append(s.readings, reading{
				name: section.Name, section: section, cap: words,
				coverage: s.review != nil && section.Key == "coverage", paragraphs: s.read(section.Passages),
			})
		}
	}
	if s.plan == nil {
		return s.readings
	}
	for _, adr := range slices.Concat(s.plan.ADRs, s.plan.Unnumbered) {
		for i := range adr.Passages {
			p := &adr.Passages[i]
			if p.Label.Key != "rejected" && p.Label.Key != "consequences" {
				continue
			}
			if p.Section >= 0 {
				if _, whole := caps[s.doc.Sections[p.Section].Key]; whole {
					continue
				}
			}
			end := i + 1
			for end < len(adr.Passages) && p.Item != nil && adr.Passages[end].Start < p.Item.End && adr.Passages[end].Label.Key == "" {
				end++
			}
			s.readings = append(s.readings, reading{name: cmp.Or(adr.ID, "a decision's") + " " + p.Label.Key, paragraphs: s.read(adr.Passages[i:end])})
		}
	}
	return s.readings
}

func (s *subject) read(passages []artifact.Passage) []paragraph {
	var paragraphs []paragraph
	for i := range passages {
		if p := &passages[i]; p.IsProse() && s.doc.Markdown.Source[p.Start] != '|' {
			if text := sentence.Read(s.doc.Markdown, p.Text()); len(text) > 0 {
				paragraphs = append(paragraphs, paragraph{p, text})
			}
		}
	}
	return paragraphs
}

// eachSentence visits the sentences under the five general rules.
func (s *subject) eachSentence(visit func(r *reading, sentence sentence.Sentence)) {
	readings := s.humanFacing()
	for i := range readings {
		if readings[i].coverage {
			continue
		}
		for _, p := range readings[i].paragraphs {
			for _, sentence := range p.Paragraph {
				visit(&readings[i], sentence)
			}
		}
	}
}

package importer

import (
	"cmp"
	"regexp"
	"strings"
)

// readKiro reads a feature's requirements.md, a bug's bugfix.md, or both.
func readKiro(f *feature) error {
	criteria := 0
	for _, document := range []struct {
		name string
		read func(*feature, *source) (criteria int)
	}{{"requirements.md", readKiroFeature}, {"bugfix.md", readKiroBugfix}} {
		if _, ok := f.files[document.name]; !ok {
			continue
		}
		s, err := f.open(document.name)
		if err != nil {
			return err
		}
		f.title = cmp.Or(s.title(), f.title)
		f.takeCommon(s)
		criteria += document.read(f, s)
		// Only now, since requirements are sometimes written under these headings.
		f.problem = append(s.takeNamed(nil, "introduction", "overview", "project description"), f.problem...)
	}
	f.count(len(f.requirements), "requirement", "requirements")
	f.count(criteria, "criterion", "criteria")
	return nil
}

// kiroNumber matches the id of a criterion that is written out, as in "2.1 WHEN".
func kiroNumber() *regexp.Regexp {
	return regexp.MustCompile(`^[*_]*(\d+(?:\.\d+)+)\b[.:]?[*_]*\s*`)
}

func readKiroFeature(f *feature, s *source) (found int) {
	// Kiro writes headings in its user's language, so any word may precede the number.
	heading := regexp.MustCompile(`^[*_]*(\pL+)[ -]?(\d+(?:\.\d+)*)`)
	number := kiroNumber()
	for sec := range s.root.all() {
		match := heading.FindStringSubmatch(sec.title)
		if match == nil || s.taken[sec.heading] || sec == s.top() {
			continue
		}
		var criteria []criterion
		for part := range sec.all() {
			criteria = append(criteria, s.takeLabelled(part, number)...)
		}
		for _, c := range s.takeAcceptance(sec) {
			c.origin = match[2] + "." + c.origin
			criteria = append(criteria, c)
		}
		if len(criteria) == 0 && !strings.EqualFold(match[1], "requirement") {
			continue
		}
		found += len(criteria)
		f.motivation = append(f.motivation, s.opening(sec))
		f.add(s, sec, sec.title, criteria)
	}
	return found
}

// readKiroBugfix makes requirements of the expected and the unchanged behaviour.
// The current behaviour is the defect: it goes in the brief, never among the criteria.
func readKiroBugfix(f *feature, s *source) (found int) {
	for sec := range s.named("current behavior", "current behaviour") {
		f.problem = append(f.problem, "**"+sec.title+"**", s.takeSection(sec))
	}
	for sec := range s.named("expected behavior", "expected behaviour", "unchanged behavior", "unchanged behaviour") {
		criteria := append(s.takeLabelled(sec, kiroNumber()), s.takeAcceptance(sec)...)
		found += len(criteria)
		f.add(s, sec, sec.title, criteria)
	}
	return found
}

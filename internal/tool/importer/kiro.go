package importer

import (
	"cmp"
	"regexp"
	"slices"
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
	heading := regexp.MustCompile(`^\P{L}*?(\pL+)[ #-]*(\d+(?:\.\d+)*)`)
	word, number := requirementWord(s, heading), kiroNumber()
	prefixes := map[*section]string{} // what the ids of each requirement's criteria open with
	var requirements []*section
	for sec := range s.root.all() {
		if sec.heading == nil || s.taken[sec.heading] || sec == s.top() {
			continue
		}
		if match := heading.FindStringSubmatch(sec.title); match != nil && (isRequirementWord(match[1]) || match[1] == word) {
			prefixes[sec] = match[2] + "."
		} else if (s.words.id.MatchString(sec.title) || s.ownsCriteria(sec)) && !isBelowAny(sec, prefixes) {
			prefixes[sec] = sec.title + ", "
		} else {
			continue
		}
		requirements = append(requirements, sec)
	}
	for _, sec := range requirements {
		if isBelowAny(sec, prefixes) { // or the requirement above would take its criteria
			sec.parent.children = slices.DeleteFunc(sec.parent.children, func(child *section) bool { return child == sec })
			s.root.children = append(s.root.children, sec)
		}
	}
	for _, sec := range requirements {
		var criteria []criterion
		for part := range sec.all() {
			criteria = append(criteria, s.takeLabelled(part, number)...)
		}
		candidates := strongest(s.candidatesBelow(sec), labelled)
		if len(criteria) > 0 { // beside criteria with ids, a list that is only numbered is background
			candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.evidence == numbered })
		}
		for _, c := range s.takeCriteria(sec, candidates) {
			c.origin = prefixes[sec] + c.origin
			criteria = append(criteria, c)
		}
		found += len(criteria)
		f.motivation = append(f.motivation, s.opening(sec))
		f.add(s, sec, sec.title, criteria)
	}
	return found
}

func isRequirementWord(word string) bool {
	return slices.Contains([]string{"requirement", "req", "要件", "要求", "需求", "요구사항", "requisito", "anforderung", "exigence", "требование"}, strings.ToLower(word))
}

// requirementWord returns the word with which a document in some other language
// numbers its requirements: the one whose headings have the most criteria.
func requirementWord(s *source, heading *regexp.Regexp) (word string) {
	scores := map[string]int{}
	for sec := range s.root.all() {
		match := heading.FindStringSubmatch(sec.title)
		if match == nil || sec == s.top() {
			continue
		}
		if isRequirementWord(match[1]) {
			return ""
		}
		// A requirement tells its story first, and has its criteria under a heading of their own.
		for _, c := range s.candidatesBelow(sec) {
			if c.evidence != numbered || c.sec.parent == sec {
				scores[match[1]]++
			}
		}
		if scores[match[1]] > scores[word] {
			word = match[1]
		}
	}
	return word
}

// ownsCriteria is true of a section with criteria that are labelled as such, in
// its own text or under a heading just below. The document's title owns none.
func (s *source) ownsCriteria(sec *section) bool {
	isLabelled := func(c candidate) bool { return c.evidence == labelled }
	return slices.ContainsFunc(s.candidates(sec), isLabelled) || slices.ContainsFunc(sec.children, func(child *section) bool {
		return s.isLabelHeading(child) && slices.ContainsFunc(s.candidatesBelow(child), isLabelled)
	})
}

func isBelowAny(sec *section, others map[*section]string) bool {
	_, ok := others[sec.parent]
	return ok || sec.parent != nil && isBelowAny(sec.parent, others)
}

// readKiroBugfix makes requirements of the expected and the unchanged behaviour.
// The current behaviour is the defect: it goes in the brief, never among the criteria.
func readKiroBugfix(f *feature, s *source) (found int) {
	for sec := range s.named("current behavior", "current behaviour") {
		for part := range sec.parts() {
			s.examples[part] = true
		}
		f.problem = append(f.problem, "**"+sec.title+"**", s.takeSection(sec))
	}
	for sec := range s.named("expected behavior", "expected behaviour", "unchanged behavior", "unchanged behaviour") {
		criteria := append(s.takeLabelled(sec, kiroNumber()), s.takeCriteria(sec, strongest(s.candidatesBelow(sec), numbered))...)
		found += len(criteria)
		f.add(s, sec, sec.title, criteria)
	}
	return found
}

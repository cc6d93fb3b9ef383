package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/words"
)

// review remarks on what a person has to look at. Open questions also go first
// among the assumptions, where the approver of G0 looks.
func (f *feature) review() {
	var questions []string
	for _, s := range f.sources {
		f.reportUnplaced(s, s.root)
		for sec := range s.root.all() {
			f.reportMissed(s, sec)
			for _, question := range f.questionsIn(s, sec) {
				questions = append(questions, "- **Open question:** "+question)
			}
		}
	}
	f.assumptions = slices.Insert(f.assumptions, 0, strings.Join(questions, "\n"))
	slices.SortStableFunc(f.remarks, func(a, b Remark) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

// reportUnplaced remarks on each section with text that no reader took.
func (f *feature) reportUnplaced(s *source, sec *section) {
	if s.isGuidance(sec) && !s.taken[sec.heading] {
		f.remark(s, sec.heading, "not placed: the template's section %q", sec.title)
		return
	}
	if left := slices.Collect(s.untaken(sec)); len(left) > 0 {
		last := s.LineNumber(left[len(left)-1].End)
		f.remark(s, left[0], "not placed: text under %q, up to line %d", cmp.Or(sec.title, "no heading"), last)
	} else if sec.isBare() && !s.taken[sec.heading] && sec != s.top() {
		f.remark(s, sec.heading, "not placed: the heading %q", sec.title)
	}
	for _, child := range sec.children {
		f.reportUnplaced(s, child)
	}
}

// reportMissed counts and names what has the shape of a requirement or a
// scenario, and became none. It may have been copied, but nobody will check it.
func (f *feature) reportMissed(s *source, sec *section) {
	for part := range sec.parts() {
		if s.stated[part] || s.examples[part] {
			continue
		}
		if id := s.words.id.FindStringSubmatch(s.prose(part)); id != nil && !s.ids[id[1]] && part.Kind == markdown.Item {
			f.missedCriteria++
			if !isOutcome(id[1]) {
				f.missedRequirements++
			}
			f.remark(s, part, "%s stands under %q, so it became no criterion", id[1], sec.title)
		} else if s.isScenario(part) {
			f.missedCriteria++
			f.remark(s, part, "a scenario stands under %q, so it became no criterion", sec.title)
		}
	}
}

func (s *source) isGuidance(sec *section) bool {
	return sec != nil && (sec != s.top() && s.words.guidance.MatchString(sec.title) || s.isGuidance(sec.parent))
}

// skipTemplateExamples leaves out the two requirements with which Spec Kit's
// template shows how to mark a question, where a writer has left them in.
func (f *feature) skipTemplateExamples(s *source) {
	for sec := range s.root.all() {
		announced := false
		for part := range s.untaken(sec) {
			text := s.prose(part)
			announced = announced || strings.Contains(text, "Example of marking unclear requirements")
			isExample := strings.Contains(text, "authenticate users via [NEEDS CLARIFICATION: auth method not specified") ||
				strings.Contains(text, "retain user data for [NEEDS CLARIFICATION: retention period not specified]")
			if announced && isExample {
				s.taken[part], s.examples[part] = true, true
				f.remark(s, part, "not placed: the template's example of a requirement")
			}
		}
	}
}

// questionsIn remarks on the questions that a section leaves open, and returns them.
func (f *feature) questionsIn(s *source, sec *section) []string {
	var questions []string
	parts := slices.Collect(sec.parts())
	if sec.heading != nil {
		parts = slices.Insert(parts, 0, sec.heading)
	}
	for _, part := range parts {
		if s.examples[part] || !s.stated[part] && s.isGuidance(sec) {
			continue
		}
		for block := range markdown.Walk([]*markdown.Block{part}) {
			if block.Kind == markdown.CodeBlock || block.Kind == markdown.HTMLBlock {
				continue
			}
			for _, question := range s.questions(s.Joined(block.Lines), s.stated[part]) {
				f.remark(s, block, "open question: %s", question)
				questions = append(questions, question)
			}
		}
	}
	return questions
}

// questions returns what the markers in a text ask. Outside a criterion a marker
// may be only spoken of: in a ticked line, with the template's stand-in for a
// question, or with no question and in the middle of a sentence.
func (s *source) questions(text string, isCriterion bool) []string {
	var found []string
	ticked := strings.HasPrefix(strings.ToLower(text), "[x]")
	for _, at := range s.words.question.FindAllStringSubmatchIndex(text, -1) {
		question := strings.TrimSpace(text[at[2]:at[3]])
		mentioned := ticked || slices.Contains([]string{"specific question", "具体的な質問", "具体问题", "具体的问题", "具體問題", "...", "…"}, question)
		if question == "" {
			atEdge := strings.Trim(text[:at[0]], "*_ ") == "" || strings.Trim(text[at[1]:], "]】*_. ") == ""
			mentioned = mentioned || !atEdge || strings.HasPrefix(text, "[ ]")
			question = words.Clip(text, 200)
		}
		if isCriterion || !mentioned {
			found = append(found, question)
		}
	}
	return found
}

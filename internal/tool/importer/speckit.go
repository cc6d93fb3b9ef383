package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// specKit reads a Spec Kit feature. Each user story becomes a requirement, with
// its scenarios as criteria. Spec Kit does not tie functional requirements to
// stories, so each is a requirement too, and its own criterion. The success
// criteria share a last one.
type specKit struct {
	f *feature
	s *source
	// story matches a story's heading by its words, and prioritised by its shape. The first group is its number.
	story, prioritised *regexp.Regexp

	stories, scenarios, functional int
	outcomes                       []criterion
	// loose counts the scenarios of no story, and looseAt is the number of the requirement that has them.
	loose, looseAt int
}

func readSpecKit(f *feature) error {
	s, err := f.open("spec.md")
	if err != nil {
		return err
	}
	f.title = cmp.Or(s.title(), f.title)
	f.takeCommon(s)
	f.skipTemplateExamples(s)

	k := &specKit{
		f: f, s: s,
		story:       regexp.MustCompile(`(?i)^\P{L}*(?:(?:user )?story|US|(?:ユーザー?・? ?)?ストーリー|(?:用[户戶]|使用者)故事|사용자 스토리)[\s#-]*(\d+)`),
		prioritised: regexp.MustCompile(`^\P{L}*\pL[\pL ]*(\d+).*[(（][^)）]*\bP\d`),
	}
	for sec := range s.root.all() {
		if !s.taken[sec.heading] {
			k.read(sec)
		}
	}
	// The brief comes last, since requirements are sometimes written under its headings.
	if top := s.top(); top != nil { // its text quotes the words that the feature was asked for in
		f.problem = append(f.problem, s.takeBlocks(top))
	}
	f.problem = s.takeNamed(f.problem, "overview", "summary", "problem", "problem statement", "context", "background")
	f.motivation = s.takeNamed(f.motivation, "primary user story")
	if len(k.outcomes) > 0 {
		f.requirements = append(f.requirements, requirement{name: "Success criteria", criteria: k.outcomes})
	}
	f.count(k.functional, "requirement", "requirements")
	f.count(k.scenarios, "scenario", "scenarios")
	f.count(k.stories, "user story", "user stories")
	f.count(len(k.outcomes), "success criterion", "success criteria")
	return nil
}

func (k *specKit) read(sec *section) {
	f, s := k.f, k.s
	if id := s.words.id.FindStringSubmatch(sec.title); id != nil && !isOutcome(id[1]) && sec != s.top() {
		k.functional++
		s.ids[id[1]] = true
		f.add(s, sec, sec.title, s.takeCriteria(sec, strongest(s.candidatesBelow(sec), shaped)))
		return
	}
	number := k.storyNumber(sec)
	if number == "" {
		k.addStatements(k.takeStatements(sec))
		k.addLooseScenarios(sec)
		return
	}
	var statements []criterion
	for part := range sec.all() {
		statements = append(statements, k.takeStatements(part)...)
	}
	criteria := s.takeCriteria(sec, strongest(s.candidatesBelow(sec), shaped))
	for i := range criteria {
		criteria[i].origin = "US" + number + " scenario " + criteria[i].origin
	}
	k.stories, k.scenarios = k.stories+1, k.scenarios+len(criteria)
	f.motivation = append(f.motivation, s.opening(sec))
	f.add(s, sec, sec.title, criteria)
	k.addStatements(statements)
}

func isOutcome(id string) bool { return strings.HasPrefix(id, "SC") }

// storyNumber returns the number of the user story that a section tells, or "".
func (k *specKit) storyNumber(sec *section) string {
	if sec == k.s.top() {
		return ""
	}
	if match := k.story.FindStringSubmatch(sec.title); match != nil {
		return match[1]
	}
	if match := k.prioritised.FindStringSubmatch(sec.title); match != nil && len(k.s.candidatesBelow(sec)) > 0 {
		return match[1]
	}
	return ""
}

// takeStatements takes a section's functional requirements and success criteria.
// Where the former have no ids, their place says what they are.
func (k *specKit) takeStatements(sec *section) []criterion {
	found := k.s.takeLabelled(sec, k.s.words.id)
	if len(found) > 0 || !sec.isNamed("functional requirements") && (sec.parent == nil || !sec.parent.isNamed("functional requirements")) {
		return found
	}
	for item := range k.s.untaken(sec) {
		if item.Kind == markdown.Item {
			found = append(found, k.s.takeStatement(item))
		}
	}
	return found
}

func (k *specKit) addStatements(statements []criterion) {
	for _, c := range statements {
		if isOutcome(c.origin) {
			k.outcomes = append(k.outcomes, c)
			continue
		}
		k.functional++
		name := cmp.Or(c.origin, "Functional requirement "+strconv.Itoa(k.functional))
		k.f.requirements = append(k.f.requirements, requirement{name: name, criteria: []criterion{c}})
	}
}

// addLooseScenarios takes the scenarios that belong to no numbered story, and
// gives them one requirement. In Spec Kit's earlier template that is all of them.
func (k *specKit) addLooseScenarios(sec *section) {
	f, s := k.f, k.s
	found := slices.DeleteFunc(s.candidates(sec), func(c candidate) bool { return c.evidence == numbered })
	if len(found) == 0 {
		return
	}
	if k.looseAt == 0 {
		story := k.takeStoryBefore(sec)
		f.motivation = append(f.motivation, story)
		f.requirements = append(f.requirements, requirement{name: "Acceptance scenarios", body: story})
		k.looseAt = len(f.requirements)
	}
	r := &f.requirements[k.looseAt-1]
	for _, c := range s.takeCriteria(s.top(), found) {
		k.loose, k.scenarios = k.loose+1, k.scenarios+1
		c.origin = "scenario " + strconv.Itoa(k.loose) + strings.TrimLeft(c.origin, "0123456789")
		r.criteria = append(r.criteria, c)
	}
	if s.isUnderLabel(sec) {
		r.body = paragraphs(r.body, s.takeBlocks(sec))
	}
}

// takeStoryBefore takes the earlier template's one story, which is the
// subsection just before that of the scenarios.
func (k *specKit) takeStoryBefore(sec *section) string {
	for sec.heading != nil && sec.heading.Level > 3 {
		sec = sec.parent
	}
	if sec.heading == nil || sec.heading.Level != 3 {
		return ""
	}
	at := slices.Index(sec.parent.children, sec)
	if at != 1 || k.s.taken[sec.parent.children[0].heading] {
		return ""
	}
	story := k.s.takeSection(sec.parent.children[0])
	if story != "" {
		k.stories++
	}
	return story
}

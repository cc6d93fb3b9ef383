package importer

import (
	"cmp"
	"regexp"
	"strings"
)

// readSpecKit makes a requirement of each user story, with its scenarios as
// criteria. Spec Kit does not tie functional requirements to stories, so each is a
// requirement too, and its own criterion. The success criteria share a last one.
func readSpecKit(f *feature) error {
	s, err := f.open("spec.md")
	if err != nil {
		return err
	}
	f.title = cmp.Or(s.title(), f.title)
	f.takeCommon(s)

	story := regexp.MustCompile(`(?i)^user story (\d+)`)
	label := regexp.MustCompile(`^(?:\[[ xX]\] )?[*_]*((?:N?FR|REQ|SC)-\d+[a-z]?(?:\.\d+)*)\b[*_]*\s*[:：]?(?:[*_]+\s)?\s*`)
	var stories, scenarios, functional int
	var outcomes []criterion
	for sec := range s.root.all() {
		if s.taken[sec.heading] {
			continue
		}
		if number := story.FindStringSubmatch(sec.key); number != nil {
			criteria := s.takeAcceptance(sec)
			for i := range criteria {
				criteria[i].origin = "US" + number[1] + " scenario " + criteria[i].origin
			}
			stories, scenarios = stories+1, scenarios+len(criteria)
			f.motivation = append(f.motivation, s.opening(sec))
			f.add(s, sec, sec.title, criteria)
			continue
		}
		if id := label.FindStringSubmatch(sec.title); id != nil && !strings.HasPrefix(id[1], "SC-") {
			functional++
			f.add(s, sec, sec.title, s.takeAcceptance(sec))
			continue
		}
		for _, c := range s.takeLabelled(sec, label) {
			if strings.HasPrefix(c.origin, "SC-") {
				outcomes = append(outcomes, c)
			} else {
				functional++
				f.requirements = append(f.requirements, requirement{name: c.origin, criteria: []criterion{c}})
			}
		}
	}
	// The brief comes last, since requirements are sometimes written under its headings.
	if top := s.top(); top != nil { // its text quotes the words that the feature was asked for in
		f.problem = append(f.problem, s.takeBlocks(top))
	}
	f.problem = s.takeNamed(f.problem, "overview", "summary", "problem", "problem statement", "context", "background")
	if len(outcomes) > 0 {
		f.requirements = append(f.requirements, requirement{name: "Success criteria", criteria: outcomes})
	}
	f.count(functional, "requirement", "requirements")
	f.count(scenarios, "scenario", "scenarios")
	f.count(stories, "user story", "user stories")
	f.count(len(outcomes), "success criterion", "success criteria")
	return nil
}

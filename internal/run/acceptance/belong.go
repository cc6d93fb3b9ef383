package acceptance

import (
	"slices"

	"github.com/stile/stile/internal/format/artifact"
)

// Allotted returns the sources with each criterion given to its unit, which saves
// doing that again for every unit. Their fields must not change afterwards.
func (s Sources) Allotted() Sources {
	plan, claims := s.taskPlan(), s.claims()
	s.allotted = map[string][]claim{}
	for _, c := range claims {
		for _, task := range plan.owners(c) {
			s.allotted[task] = append(s.allotted[task], c)
		}
	}
	s.allotted[RunUnit] = claims
	return s
}

// claimsOf returns the criteria that belong to a unit. The run has them all.
func (s Sources) claimsOf(unit string) []claim {
	if s.allotted == nil {
		s = s.Allotted()
	}
	return slices.Clip(s.allotted[unit])
}

// taskPlan decides which criteria are which task's to meet.
type taskPlan struct {
	// citing maps a criterion or a requirement to the tasks that name it, and "" to all.
	citing map[string][]string
	needs  map[string][]string

	knownBuilt  map[string]map[string]bool
	knownOwners map[string][]string
}

func (s Sources) taskPlan() taskPlan {
	p := taskPlan{map[string][]string{}, map[string][]string{}, map[string]map[string]bool{}, map[string][]string{}}
	for _, item := range s.Run.Items {
		p.needs[item.ID] = item.DependsOn
		cited := append([]string{""}, item.Requirements...)
		for _, text := range item.AcceptanceTests {
			cited = append(cited, slices.DeleteFunc(artifact.Cited(text), func(id string) bool { return !validID(id) })...)
		}
		for _, id := range cited {
			if !slices.Contains(p.citing[id], item.ID) {
				p.citing[id] = append(p.citing[id], item.ID)
			}
		}
	}
	return p
}

// built returns a task and all that it depends on, however indirectly.
func (p taskPlan) built(task string) map[string]bool {
	if p.knownBuilt[task] == nil {
		built := map[string]bool{}
		for queue := []string{task}; len(queue) > 0; queue = queue[1:] {
			if next := queue[0]; !built[next] {
				built[next] = true
				queue = append(queue, p.needs[next]...)
			}
		}
		p.knownBuilt[task] = built
	}
	return p.knownBuilt[task]
}

// owners returns the tasks that contribute to a criterion and come after all its
// other contributors: only such a task can make it hold alone. The contributors
// are those that list it as a test, else those that list its requirement, else all.
func (p taskPlan) owners(c claim) []string {
	cited := ""
	switch {
	case c.Task != "":
		return []string{c.Task}
	case len(p.citing[c.ID]) > 0:
		cited = c.ID
	case len(p.citing[c.requirement]) > 0:
		cited = c.requirement
	}
	owners, known := p.knownOwners[cited]
	if !known {
		contributors := p.citing[cited]
		for _, task := range contributors {
			built := p.built(task)
			if !slices.ContainsFunc(contributors, func(other string) bool { return !built[other] }) {
				owners = append(owners, task)
			}
		}
		p.knownOwners[cited] = owners
	}
	return owners
}

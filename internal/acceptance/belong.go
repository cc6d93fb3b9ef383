package acceptance

import (
	"slices"

	"github.com/stile/stile/internal/artifact"
)

// taskPlan decides which criteria are one task's to meet.
type taskPlan struct {
	task string
	// built holds the task and all that it depends on, however indirectly.
	built map[string]bool
	all   []string
	// citing maps a criterion or a requirement to the tasks that name it.
	citing map[string][]string
}

func (s Sources) planFor(task string) taskPlan {
	p := taskPlan{task: task, built: map[string]bool{}, citing: map[string][]string{}}
	needs := map[string][]string{}
	for _, item := range s.Run.Items {
		p.all, needs[item.ID] = append(p.all, item.ID), item.DependsOn
		for _, text := range item.AcceptanceTests {
			for _, id := range artifact.Cited(text) {
				if validID(id) {
					p.citing[id] = append(p.citing[id], item.ID)
				}
			}
		}
		for _, id := range item.Requirements {
			p.citing[id] = append(p.citing[id], item.ID)
		}
	}
	for queue := []string{task}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !p.built[next] {
			p.built[next] = true
			queue = append(queue, needs[next]...)
		}
	}
	return p
}

// contributors returns the tasks that work towards a criterion: those that list
// it as a test, else those that list its requirement, else all.
func (p taskPlan) contributors(c claim) []string {
	switch {
	case c.Task != "":
		return []string{c.Task}
	case len(p.citing[c.ID]) > 0:
		return p.citing[c.ID]
	case len(p.citing[c.requirement]) > 0:
		return p.citing[c.requirement]
	}
	return p.all
}

// owns reports whether the task contributes to a criterion and comes after all
// its other contributors. Only then can the task alone make it hold.
func (p taskPlan) owns(c claim) bool {
	contributors := p.contributors(c)
	return slices.Contains(contributors, p.task) && !slices.ContainsFunc(contributors, func(task string) bool { return !p.built[task] })
}

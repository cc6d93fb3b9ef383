package next

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
)

// schedule picks what can start together. A builder needs its dependencies
// complete, and its surface free of every task that is being built or judged.
func (r *run) schedule(wants []want) Step {
	step := Step{Action: Work}
	var held []surface.Surface
	var builders []want
	var reasons []string
	complete := map[string]bool{}
	start := func(w want) { reasons = append(reasons, fmt.Sprintf("task %s %s", w.task.ID, w.why)) }
	for _, w := range wants {
		complete[w.task.ID] = w.complete
		step.Items = append(step.Items, w.items...)
		switch {
		case w.job != nil && w.job.Role == state.Implementer:
			builders = append(builders, w)
			continue
		case w.job != nil:
			step.Jobs = append(step.Jobs, *w.job)
			start(w)
		case w.check:
			step.Checks = append(step.Checks, Check{Unit: w.task.ID})
			start(w)
		case !w.running:
			continue
		}
		held = append(held, r.footprint(w))
	}
	// A merge runs alone and first. Work that was sent back goes before new work.
	slices.SortStableFunc(builders, func(a, b want) int { return urgency(b) - urgency(a) })
	for _, w := range builders {
		merge, mine := w.job.Onto != "", r.footprint(w)
		ready := merge || !slices.ContainsFunc(w.unit.Item.DependsOn, func(id string) bool { return !complete[id] })
		if ready && !slices.ContainsFunc(held, mine.Overlaps) {
			step.Jobs, held = append(step.Jobs, *w.job), append(held, mine)
			start(w)
		}
		if merge {
			break
		}
	}
	switch {
	case len(reasons) > 0:
		step.Why = strings.Join(reasons, "; ")
		return step
	case r.busy():
		return Step{Action: Wait, Why: wait().Why, Items: step.Items}
	case len(step.Items) > 0:
		return rest(step.Items...)
	}
	return r.defect(RulePlan, r.deadlock(builders), r.replan())
}

// footprint is the part of the repository that a task holds while it works.
func (r *run) footprint(w want) surface.Surface {
	merging := slices.ContainsFunc(r.pending(state.Implementer, w.task.ID), func(q message) bool { return q.onto != "" })
	if w.unit == nil || merging && (w.running || w.job != nil && w.job.Onto != "") {
		return surface.Surface{"."}
	}
	return w.unit.Item.Surface
}

func urgency(w want) int {
	switch {
	case w.job.Onto != "":
		return 2
	case w.task.Status != state.TaskPending:
		return 1
	}
	return 0
}

// deadlock says why none of the waiting builders can ever start.
func (r *run) deadlock(builders []want) string {
	var ids []string
	for _, w := range builders {
		for _, id := range w.unit.Item.DependsOn {
			if r.State.Task(id) == nil {
				return fmt.Sprintf("task %s depends on %s, which is no task of the run — re-plan, or mend depends_on", w.task.ID, id)
			}
		}
		ids = append(ids, w.task.ID)
	}
	return fmt.Sprintf("tasks %s wait in a dependency cycle — re-plan, or mend depends_on", strings.Join(ids, ", "))
}

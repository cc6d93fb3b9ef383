package lint

import (
	"regexp"
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
)

func taskRules() []Rule {
	return []Rule{{
		Class:  "task-graph",
		Demand: "Tasks depend only on tasks that exist, and never on themselves.",
		Why:    "A task in a cycle, or behind a task that does not exist, can never start.",
		Detail: "Checked in a run's folder. The plan's table, too, may name only tasks that have a work item. " +
			"There, --fix completes a number such as 01 that starts one task's id. A run has at most 500 tasks.",
		Wrong: "depends_on: [01-parsr]", Right: "depends_on: [01-parser]",
		apply: taskGraph,
	}, {
		Class: "surface-overlap", Advisory: true,
		Demand: "Two tasks that may change the same file are ordered by depends_on.",
		Why:    "Tasks that share a file cannot run side by side, so say which comes first.",
		Detail: "Checked in a run's folder. It is advisory because two globs may only seem to overlap.",
		Wrong:  "file_contact_surface: [slug/]\ndepends_on: []", Right: "file_contact_surface: [slug/]\ndepends_on: [01-slug]",
		apply: surfaceOverlaps,
	}}
}

func taskGraph(s *subject) {
	l := s.links
	if s.plan != nil && l.knowsTasks() {
		for _, row := range s.plan.Mapping {
			mappedTasks(s, row)
		}
	}
	if s.item == nil {
		return
	}
	if len(l.Items) > state.MaxTasks {
		if s.item == l.Items[state.MaxTasks] {
			s.reportNode(nil, "", "the run has %d tasks, above the limit of %d", len(l.Items), state.MaxTasks)
		}
		return
	}
	self := slices.Index(l.Items, s.item)
	for i, n := range artifact.Entries(s.key("depends_on")) {
		id := s.item.DependsOn[i]
		switch other := l.position(id); {
		case id == s.item.ID:
			s.reportNode(n, id, "%s depends on itself", id)
		case other < 0 && s.linked && l.knowsTasks():
			s.reportNode(n, id, "depends_on names %s, which has no work item%s", artifact.Shorten(id), l.suggestTask(id))
		case other >= 0 && l.waitsFor(other, self):
			s.reportNode(n, id, "%s and %s wait for each other", s.item.ID, id)
		}
	}
}

func mappedTasks(s *subject, row artifact.Mapping) {
	for _, id := range row.Tasks {
		// Other words in the cell are remarks.
		if id[0] < '0' || id[0] > '9' || s.links.task(id) != nil {
			continue
		}
		item := s.links.meant(id)
		if item == nil {
			s.report(row.At, id, "the table names task %s, which has no work item%s", artifact.Shorten(id), s.links.suggestTask(id))
			continue
		}
		f := s.report(row.At, id, "the table names task %s by its number alone", item.ID)
		if at := regexp.MustCompile(`(?:^|[^\w.-])(` + id + `)(?:$|[^\w-])`).FindStringSubmatchIndex(s.doc.Markdown.Text(row.Cell)); at != nil {
			f.edit = new(replace(row.Cell.Start+at[2], row.Cell.Start+at[3], item.ID))
		}
	}
}

// maxSuggestions bounds the search for near misses, which compares with every task.
const maxSuggestions = 20

func (l *links) suggestTask(id string) string {
	if l.suggestions++; l.suggestions > maxSuggestions || len(id) > state.MaxSlugLength {
		return ""
	}
	ids := make([]string, len(l.Items))
	for i, item := range l.Items {
		ids[i] = item.ID
	}
	return fault.Suggest(id, ids)
}

func surfaceOverlaps(s *subject) {
	l := s.links
	if s.item == nil || len(s.item.Surface) == 0 || len(l.Items) > state.MaxTasks {
		return
	}
	self := slices.Index(l.Items, s.item)
	for i, other := range l.Items[:self] {
		if len(other.Surface) > 0 && !l.waitsFor(self, i) && !l.waitsFor(i, self) && surface.Surface(s.item.Surface).Overlaps(other.Surface) {
			s.reportNode(s.key("file_contact_surface"), other.ID, "%s and %s may change the same file, and neither depends on the other", s.item.ID, other.ID)
		}
	}
}

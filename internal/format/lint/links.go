package lint

import (
	"strings"

	"github.com/stile/stile/internal/format/artifact"
)

// links is a run with the indexes that its artifacts' rules share, each built on first use.
type links struct {
	*artifact.Run
	definitions map[string]string
	index       map[string]int // of Items, by id
	reach       [][]bool
	suggestions int // made so far
}

// defines reports whether an id is defined, and whether the artifact that would define it is at hand.
func (l *links) defines(id string) (defined, known bool) {
	if l.definitions == nil {
		l.definitions = artifact.Definitions(l.Spec, l.Plan)
	}
	_, defined = l.definitions[id]
	if id[0] == 'A' && id[1] == 'D' {
		return defined, l.Plan != nil && l.Plan.Err == nil
	}
	return defined, l.Spec != nil && l.Spec.Err == nil
}

// position returns the index of the first work item with an id, or -1.
func (l *links) position(id string) int {
	if l.index == nil {
		l.index = make(map[string]int, len(l.Items))
		for i := len(l.Items) - 1; i >= 0; i-- {
			l.index[l.Items[i].ID] = i
		}
	}
	if i, ok := l.index[id]; ok {
		return i
	}
	return -1
}

// task returns the first work item with an id, or nil.
func (l *links) task(id string) *artifact.WorkItem {
	if i := l.position(id); i >= 0 {
		return l.Items[i]
	}
	return nil
}

// meant returns the work item that a plan's table means by a word: its id, or
// a number such as 01 that starts no other id. It returns nil if there is none.
func (l *links) meant(word string) *artifact.WorkItem {
	found := l.task(word)
	if found != nil || strings.Trim(word, "0123456789") != "" {
		return found
	}
	for _, item := range l.Items {
		if strings.HasPrefix(item.ID, word+"-") {
			if found != nil && found.ID != item.ID {
				return nil
			}
			found = item
		}
	}
	return found
}

// knowsTasks reports whether an id that names no work item is certainly wrong.
func (l *links) knowsTasks() bool { return len(l.Items) > 0 && l.task("") == nil }

// waitsFor reports whether a path of depends_on leads from one item to another.
func (l *links) waitsFor(from, to int) bool {
	if l.reach == nil {
		l.reach = l.closure()
	}
	return l.reach[from][to]
}

func (l *links) closure() [][]bool {
	edges := make([][]int, len(l.Items))
	for i, item := range l.Items {
		seen := make([]bool, len(l.Items))
		for _, id := range item.DependsOn {
			if j := l.position(id); j >= 0 && !seen[j] {
				seen[j], edges[i] = true, append(edges[i], j)
			}
		}
	}
	reach := make([][]bool, len(l.Items))
	for i := range reach {
		reach[i] = make([]bool, len(l.Items))
		for queue := []int{i}; len(queue) > 0; queue = queue[1:] {
			for _, j := range edges[queue[0]] {
				if !reach[i][j] {
					reach[i][j], queue = true, append(queue, j)
				}
			}
		}
	}
	return reach
}

package web

import (
	"fmt"

	"github.com/stile/stile/internal/run/view"
)

// The size of a task's box, and the room between two, in pixels.
const (
	nodeWidth, nodeHeight = 228, 68
	columnGap, rowGap     = 64, 12
)

// graph is a drawing of tasks, each to the right of all that it depends on.
type graph struct {
	Width, Height int
	Nodes         []node
	Edges         []string // SVG paths
}

type node struct {
	view.Work
	X, Y, Width, Height int
}

// layOut draws any plan: a dependency that is unknown, or closes a cycle, moves no task.
func layOut(tasks []view.Work) graph {
	index := make(map[string]int, len(tasks))
	for i, task := range tasks {
		index[task.ID] = i
	}
	depths := make([]int, len(tasks)) // from 1; zero is not yet reached
	var depth func(i int) int
	depth = func(i int) int {
		if depths[i] == 0 {
			depths[i] = 1
			for _, id := range tasks[i].DependsOn {
				if before, ok := index[id]; ok && before != i {
					depths[i] = max(depths[i], depth(before)+1)
				}
			}
		}
		return depths[i]
	}
	var g graph
	rows := map[int]int{}
	for i, task := range tasks {
		column := depth(i) - 1
		n := node{task, column * (nodeWidth + columnGap), rows[column] * (nodeHeight + rowGap), nodeWidth, nodeHeight}
		rows[column]++
		g.Nodes, g.Width, g.Height = append(g.Nodes, n), max(g.Width, n.X+nodeWidth), max(g.Height, n.Y+nodeHeight)
	}
	for _, to := range g.Nodes {
		for _, id := range to.DependsOn {
			if i, ok := index[id]; ok {
				x, y, endY := g.Nodes[i].X+nodeWidth, g.Nodes[i].Y+nodeHeight/2, to.Y+nodeHeight/2
				g.Edges = append(g.Edges, fmt.Sprintf("M%d %dC%d %[2]d %[4]d %d %d %[5]d", x, y, x+columnGap/2, to.X-columnGap/2, endY, to.X))
			}
		}
	}
	return g
}

package web

import (
	"testing"

	"github.com/stile/stile/internal/run/view"
)

func TestLayOut(t *testing.T) {
	t.Parallel()
	task := func(id string, after ...string) view.Work {
		return view.Work{WorkItem: view.WorkItem{ID: id, DependsOn: after}}
	}
	g := layOut([]view.Work{task("c", "a", "b"), task("b", "a"), task("a", "unknown"), task("x", "y"), task("y", "x", "y")})
	if c, b, a := g.Nodes[0], g.Nodes[1], g.Nodes[2]; a.X != 0 || b.X <= a.X || c.X <= b.X {
		t.Errorf("a, b and c are at %d, %d and %d", a.X, b.X, c.X)
	}
	taken := map[[2]int]bool{}
	for _, n := range g.Nodes {
		if taken[[2]int{n.X, n.Y}] || n.X+n.Width > g.Width || n.Y+n.Height > g.Height {
			t.Errorf("%s is hidden at %d,%d", n.ID, n.X, n.Y)
		}
		taken[[2]int{n.X, n.Y}] = true
	}
}

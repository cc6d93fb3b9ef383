package view

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
)

// measureLag counts how far each unfinished run is behind its base, and reports
// whether any row changed. What git cannot count, as in a shallow clone, is zero.
func measureLag(ctx context.Context, rows []*row, bases *bases) (changed bool) {
	byTip := map[string][]*row{}
	for _, r := range rows {
		if tip := bases.of(ctx, r.Base).tip; r.LagAt != tip && !r.Run.Landed && r.Run.Phase != state.PhaseClosed {
			byTip[tip] = append(byTip[tip], r)
		}
	}
	for tip, rows := range byTip {
		findForks(ctx, bases.store.Repo, tip, rows)
		counts := map[string]int{tip: 0, "": 0}
		for _, r := range rows {
			key := strings.Join(r.Forks, " ")
			if _, ok := counts[key]; !ok {
				out, _ := bases.store.Repo.Run(ctx, append([]string{"rev-list", "--count", tip, "--not"}, r.Forks...)...)
				counts[key], _ = strconv.Atoi(out)
			}
			run := *r.Run
			run.Behind = counts[key]
			r.Run, r.LagAt = &run, tip
		}
	}
	return len(byTip) > 0
}

// findForks finds where each run left the base. A run of Stile's says so
// itself; all the others share one walk.
func findForks(ctx context.Context, repo *git.Repo, tip string, rows []*row) {
	var unknown []*row
	var request strings.Builder
	for _, r := range rows {
		if record.IsObjectID(r.Base.Commit) {
			r.Forks = []string{r.Base.Commit}
		} else if r.Forks == nil {
			unknown = append(unknown, r)
			request.WriteString(r.Commit + "\n")
		}
	}
	if len(unknown) == 0 {
		return
	}
	out, err := repo.Exec(ctx, git.Cmd{Args: []string{"rev-list", "--parents", "--stdin", "^" + tip}, Stdin: strings.NewReader(request.String())})
	if err != nil {
		return
	}
	parents := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		ids := strings.Fields(line)
		parents[ids[0]] = ids[1:]
	}
	for _, r := range unknown {
		seen := map[string]bool{}
		for queue := []string{r.Commit}; len(queue) > 0; queue = queue[1:] {
			id := queue[0]
			if above, own := parents[id]; own && !seen[id] {
				queue = append(queue, above...)
			} else if !seen[id] {
				r.Forks = append(r.Forks, id)
			}
			seen[id] = true
		}
		slices.Sort(r.Forks)
	}
}

package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/view"
)

const pageSize = 50

// paging places a page in its list.
type paging struct {
	Page  int `json:"page"` // from 1
	Pages int `json:"pages"`
	Total int `json:"total"`

	query url.Values
}

// Link returns the address of the page that is some steps on, or "" if there is none.
func (p paging) Link(steps int) string {
	if to := p.Page + steps; 1 <= to && to <= p.Pages {
		p.query.Set("page", strconv.Itoa(to))
		return "?" + p.query.Encode()
	}
	return ""
}

// paged returns the page of a list that the request asks for, or the last if it has shrunk.
func paged[T any](v *visit, list []T, size int) ([]T, paging, error) {
	asked := cmp.Or(v.FormValue("page"), "1")
	page, err := strconv.Atoi(asked)
	if err != nil || page < 1 {
		return nil, paging{}, fault.Usagef("page must be a number from 1, not %q", asked)
	}
	p := paging{Pages: max(1, (len(list)+size-1)/size), Total: len(list), query: v.URL.Query()}
	p.Page = min(page, p.Pages)
	return list[(p.Page-1)*size : min(len(list), p.Page*size)], p, nil
}

type inbox struct {
	Items  []view.Item       `json:"items"`
	Titles map[string]string `json:"titles"` // by slug
	All    bool              `json:"all"`
	Paging paging            `json:"paging"`
}

func (v *visit) inbox() (in inbox, err error) {
	runs, err := v.runs()
	if err != nil {
		return in, err
	}
	who := v.me()
	in.All = v.FormValue("all") != ""
	who.All = who.All || in.All
	if in.Items, in.Paging, err = paged(v, v.viewer.Inbox(runs, who), pageSize); err != nil {
		return in, err
	}
	in.Titles = map[string]string{}
	for _, item := range in.Items {
		if at, found := slices.BinarySearchFunc(runs, item.Slug, func(r view.Run, slug string) int { return strings.Compare(r.Slug, slug) }); found {
			in.Titles[item.Slug] = runs[at].Title
		}
	}
	return in, nil
}

type portfolio struct {
	view.Status
	Titles map[string]string `json:"titles"`
	Query  string            `json:"q"`
	Show   string            `json:"show"`
	// Groups count the runs that match Query, whichever group is shown.
	Groups []group `json:"groups"`
	Paging paging  `json:"paging"`
}

type group struct {
	Name string `json:"name"`
	Runs int    `json:"runs"`
}

const everyRun = "all"

func groupOf(run view.Run) string {
	switch {
	case run.Waits():
		return "waiting"
	case run.Phase.Terminal():
		return string(run.Phase)
	}
	return "working"
}

func (v *visit) portfolio() (p portfolio, err error) {
	p = portfolio{Query: v.FormValue("q"), Show: cmp.Or(v.FormValue("show"), everyRun)}
	p.EngineAlive, p.RemoteProblem = v.pulse.engine, v.offline
	names := []string{everyRun, "waiting", "working", string(state.PhaseDone), string(state.PhaseClosed)}
	if !slices.Contains(names, p.Show) {
		return p, fault.Usagef("show must be one of %s, not %q", strings.Join(names, ", "), p.Show)
	}
	runs, err := v.runs()
	if err != nil {
		return p, err
	}
	counts, words, shown := map[string]int{}, strings.Fields(strings.ToLower(p.Query)), []*view.Run{}
	for i, run := range runs {
		if !matches(run, words) {
			continue
		}
		counts[everyRun]++
		counts[groupOf(run)]++
		if p.Show == everyRun || p.Show == groupOf(run) {
			shown = append(shown, &runs[i])
		}
	}
	for _, name := range names {
		p.Groups = append(p.Groups, group{name, counts[name]})
	}
	slices.SortStableFunc(shown, func(a, b *view.Run) int { return strings.Compare(b.Updated, a.Updated) })
	if shown, p.Paging, err = paged(v, shown, pageSize); err != nil {
		return p, err
	}
	p.Runs, p.Titles = make([]view.Run, len(shown)), map[string]string{}
	for i, run := range shown {
		p.Runs[i], p.Titles[run.Slug] = *run, run.Title
	}
	return p, nil
}

// matches reports whether each word is somewhere in what a run's row shows, or in its owner or branch.
func matches(run view.Run, words []string) bool {
	if len(words) == 0 {
		return true
	}
	shown := []string{run.Slug, run.Title, run.Branch, run.Owner, run.Standing(), string(run.Phase), string(run.Profile)}
	if run.Problem != nil {
		shown = append(shown, *run.Problem)
	}
	text := strings.ToLower(strings.Join(shown, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

package web

import (
	"net/http"
	"path/filepath"
	"sync"

	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
)

// visit is one request, and the repository as it stood when that came.
type visit struct {
	*http.Request
	pulse    pulse
	offline  string
	readOnly bool
	store    *record.Store
	viewer   *view.Viewer
	runs     func() ([]view.Run, error)
	me       func() view.Audience
	// run is set once the run that the path names has been loaded.
	run *view.Detail
}

// visit reads the settings afresh. If they have become unreadable it says so,
// and returns a visit on those of the launch, on which the error can be shown.
func (s *Server) visit(r *http.Request) (*visit, error) {
	// The pulse is taken first, so that a page is never newer than it claims.
	v := &visit{Request: r, pulse: s.hub.pulse(), offline: s.hub.remoteProblem(), readOnly: s.ReadOnly(), store: s.store}
	fresh, err := s.store.Reload(r.Context())
	if err == nil {
		v.store = fresh
	}
	v.viewer = s.viewer.With(v.store)
	v.runs = sync.OnceValues(func() ([]view.Run, error) { return v.viewer.Runs(r.Context()) })
	v.me = sync.OnceValue(func() view.Audience { return v.viewer.Me(r.Context()) })
	return v, err
}

// frame is what every page's template is given.
type frame struct {
	Page string
	Data any // the page's own view

	Path          string
	Repository    string
	RepositoryID  string // tells what the browser keeps for it from what it keeps for another
	Person        string
	Waiting       int
	EngineAlive   bool
	RemoteProblem string
	ReadOnly      bool
	Version       string
	Run           *view.Detail // on the pages of a run
}

// Offers returns the moves that the page may offer, out of some. It has none where it is read-only.
func (f frame) Offers(moves []next.Move) offers {
	if f.ReadOnly {
		return nil
	}
	return offered(moves)
}

// Action returns the address to which a form posts a decision on the page's run.
func (f frame) Action(verb next.Verb) string { return "/api/runs/" + f.Run.Slug + "/" + string(verb) }

func (v *visit) frame(page string, data any) frame {
	// Without the count the page is still of use, and the inbox reports the fault.
	runs, _ := v.runs()
	return frame{
		Page: page, Data: data, Path: v.URL.Path, Repository: filepath.Base(v.store.Repo.Dir), Person: v.me().Person.Name,
		RepositoryID: short(record.Digest(v.store.Repo.Dir)),
		Waiting:      len(v.viewer.Inbox(runs, v.me())), EngineAlive: v.pulse.engine, RemoteProblem: v.offline,
		ReadOnly: v.readOnly, Version: v.pulse.version, Run: v.run,
	}
}

package web

import (
	"net/http"
	"path/filepath"
	"sync"

	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
)

// visit is one request, and the repository as it stood when that came.
type visit struct {
	*http.Request
	pulse   pulse
	offline string
	store   *record.Store
	viewer  *view.Viewer
	runs    func() ([]view.Run, error)
	me      func() view.Audience
	// run is set once the run that the path names has been loaded.
	run *view.Detail
}

// visit reads the settings afresh. If they have become unreadable it says so,
// and returns a visit on those of the launch, on which the error can be shown.
func (s *Server) visit(r *http.Request) (*visit, error) {
	// The pulse is taken first, so that a page is never newer than it claims.
	v := &visit{Request: r, pulse: s.hub.pulse(), offline: s.hub.remoteProblem(), store: s.store}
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
	Person        string
	Waiting       int
	EngineAlive   bool
	RemoteProblem string
	ReadOnly      bool
	Version       string
	Run           *view.Detail // on the pages of a run
}

func (s *Server) frame(v *visit, page string, data any) frame {
	// Without the count the page is still of use, and the inbox reports the fault.
	runs, _ := v.runs()
	return frame{
		Page: page, Data: data, Path: v.URL.Path, Repository: filepath.Base(v.store.Repo.Dir), Person: v.me().Person.Name,
		Waiting: len(v.viewer.Inbox(runs, v.me())), EngineAlive: v.pulse.engine, RemoteProblem: v.offline,
		ReadOnly: s.ReadOnly(), Version: v.pulse.version, Run: v.run,
	}
}

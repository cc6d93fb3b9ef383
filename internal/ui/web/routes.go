package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/stile/stile/internal/run/view"
)

// route is a view, served as a page at its path and as JSON under /api.
type route struct {
	path, page string
	load       func(*visit) (any, error)
}

// viewAt erases a view's type, which only templates and JSON go on to read.
func viewAt[T any](path, page string, load func(*visit) (T, error)) route {
	return route{path, page, func(v *visit) (any, error) { return load(v) }}
}

func views() []route {
	return []route{
		viewAt("/inbox", "inbox", (*visit).inbox),
		viewAt("/runs", "portfolio", (*visit).portfolio),
		viewAt("/metrics", "metrics", func(v *visit) (view.Metrics, error) { return v.viewer.Metrics(v.Context()) }),
		viewAt("/new", "new", (*visit).defaults),
		viewAt("/runs/{slug}", "run", (*visit).detail),
		viewAt("/runs/{slug}/gates/{gate}", "packet", (*visit).packet),
		viewAt("/runs/{slug}/diff", "diff", (*visit).diff),
		viewAt("/runs/{slug}/history", "history", (*visit).history),
		viewAt("/runs/{slug}/files/{name...}", "file", (*visit).file),
	}
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, r := range views() {
		mux.Handle("GET "+r.path, s.show(r))
		mux.Handle("GET /api"+r.path, s.show(r))
	}
	mux.Handle("GET /{$}", s.show(views()[0]))
	mux.Handle("GET /api/events", s.hub)
	mux.Handle("GET /assets/", assets())
	for path, act := range actions() {
		mux.Handle("POST /api"+path, s.decide(act))
	}
	mux.Handle("POST /api/runs/{slug}/route", posted(s, routeOf))
	mux.Handle("/", s.show(route{load: func(v *visit) (any, error) {
		return nil, missing{errors.New("there is nothing at " + v.Method + " " + v.URL.Path)}
	}}))
	return mux
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

func (s *Server) show(r route) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		var data any
		v, err := s.visit(request)
		if err == nil {
			data, err = r.load(v)
		}
		switch {
		case isAPI(request) && err != nil:
			writeJSON(w, statusOf(err), problemOf(err))
		case isAPI(request):
			writeJSON(w, http.StatusOK, data)
		case err != nil:
			writePage(w, statusOf(err), v.frame("problem", problemOf(err)))
		default:
			writePage(w, http.StatusOK, v.frame(r.page, data))
		}
	}
}

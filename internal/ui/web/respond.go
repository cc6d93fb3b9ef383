package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"net/http"
	"sync"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/report"
	"github.com/stile/stile/internal/run/decision"
)

//go:embed templates assets
var embedded embed.FS

// templates are parsed at the first page, so that other commands start no slower.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs()).ParseFS(embedded, "templates/*.html"))
})

func assets() http.Handler { return http.FileServerFS(embedded) }

// problem is the answer to a request that failed.
type problem struct {
	Error string `json:"error"`
	// Findings are those of a file that was refused.
	Findings []agc.Finding `json:"findings,omitempty"`
}

func problemOf(err error) problem {
	p := problem{Error: reword(err.Error())}
	if bad, ok := errors.AsType[*decision.Malformed](err); ok {
		p.Findings = bad.Findings
	}
	return p
}

// missing marks the error for a path that names nothing.
type missing struct{ error }

// orMissing takes a usage error from looking up a part of the path as a missing page.
func orMissing(err error) error {
	if err != nil && fault.KindOf(err) == fault.Usage {
		return missing{err}
	}
	return err
}

func statusOf(err error) int {
	if errors.As(err, new(missing)) {
		return http.StatusNotFound
	}
	switch fault.KindOf(err) {
	case fault.Usage:
		return http.StatusBadRequest
	case fault.Refused:
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// writePage passes the whole page through [report.Safe], so that no text on it
// can hide or reorder another.
func writePage(w http.ResponseWriter, status int, f frame) {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, f.Page+".html", f); err != nil {
		http.Error(w, "stile: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, report.Safe(page.String()))
}

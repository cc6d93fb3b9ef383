package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/text/textfile"
)

// sitting is one request to decide something.
type sitting struct {
	*visit
	desk  *decision.Desk
	check decision.Checker
	slug  string
}

// outcome is the answer to a decision that was made.
type outcome struct {
	Slug     string   `json:"slug"`
	Done     string   `json:"done"` // what happened, as a clause
	Warnings []string `json:"warnings,omitempty"`
}

// action makes a decision from a request's body.
type action func(ctx context.Context, s sitting, body io.Reader) (outcome, error)

// taking gives an action its body as a value. An empty body is the zero value.
func taking[T any](do func(context.Context, sitting, T) (outcome, error)) action {
	return func(ctx context.Context, s sitting, body io.Reader) (outcome, error) {
		var request T
		decoder := json.NewDecoder(body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil && !errors.Is(err, io.EOF) {
			return outcome{}, badBody(err)
		}
		return do(ctx, s, request)
	}
}

// badBody words a decoding error without Go's names.
func badBody(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return fault.Usagef("read the request's JSON: %s", strings.TrimPrefix(err.Error(), "json: "))
	case wrong.Field == "":
		return fault.Usagef("the request must be a JSON object")
	}
	return fault.Usagef("the request's %s cannot be a JSON %s", wrong.Field, wrong.Value)
}

func (s *Server) decide(act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// A closed tab must not leave a decision half made. Escapes can double a file's size.
		done, err := s.sit(context.WithoutCancel(r.Context()), r, http.MaxBytesReader(w, r.Body, 2*textfile.MaxSize), act)
		if err != nil {
			writeJSON(w, statusOf(err), problemOf(err))
			return
		}
		writeJSON(w, http.StatusOK, done)
	}
}

func (s *Server) sit(ctx context.Context, r *http.Request, body io.Reader, act action) (outcome, error) {
	v, err := s.visit(r)
	if err != nil {
		return outcome{}, err
	}
	desk, err := decision.Open(ctx, v.store)
	if err != nil {
		return outcome{}, err
	}
	slug := r.PathValue("slug")
	done, err := act(ctx, sitting{v, desk, s.check, slug}, body)
	// Asked only now, since a decision fetches and so may know a run that was not here before.
	if err != nil && slug != "" {
		if _, found, lookup := v.store.Locate(ctx, slug); lookup == nil && !found {
			err = orMissing(err)
		}
	}
	return done, err
}

// did returns the outcome of a decision on the sitting's run.
func (s sitting) did(what string, err error) (outcome, error) {
	return outcome{Slug: s.slug, Done: what}, err
}

package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/text/textfile"
)

// call is one request to decide something.
type call struct {
	*visit
	Checkers
	desk *decision.Desk
	slug string
}

// outcome is the answer to a decision that was accepted.
type outcome struct {
	Slug     string   `json:"slug"`
	Done     string   `json:"done"`          // what happened, as a clause
	Now      string   `json:"now,omitempty"` // where that leaves the run, as a sentence
	Warnings []string `json:"warnings,omitempty"`
}

// action makes a decision from a request's body.
type action func(ctx context.Context, c call, body io.Reader) (outcome, error)

// taking gives an action its body as a value.
func taking[T any](do func(context.Context, call, T) (outcome, error)) action {
	return func(ctx context.Context, c call, body io.Reader) (outcome, error) {
		request, err := decode[T](body)
		if err != nil {
			return outcome{}, err
		}
		return do(ctx, c, request)
	}
}

// decode reads a request's body. An empty one is the zero value. Its errors have none of Go's names.
func decode[T any](body io.Reader) (request T, err error) {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&request)
	switch wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err); {
	case err == nil || errors.Is(err, io.EOF):
		return request, nil
	case !mistyped:
		return request, fault.Usagef("read the request's JSON: %s", strings.TrimPrefix(err.Error(), "json: "))
	case wrong.Field == "":
		return request, fault.Usagef("the request must be a JSON object")
	default:
		return request, fault.Usagef("the request's %s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
}

// posted answers a POST with what a function makes of its body.
func posted[T any](s *Server, answer func(*visit, io.Reader) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var result T
		// A closed tab must not leave a decision half made.
		v, err := s.visit(r.WithContext(context.WithoutCancel(r.Context())))
		if err == nil {
			// Escapes can double a file's size.
			result, err = answer(v, http.MaxBytesReader(w, r.Body, 2*textfile.MaxSize))
		}
		if err != nil {
			writeJSON(w, statusOf(err), problemOf(err))
			return
		}
		writeJSON(w, http.StatusOK, result)
	}
}

func (s *Server) decide(act action) http.HandlerFunc {
	return posted(s, func(v *visit, body io.Reader) (outcome, error) {
		ctx, slug := v.Context(), v.PathValue("slug")
		desk, err := decision.Open(ctx, v.store)
		if err != nil {
			return outcome{}, err
		}
		// Asked only now, since opening the desk fetches, and may bring a run that was not here.
		var before *snapshot.Snapshot
		if slug != "" {
			if before, err = v.viewer.Find(ctx, slug); err != nil {
				return outcome{}, orMissing(err)
			}
		}
		done, err := act(ctx, call{v, s.checkers, desk, slug}, body)
		if err != nil {
			return outcome{}, err
		}
		// The decision is made, whether or not the run can be read again.
		if after, err := v.viewer.Readable(ctx, done.Slug); err == nil && before != nil {
			done.compare(before, after, v.viewer.Summary(ctx, after), v.pulse.engine)
		}
		return done, nil
	})
}

// did returns the outcome of a decision on the call's run.
func (c call) did(what string, err error) (outcome, error) {
	return outcome{Slug: c.slug, Done: what}, err
}

// resumed is a claim that holds only if nothing else stops the run.
const resumed = "resumed"

// compare holds an outcome to what the record shows, and says where the run now stands.
func (o *outcome) compare(before, after *snapshot.Snapshot, run view.Run, engine bool) {
	stopped := slices.ContainsFunc(run.Items, func(item view.Item) bool { return item.Kind != next.KindGate && item.Kind != next.KindReady })
	switch {
	case len(after.Decisions) == len(before.Decisions) && after.Landed() == before.Landed():
		o.Done = "nothing was changed"
	case o.Done == resumed && stopped:
		o.Done = "still stopped"
	}
	switch {
	case len(run.Items) > 0:
		o.Now = "It waits for a person: " + reword(run.Items[0].Summary)
	case run.Phase.Terminal():
	case !engine:
		o.Now = "It goes on once an engine is running."
	case before.State.Phase == state.PhasePaused && !before.State.Staged() && run.Phase != state.PhasePaused:
		o.Now = "Its pause is lifted, and its jobs go on."
	}
}

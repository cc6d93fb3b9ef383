package web

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

func actions() map[string]action {
	return map[string]action{
		"/runs":                 taking(stage),
		"/runs/{slug}/arm":      taking(arm),
		"/runs/{slug}/approve":  taking(approve),
		"/runs/{slug}/decline":  taking(decline),
		"/runs/{slug}/resolve":  taking(resolve),
		"/runs/{slug}/pause":    taking(pause),
		"/runs/{slug}/tell":     taking(tell),
		"/runs/{slug}/withdraw": taking(withdraw),
		"/runs/{slug}/resume":   taking(resume),
		"/runs/{slug}/close":    taking(closeRun),
		"/runs/{slug}/reopen":   taking(reopen),
		"/runs/{slug}/edit":     taking(edit),
		"/runs/{slug}/revise":   taking(revise),
		"/runs/{slug}/update":   taking(update),
		"/runs/{slug}/land":     taking(land),
	}
}

// parseIf parses a field, unless it was left out.
func parseIf[T any](value string, parse func(string) (T, error)) (parsed T, err error) {
	if value == "" {
		return parsed, nil
	}
	return parse(value)
}

type staging struct {
	Intent     string   `json:"intent"`
	Brief      string   `json:"brief"`
	Slug       string   `json:"slug"`
	Profile    string   `json:"profile"`
	Base       string   `json:"base"`
	Checks     []string `json:"checks"`
	Surface    []string `json:"surface"`
	BudgetUSD  *float64 `json:"budget_usd"`
	BudgetJobs int      `json:"budget_jobs"`
	Key        string   `json:"key"`
}

func stage(ctx context.Context, c call, r staging) (outcome, error) {
	profile, err := parseIf(r.Profile, state.ParseProfile)
	if err != nil {
		return outcome{}, err
	}
	draft := decision.Draft{Intent: r.Intent, Slug: r.Slug, Profile: profile, Base: r.Base, Checks: r.Checks, Surface: r.Surface, BudgetUSD: r.BudgetUSD, BudgetJobs: r.BudgetJobs, Key: r.Key}
	if r.Brief != "" {
		draft.Brief, draft.BriefPath = []byte(r.Brief), snapshot.BriefFile
	}
	staged, err := c.desk.Stage(ctx, draft)
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Slug: staged.Run.Slug, Done: "staged", Warnings: staged.Warnings}
	if staged.Existed {
		done.Done = "already exists"
	}
	return done, nil
}

func arm(ctx context.Context, c call, _ struct{}) (outcome, error) {
	_, err := c.desk.Arm(ctx, c.slug, "")
	return c.did("armed", err)
}

// verdict is the body of both an approval and a decline.
type verdict struct {
	Gate   string `json:"gate"`
	Packet string `json:"packet"`
	Note   string `json:"note"`
	Hold   string `json:"hold"`
	Burden string `json:"burden"` // of an approval

	// These two are of a decline of the change.
	Tasks    []string        `json:"tasks"`
	Comments []trust.Comment `json:"comments"`
}

func (r verdict) gate() (state.GateID, error) {
	if r.Packet == "" {
		return "", fault.Usagef("packet is required: the digest of the packet that you saw")
	}
	return state.ParseGate(r.Gate)
}

func approve(ctx context.Context, c call, r verdict) (outcome, error) {
	gate, badGate := r.gate()
	burden, badBurden := parseIf(r.Burden, state.ParseBurden)
	if err := cmp.Or(badGate, badBurden); err != nil {
		return outcome{}, err
	}
	if len(r.Comments) > 0 {
		return outcome{}, fault.Usagef("only a decline sends comments")
	}
	_, err := c.desk.Approve(ctx, decision.Approval{Slug: c.slug, Gate: gate, Burden: burden, Notes: r.Note, Packet: r.Packet, Hold: r.Hold})
	return c.did(string(gate)+" approved", err)
}

func decline(ctx context.Context, c call, r verdict) (outcome, error) {
	gate, err := r.gate()
	if err == nil {
		_, err = c.desk.Decline(ctx, decision.Refusal{Slug: c.slug, Gate: gate, Reason: r.Note, Comments: r.Comments, Tasks: r.Tasks, Packet: r.Packet, Hold: r.Hold})
	}
	return c.did(string(gate)+" declined", err)
}

type resolution struct {
	Index       *int   `json:"index"`
	Note        string `json:"note"`
	Disposition string `json:"disposition"`
	Answer      string `json:"answer"`
	Hold        string `json:"hold"`
}

func resolve(ctx context.Context, c call, r resolution) (outcome, error) {
	if r.Index == nil {
		return outcome{}, fault.Usagef("index is required: the escalation to resolve")
	}
	disposition, badDisposition := parseIf(r.Disposition, state.ParseDisposition)
	answer, badAnswer := parseIf(r.Answer, state.ParseAnswer)
	if err := cmp.Or(badDisposition, badAnswer); err != nil {
		return outcome{}, err
	}
	_, err := c.desk.Resolve(ctx, decision.Resolution{Slug: c.slug, Index: *r.Index, Note: r.Note, Disposition: disposition, Answer: answer, Hold: r.Hold})
	return c.did(fmt.Sprintf("escalation %d resolved", *r.Index), err)
}

type pausing struct {
	Note string `json:"note"`
	Now  bool   `json:"now"`
}

func pause(ctx context.Context, c call, r pausing) (outcome, error) {
	do := c.desk.Pause
	if r.Now {
		do = c.desk.PauseNow
	}
	_, err := do(ctx, c.slug, r.Note)
	return c.did("paused", err)
}

type message struct {
	Note  string   `json:"note"`
	Tasks []string `json:"tasks"`
}

func tell(ctx context.Context, c call, r message) (outcome, error) {
	s, err := c.desk.Tell(ctx, decision.Message{Slug: c.slug, Text: r.Note, Tasks: r.Tasks})
	if err != nil {
		return outcome{}, err
	}
	requests := s.Requests()
	return c.did("told, as request "+requests[len(requests)-1].ID, nil)
}

type withdrawal struct {
	Request string `json:"request"`
}

func withdraw(ctx context.Context, c call, r withdrawal) (outcome, error) {
	_, err := c.desk.Withdraw(ctx, c.slug, r.Request)
	return c.did(r.Request+" withdrawn", err)
}

// routing is a request as far as it has been written.
type routing struct {
	Note     string          `json:"note"`
	Comments []trust.Comment `json:"comments"`
}

type routed struct {
	Tasks []string `json:"tasks"`
}

// routeOf says which tasks a request would go to. It decides nothing.
func routeOf(v *visit, body io.Reader) (routed, error) {
	r, err := decode[routing](body)
	if err != nil {
		return routed{}, err
	}
	s, err := v.viewer.Readable(v.Context(), v.PathValue("slug"))
	if err != nil {
		return routed{}, orMissing(err)
	}
	tasks, err := decision.Route(v.Context(), v.store, s, r.Note, r.Comments)
	if len(tasks) == 0 {
		tasks = append([]string{}, s.TaskIDs()...)
	}
	return routed{tasks}, err
}

type resumption struct {
	BudgetUSD  *float64 `json:"budget_usd"`
	BudgetJobs int      `json:"budget_jobs"`
}

func resume(ctx context.Context, c call, r resumption) (outcome, error) {
	_, err := c.desk.Resume(ctx, decision.Resumption{Slug: c.slug, LimitUSD: r.BudgetUSD, JobLimit: r.BudgetJobs})
	if r.BudgetUSD != nil || r.BudgetJobs != 0 {
		return c.did("limit set", err)
	}
	return c.did(resumed, err)
}

type closing struct {
	As   string `json:"as"`
	Note string `json:"note"`
}

func closeRun(ctx context.Context, c call, r closing) (outcome, error) {
	_, err := c.desk.Close(ctx, c.slug, r.As, r.Note)
	return c.did("closed", err)
}

func reopen(ctx context.Context, c call, _ struct{}) (outcome, error) {
	_, err := c.desk.Reopen(ctx, c.slug)
	return c.did("reopened", err)
}

type correction struct {
	File string `json:"file"`
	Blob string `json:"blob"`
	Text string `json:"text"`
}

func edit(ctx context.Context, c call, r correction) (outcome, error) {
	run, err := c.readable()
	if err != nil {
		return outcome{}, err
	}
	name, err := decision.Editable(run, r.File)
	if err != nil {
		return outcome{}, err
	}
	if r.Blob != run.Files[name].ID {
		return outcome{}, fault.Refusedf("%s has changed since you began to edit it", name)
	}
	was, err := snapshot.NewLoader(c.store).Read(run, name)
	if err == nil {
		_, err = c.desk.Edit(ctx, decision.Correction{Slug: c.slug, File: name, Content: []byte(r.Text), Was: was[name]})
	}
	return c.did(name+" edited", err)
}

type revision struct {
	To      string   `json:"to"`
	Note    string   `json:"note"`
	Profile string   `json:"profile"`
	Tasks   []string `json:"tasks"`
}

func revise(ctx context.Context, c call, r revision) (outcome, error) {
	to, badPhase := state.ParsePhase(r.To)
	profile, badProfile := parseIf(r.Profile, state.ParseProfile)
	if err := cmp.Or(badPhase, badProfile); err != nil {
		return outcome{}, err
	}
	_, err := c.desk.Revise(ctx, decision.Revision{Slug: c.slug, To: to, Note: r.Note, Tasks: r.Tasks, Profile: profile})
	return c.did("sent back to "+string(to), err)
}

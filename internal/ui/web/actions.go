package web

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/snapshot"
)

func actions() map[string]action {
	return map[string]action{
		"/runs":                taking(stage),
		"/runs/{slug}/arm":     taking(arm),
		"/runs/{slug}/approve": taking(approve),
		"/runs/{slug}/decline": taking(decline),
		"/runs/{slug}/resolve": taking(resolve),
		"/runs/{slug}/pause":   taking(pause),
		"/runs/{slug}/resume":  taking(resume),
		"/runs/{slug}/close":   taking(closeRun),
		"/runs/{slug}/reopen":  taking(reopen),
		"/runs/{slug}/edit":    taking(edit),
		"/runs/{slug}/revise":  taking(revise),
		"/runs/{slug}/update":  taking(update),
		"/runs/{slug}/land":    taking(land),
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

func stage(ctx context.Context, s sitting, r staging) (outcome, error) {
	profile, err := parseIf(r.Profile, state.ParseProfile)
	if err != nil {
		return outcome{}, err
	}
	draft := decision.Draft{Intent: r.Intent, Slug: r.Slug, Profile: profile, Base: r.Base, Checks: r.Checks, Surface: r.Surface, BudgetUSD: r.BudgetUSD, BudgetJobs: r.BudgetJobs, Key: r.Key}
	if r.Brief != "" {
		draft.Brief, draft.BriefPath = []byte(r.Brief), snapshot.BriefFile
	}
	staged, err := s.desk.Stage(ctx, draft)
	if err != nil {
		return outcome{}, err
	}
	done := outcome{staged.Run.Slug, "staged", staged.Warnings}
	if staged.Existed {
		done.Done = "already exists"
	}
	return done, nil
}

func arm(ctx context.Context, s sitting, _ struct{}) (outcome, error) {
	_, err := s.desk.Arm(ctx, s.slug, "")
	return s.did("armed", err)
}

// verdict is the body of both an approval and a decline.
type verdict struct {
	Gate   string   `json:"gate"`
	Packet string   `json:"packet"`
	Note   string   `json:"note"`
	Hold   string   `json:"hold"`
	Burden string   `json:"burden"` // of an approval
	Tasks  []string `json:"tasks"`  // of a decline at G2
}

func (r verdict) gate() (state.GateID, error) {
	if r.Packet == "" {
		return "", fault.Usagef("packet is required: the digest of the packet that you saw")
	}
	return state.ParseGate(r.Gate)
}

func approve(ctx context.Context, s sitting, r verdict) (outcome, error) {
	gate, badGate := r.gate()
	burden, badBurden := parseIf(r.Burden, state.ParseBurden)
	if err := cmp.Or(badGate, badBurden); err != nil {
		return outcome{}, err
	}
	_, err := s.desk.Approve(ctx, decision.Approval{Slug: s.slug, Gate: gate, Burden: burden, Notes: r.Note, Packet: r.Packet, Hold: r.Hold})
	return s.did(string(gate)+" approved", err)
}

func decline(ctx context.Context, s sitting, r verdict) (outcome, error) {
	gate, err := r.gate()
	if err == nil {
		_, err = s.desk.Decline(ctx, decision.Refusal{Slug: s.slug, Gate: gate, Reason: r.Note, Tasks: r.Tasks, Packet: r.Packet, Hold: r.Hold})
	}
	return s.did(string(gate)+" declined", err)
}

type resolution struct {
	Index       *int   `json:"index"`
	Note        string `json:"note"`
	Disposition string `json:"disposition"`
	Answer      string `json:"answer"`
	Hold        string `json:"hold"`
}

func resolve(ctx context.Context, s sitting, r resolution) (outcome, error) {
	if r.Index == nil {
		return outcome{}, fault.Usagef("index is required: the escalation to resolve")
	}
	disposition, badDisposition := parseIf(r.Disposition, state.ParseDisposition)
	answer, badAnswer := parseIf(r.Answer, state.ParseAnswer)
	if err := cmp.Or(badDisposition, badAnswer); err != nil {
		return outcome{}, err
	}
	_, err := s.desk.Resolve(ctx, decision.Resolution{Slug: s.slug, Index: *r.Index, Note: r.Note, Disposition: disposition, Answer: answer, Hold: r.Hold})
	return s.did(fmt.Sprintf("escalation %d resolved", *r.Index), err)
}

type pausing struct {
	Note string `json:"note"`
}

func pause(ctx context.Context, s sitting, r pausing) (outcome, error) {
	_, err := s.desk.Pause(ctx, s.slug, r.Note)
	return s.did("paused", err)
}

type resumption struct {
	BudgetUSD  *float64 `json:"budget_usd"`
	BudgetJobs int      `json:"budget_jobs"`
}

func resume(ctx context.Context, s sitting, r resumption) (outcome, error) {
	_, err := s.desk.Resume(ctx, decision.Resumption{Slug: s.slug, LimitUSD: r.BudgetUSD, JobLimit: r.BudgetJobs})
	return s.did("resumed", err)
}

type closing struct {
	As   string `json:"as"`
	Note string `json:"note"`
}

func closeRun(ctx context.Context, s sitting, r closing) (outcome, error) {
	_, err := s.desk.Close(ctx, s.slug, r.As, r.Note)
	return s.did("closed", err)
}

func reopen(ctx context.Context, s sitting, _ struct{}) (outcome, error) {
	_, err := s.desk.Reopen(ctx, s.slug)
	return s.did("reopened", err)
}

type correction struct {
	File string `json:"file"`
	Blob string `json:"blob"`
	Text string `json:"text"`
}

func edit(ctx context.Context, s sitting, r correction) (outcome, error) {
	run, err := s.readable()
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
	was, err := snapshot.NewLoader(s.store).Read(run, name)
	if err == nil {
		_, err = s.desk.Edit(ctx, decision.Correction{Slug: s.slug, File: name, Content: []byte(r.Text), Was: was[name]})
	}
	return s.did(name+" edited", err)
}

type revision struct {
	To      string   `json:"to"`
	Note    string   `json:"note"`
	Profile string   `json:"profile"`
	Tasks   []string `json:"tasks"`
}

func revise(ctx context.Context, s sitting, r revision) (outcome, error) {
	to, badPhase := state.ParsePhase(r.To)
	profile, badProfile := parseIf(r.Profile, state.ParseProfile)
	if err := cmp.Or(badPhase, badProfile); err != nil {
		return outcome{}, err
	}
	_, err := s.desk.Revise(ctx, decision.Revision{Slug: s.slug, To: to, Note: r.Note, Tasks: r.Tasks, Profile: profile})
	return s.did("sent back to "+string(to), err)
}

func update(ctx context.Context, s sitting, _ struct{}) (outcome, error) {
	u, err := s.desk.Update(ctx, s.slug, s.check)
	done := outcome{Slug: s.slug, Done: "merged " + u.Base}
	switch {
	case u.Current:
		done.Done = "already has all of " + u.Base
	case len(u.Conflicts) > 0:
		done.Done = "conflicts with " + u.Base
		done.Warnings = []string{"An implementer will resolve " + strings.Join(u.Conflicts, ", ") + "."}
	case u.Report != nil && !u.Report.Passed():
		done.Warnings = []string{"It now fails its checks:\n" + u.Report.Text()}
	}
	return done, err
}

type landing struct {
	Squash   bool `json:"squash"`
	NoRecord bool `json:"no_record"`
}

func land(ctx context.Context, s sitting, r landing) (outcome, error) {
	landed, err := s.desk.Land(ctx, decision.Landing{Slug: s.slug, Squash: r.Squash, NoRecord: r.NoRecord}, s.check)
	return s.did(fmt.Sprintf("landed on %s as %.7s", landed.Base.Name, landed.Base.Commit), err)
}

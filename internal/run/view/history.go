package view

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

// History is a run's events, oldest first.
type History struct {
	Events []Event `json:"events"`
}

// Event is one step of a run's history.
type Event struct {
	// Commit is "" for a decision that only the log remembers, as after a squash.
	Commit string    `json:"commit"`
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Actor  Actor     `json:"actor"`
	Text   string    `json:"text"`
	Note   string    `json:"note,omitempty"`
	Hold   string    `json:"hold,omitempty"` // why the decision left the run paused
	// Signature is set for a decision of the log.
	Signature Signature `json:"signature,omitempty"`
}

// Actor says what kind of step an event is.
type Actor string

// The actors.
const (
	Person Actor = "person" // a decision
	Bot    Actor = "bot"    // the engine's bookkeeping
	Other  Actor = "other"  // a commit outside the grammar
)

// Signature says what a decision's signature is worth.
type Signature string

// The worths of a signature.
const (
	Signed    Signature = "signed"
	Unsigned  Signature = "unsigned"
	Untrusted Signature = "untrusted"
)

// SignatureOf returns the worth of a decision, which is nil if Gateline made it.
func SignatureOf(d *snapshot.Decision) Signature {
	switch {
	case d == nil:
		return Unsigned
	case d.Doubt != "":
		return Untrusted
	case d.Signed:
		return Signed
	}
	return Unsigned
}

// History returns a run's history, oldest first.
func (v *Viewer) History(ctx context.Context, s *snapshot.Snapshot) ([]Event, error) {
	commits, err := v.store.History(ctx, s.Run)
	if err != nil {
		return nil, err
	}
	// A rebase changes every id, but keeps the order and the names.
	pending := slices.DeleteFunc(slices.Clone(s.Decisions), func(d snapshot.Decision) bool { return d.Problem != "" })
	var events []Event
	for _, c := range commits {
		event := Event{Commit: c.ID, At: c.Time, By: c.Author.Name, Actor: Other, Text: c.Subject}
		subject, ok := state.ParseSubject(c.Subject)
		if ok {
			_, event.Text, _ = strings.Cut(c.Subject, "): ")
		}
		switch {
		case state.IsBot(c.Author.Name, c.Author.Email):
			event.Actor = Bot
		case ok && subject.Human():
			event.Actor = Person
			if len(pending) > 0 && pending[0].By == subject.By && subject.Verb == pending[0].Action.Verb() {
				event.Signature, event.Note, event.Hold = SignatureOf(&pending[0]), said(pending[0]), pending[0].Hold
				pending = pending[1:]
			}
		}
		events = append(events, event)
	}
	var remembered []Event
	for _, d := range pending {
		at, _ := time.Parse(time.RFC3339, d.At)
		text := strings.TrimSpace(string(d.Action) + " " + string(d.Gate) + d.File + d.To)
		remembered = append(remembered, Event{At: at, By: d.By, Actor: Person, Text: text + " by " + d.By, Note: said(d), Hold: d.Hold, Signature: SignatureOf(&d)})
	}
	return append(remembered, events...), nil
}

// said returns all that a person wrote with a decision: its note, and its comments on lines.
func said(d snapshot.Decision) string {
	lines := []string{d.Note}
	for _, request := range d.Requests {
		if !strings.Contains(d.Note, request.Text) {
			lines = append(lines, request.String())
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

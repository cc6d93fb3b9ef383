package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/view"
	"github.com/stile/stile/internal/ui/terminal"
)

// attendant puts a run's item to the person at the terminal.
type attendant struct {
	*app
	ask terminal.Asker
}

// errQuit is the person's choice to decide later.
var errQuit = errors.New("quit")

// attend reports whether the run may have moved. A refused decision counts, so
// that the person is shown the run as it now is.
func (t *attendant) attend(ctx context.Context, store *record.Store, s *snapshot.Snapshot, item view.Item) (bool, error) {
	desk, err := decision.Open(ctx, store)
	switch {
	case err != nil:
		return false, err
	case item.Index != nil:
		err = t.answer(ctx, desk, s, *item.Index)
	case item.Gate != nil && item.Kind != next.KindPaused && !strings.HasPrefix(item.Next, "stile run"):
		err = t.gate(ctx, store, desk, s, *item.Gate)
	case item.Kind == next.KindStaged:
		t.ask.Say("%s is staged, and not started.", s.Run.Slug)
		if _, err = t.key("[a]rm"); err == nil {
			_, err = desk.Arm(ctx, s.Run.Slug, "")
		}
	default:
		return false, nil
	}
	switch {
	case errors.Is(err, errQuit):
		return false, nil
	case err != nil && fault.KindOf(err) != fault.Internal:
		t.ask.Say("stile: %v", err)
		if _, err := t.key("[l]ook again"); err != nil {
			return false, nil //nolint:nilerr // the person has quit
		}
		return true, nil
	}
	return err == nil, err
}

func (t *attendant) key(choices ...string) (byte, error) {
	key, err := t.ask.Key(choices...)
	if err == nil && key == terminal.Quit {
		err = errQuit
	}
	return key, err
}

func (t *attendant) gate(ctx context.Context, store *record.Store, desk *decision.Desk, s *snapshot.Snapshot, gate state.GateID) error {
	viewer, slug := view.New(store), s.Run.Slug
	packet, err := viewer.Packet(ctx, s, gate)
	if err != nil {
		return err
	}
	fmt.Fprintln(t.Err)
	printer(t.Err).Packet(packet)
	choices := []string{"[a]pprove", "[d]ecline", "[e]dit", "di[f]f"}
	if packet.Obstacle != "" {
		choices = choices[1:]
	}
	// A run that has stopped at a gate it had passed goes back only when asked to.
	if packet.Status == snapshot.Untrusted || s.WorkPhase().Before(s.State.Phase) {
		choices = append(choices, "back to [w]ork")
	}
	for {
		key, err := t.key(choices...)
		switch {
		case err != nil:
			return err
		case key == 'a':
			_, err = desk.Approve(ctx, decision.Approval{Slug: slug, Gate: gate, Packet: packet.Digest})
			return err
		case key == 'w':
			_, err = desk.Resume(ctx, decision.Resumption{Slug: slug})
			return err
		case key == 'e':
			return t.edit(ctx, store, desk, s, gate)
		case key == 'f':
			if err := printDiff(ctx, t.ask.Printer, viewer, s, packet); err != nil {
				return err
			}
			continue
		}
		if reason, err := t.ask.Line("What must change? (Enter alone cancels)"); err != nil {
			return err
		} else if reason != "" {
			_, err = desk.Decline(ctx, decision.Refusal{Slug: slug, Gate: gate, Reason: reason, Packet: packet.Digest})
			return err
		}
	}
}

func (t *attendant) edit(ctx context.Context, store *record.Store, desk *decision.Desk, s *snapshot.Snapshot, gate state.GateID) error {
	if gate == state.G2 {
		t.ask.Hint("To change the code by hand:", "stile checkout "+s.Run.Slug)
	}
	files, choice := s.PacketFiles(gate), 1
	if len(files) > 1 {
		for i, name := range files {
			t.ask.Say("  %d  %s", i+1, name)
		}
		typed, err := t.ask.Line("Which file?")
		if err != nil {
			return err
		}
		choice, _ = strconv.Atoi(typed)
	}
	if choice < 1 || choice > len(files) {
		return nil
	}
	_, err := t.editInEditor(ctx, store, desk, s, files[choice-1])
	return err
}

func (t *attendant) answer(ctx context.Context, desk *decision.Desk, s *snapshot.Snapshot, index int) error {
	var q view.Question
	for _, open := range view.Questions(s) {
		if open.Index == index {
			q = open
		}
	}
	if q.Budget {
		return errQuit
	}
	t.ask.Question(q)
	choices := []string{"[g]o on"}
	switch {
	case q.Extension:
		choices = []string{"[g]row", "[c]lose", "[n]arrow"}
	case q.Task != "":
		choices = append(choices, "back to the [b]uilder", "[r]eview again", "re-[p]lan")
	}
	key, err := t.key(choices...)
	if err != nil {
		return err
	}
	r := decision.Resolution{Slug: q.Slug, Index: index}
	prompt, usual := "A note for the agent (optional):", "go on"
	switch {
	case key == 'g' && q.Extension:
		r.Answer, usual = state.Grow, "cover this too"
	case key == 'c':
		r.Answer, prompt, usual = state.Close, "How should the criteria be amended?", ""
	case key == 'n':
		r.Answer, prompt, usual = state.Narrow, "Your wording:", ""
	case key == 'b':
		r.Disposition = state.ReturnToImplement
	case key == 'r':
		r.Disposition = state.ReReview
	case key == 'p':
		r.Disposition, prompt, usual = state.RePlan, "What must the plan change?", ""
	}
	note, err := t.ask.Line(prompt)
	if r.Note = cmp.Or(note, usual); err == nil && r.Note != "" {
		_, err = desk.Resolve(ctx, r)
	}
	return err
}

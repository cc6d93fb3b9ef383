package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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

// interview is an attendant's work on one item.
type interview struct {
	*attendant
	store *record.Store
	desk  *decision.Desk
	s     *snapshot.Snapshot
}

var (
	// errQuit is the person's choice to decide later.
	errQuit = errors.New("quit")
	// errCancelled is their choice to go back to the menu.
	errCancelled = errors.New("cancelled")
)

// attend reports whether the run may have moved. A refused decision counts, so
// that the person is shown the run as it now is.
func (t *attendant) attend(ctx context.Context, store *record.Store, s *snapshot.Snapshot, item view.Item) (bool, error) {
	desk, err := decision.Open(ctx, store)
	if err != nil {
		return false, err
	}
	defer t.ask.Title(item.Slug, item.Summary)()
	switch in, first := (interview{t, store, desk, s}), item.Moves[0].Action; {
	case first == next.MoveResolve:
		err = in.answer(ctx, item)
	case item.Gate != nil && item.Kind != next.KindPaused && first != next.MoveRun:
		err = in.gate(ctx, *item.Gate)
	case item.Kind == next.KindStaged:
		err = in.staged(ctx, item)
	default:
		return false, nil
	}
	switch {
	case errors.Is(err, errQuit):
		return false, nil
	case errors.Is(err, errCancelled):
		return true, nil
	case err != nil && fault.KindOf(err) != fault.Internal:
		t.ask.Say("stile: %v", err)
		key, err := t.ask.Key("[l]ook again")
		return err == nil && key != terminal.Quit, err
	}
	return err == nil, err
}

func (in interview) staged(ctx context.Context, item view.Item) error {
	show := func(p terminal.Printer) {
		p.Say("%s is staged, and not started.", item.Slug)
		if why := item.Moves[len(item.Moves)-1].Obstacle; why != "" {
			p.Say("%s", why)
		}
	}
	// Editing comes first only if it cannot be armed as it is.
	move, err := in.ask.Choose(show, item.Moves[:1])
	switch {
	case err != nil || move.Action == "":
		return cmp.Or(err, errQuit)
	case move.Action == next.MoveEdit:
		return in.edit(ctx, in.s.PacketFiles(in.s.Gates[0].ID))
	}
	_, err = in.desk.Arm(ctx, item.Slug, "")
	return err
}

func (in interview) gate(ctx context.Context, gate state.GateID) error {
	viewer, slug := view.New(in.store), in.s.Run.Slug
	packet, err := viewer.Packet(ctx, in.s, gate)
	if err != nil {
		return err
	}
	if !packet.Open {
		return errQuit
	}
	fmt.Fprintln(in.Err)
	show := func(p terminal.Printer) { p.Packet(packet) }
	for {
		move, err := in.ask.Choose(show, packet.Moves, terminal.Diff, terminal.Unfold)
		show = func(terminal.Printer) {}
		switch move.Action {
		case "":
			return cmp.Or(err, errQuit)
		case next.MoveApprove:
			_, err = in.desk.Approve(ctx, decision.Approval{Slug: slug, Gate: gate, Packet: packet.Digest})
		case next.MoveDecline:
			err = in.decline(ctx, packet)
		case next.MoveResume:
			_, err = in.desk.Resume(ctx, decision.Resumption{Slug: slug})
		case next.MoveEdit:
			if packet.Change != nil {
				in.ask.Hint("To change the code by hand:", next.Move{Action: next.MoveCheckout}.Command(slug))
			}
			err = in.edit(ctx, packet.Files)
		case terminal.Unfold:
			show = func(p terminal.Printer) { p.Unfolded(packet) }
			continue
		case terminal.Diff:
			var whole strings.Builder
			if err := viewer.Diff(ctx, in.s, &whole); err != nil {
				return err
			}
			show = func(p terminal.Printer) { p.Diff(slug, whole.String()) }
			continue
		}
		if !errors.Is(err, errCancelled) {
			return err
		}
	}
}

func (in interview) decline(ctx context.Context, packet *view.Packet) (err error) {
	refusal := decision.Refusal{Slug: packet.Slug, Gate: packet.Gate, Packet: packet.Digest}
	refusal.Reason, err = in.ask.Line("What must change? (Enter alone cancels)")
	if err != nil || refusal.Reason == "" {
		return cmp.Or(err, errCancelled)
	}
	if packet.Change != nil && len(in.s.State.Tasks) > 1 {
		if refusal.Tasks, err = in.route(ctx, refusal.Reason); err != nil {
			return err
		}
	}
	_, err = in.desk.Decline(ctx, refusal)
	return err
}

// route shows which tasks a reason would go to, and returns those that the person
// settles on. Each of them costs a job and a review.
func (in interview) route(ctx context.Context, reason string) ([]string, error) {
	var all []string
	for _, task := range in.s.State.Tasks {
		all = append(all, task.ID)
	}
	chosen, err := decision.Route(ctx, in.store, in.s, reason, nil)
	if err != nil {
		return nil, err
	}
	if len(chosen) == 0 {
		chosen = all
	}
	for {
		in.ask.Say("It goes to the builders of the tasks marked ✓:")
		for i, id := range all {
			mark := " "
			if slices.Contains(chosen, id) {
				mark = "✓"
			}
			in.ask.Say("  %s %d  %s", mark, i+1, id)
		}
		switch key, err := in.ask.Key("[s]end", "choose [t]asks"); {
		case err != nil || key == terminal.Quit:
			return nil, cmp.Or(err, errCancelled)
		case key == 's':
			return chosen, nil
		}
		if picked, err := in.pick("Which tasks? (such as 1 3)", all); err == nil {
			chosen = picked
		} else if !errors.Is(err, errCancelled) {
			return nil, err
		}
	}
}

// pick asks for some of a numbered list, by number or by name, until all that is
// typed is on it.
func (in interview) pick(prompt string, list []string) ([]string, error) {
	for {
		typed, err := in.ask.Line(prompt)
		if err != nil || typed == "" {
			return nil, cmp.Or(err, errCancelled)
		}
		picked := strings.Fields(strings.ReplaceAll(typed, ",", " "))
		for i, word := range picked {
			if n, _ := strconv.Atoi(word); 1 <= n && n <= len(list) {
				picked[i] = list[n-1]
			}
		}
		if len(picked) > 0 && !slices.ContainsFunc(picked, func(word string) bool { return !slices.Contains(list, word) }) {
			return picked, nil
		}
		in.ask.Say("Give numbers from 1 to %d, or Enter alone to cancel.", len(list))
	}
}

func (in interview) edit(ctx context.Context, files []string) (err error) {
	if len(files) > 1 {
		for i, name := range files {
			in.ask.Say("  %d  %s", i+1, name)
		}
		if files, err = in.pick("Which file?", files); err != nil {
			return err
		}
	}
	if len(files) > 0 {
		_, err = in.editInEditor(ctx, in.store, in.desk, in.s, files[0])
	}
	return err
}

func (in interview) answer(ctx context.Context, item view.Item) error {
	questions := view.New(in.store).Questions(in.s)
	q := questions[slices.IndexFunc(questions, func(q view.Question) bool { return q.Index == *item.Index })]
	for show := func(p terminal.Printer) { p.Question(q) }; ; show = func(terminal.Printer) {} {
		move, err := in.ask.Choose(show, item.Moves)
		if err != nil || move.Action == "" {
			return cmp.Or(err, errQuit)
		}
		note, err := in.note(q, move)
		if err != nil {
			return err
		}
		if note != "" {
			_, err = in.desk.Resolve(ctx, decision.Resolution{Slug: q.Slug, Index: q.Index, Note: note, Answer: move.Answer, Disposition: move.Disposition})
			return err
		}
	}
}

// note asks for the words that go with a resolution, and says what becomes of
// them. It returns "" if the person cancels.
func (in interview) note(q view.Question, move next.Move) (string, error) {
	switch {
	case move.Answer == state.Narrow && q.Restates != "":
		note, err := in.ask.Edit("Your wording: this becomes the text of "+q.Criterion.ID+". (Ctrl-U clears it, and Ctrl-C cancels)", q.Restates)
		if note == q.Restates {
			in.ask.Say("%s is as it was, so nothing is narrowed.", q.Criterion.ID)
			return "", err
		}
		return note, err
	case move.Answer == state.Narrow:
		return in.ask.Line("Your wording: it is added to Out of scope. (Enter alone cancels)")
	case move.Answer == state.Close:
		return in.ask.Line("How should the criteria be amended? (Enter alone cancels)")
	case move.Note == "":
		return in.ask.Line("What must the plan change? (Enter alone cancels)")
	}
	note, err := in.ask.Line("A note for the agent (optional):")
	return cmp.Or(note, move.Note), err
}

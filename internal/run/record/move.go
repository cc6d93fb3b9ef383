package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/textfile"
)

// ErrDirty is wrapped when a branch cannot move because someone is working in
// a checkout of it.
var ErrDirty = errors.New("uncommitted changes")

// Move takes a branch from one commit to another. From is "" for a new branch.
type Move struct{ Branch, From, To string }

// journal is what is written down before any file of a checkout changes, so
// that the next command can finish or undo moves that were cut short.
type journal struct {
	Moves     []Move
	Checkouts []worktree
}

// PlanMove is [Store.PlanMoves] for one branch.
func (s *Store) PlanMove(ctx context.Context, branch, from, to string) (func(context.Context) error, error) {
	return s.PlanMoves(ctx, Move{branch, from, to})
}

// PlanMoves checks that branches can move, and returns the function that moves
// all of them or none. A clean checkout of a branch moves along. One with
// changes, or with a file in the way that git does not track, is refused.
func (s *Store) PlanMoves(ctx context.Context, moves ...Move) (func(context.Context) error, error) {
	j := journal{Moves: moves}
	for _, move := range moves {
		if err := s.RefuseHeld(ctx, move.Branch); err != nil {
			return nil, err
		}
		if move.From == "" {
			continue
		}
		dirs, err := s.checkouts(ctx, move.Branch)
		if err != nil {
			return nil, err
		}
		for _, dir := range dirs {
			j.Checkouts = append(j.Checkouts, worktree{Move: move, Dir: dir, Backup: filepath.Join(s.journalDir(), strconv.Itoa(len(j.Checkouts)))})
		}
	}
	if len(j.Checkouts) == 0 {
		return func(ctx context.Context) error { return s.moveRefs(ctx, moves) }, nil
	}
	err := s.alone(ctx, moves, func() error {
		for _, w := range j.Checkouts {
			if err := w.inspect(ctx, s.Repo); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		// Once a file has changed, an interrupt must not stop the rest.
		return s.alone(ctx, moves, func() error { return s.carryOut(context.WithoutCancel(ctx), j) })
	}, nil
}

func (s *Store) journalDir() string  { return filepath.Join(s.Repo.StileDir(), "move") }
func (s *Store) journalFile() string { return filepath.Join(s.journalDir(), "journal.json") }

// alone calls do while no other process moves a checkout, provided that the
// branches are still where the moves start.
func (s *Store) alone(ctx context.Context, moves []Move, do func() error) error {
	if err := os.MkdirAll(s.Repo.StileDir(), 0o777); err != nil {
		return err
	}
	lock := flock.New(s.journalDir() + ".lock")
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	if _, err := s.resume(ctx); err != nil {
		return err
	}
	if err := s.unmoved(moves); err != nil {
		return err
	}
	return do()
}

// unmoved returns [ErrMoved] unless each branch is where its move starts.
func (s *Store) unmoved(moves []Move) error {
	for _, move := range moves {
		if now, err := s.Repo.Lookup(localRefs + move.Branch); err != nil {
			return err
		} else if now != move.From {
			return fmt.Errorf("%s: %w", move.Branch, ErrMoved)
		}
	}
	return nil
}

func (s *Store) moveRefs(ctx context.Context, moves []Move) error {
	if len(moves) == 1 {
		return s.Repo.UpdateRef(ctx, localRefs+moves[0].Branch, moves[0].To, moves[0].From)
	}
	request := "start\n"
	for _, move := range moves {
		if move.From == "" {
			request += fmt.Sprintln("create", localRefs+move.Branch, move.To)
		} else {
			request += fmt.Sprintln("update", localRefs+move.Branch, move.To, move.From)
		}
	}
	_, err := s.Repo.Exec(context.WithoutCancel(ctx), git.Cmd{
		Args: []string{"update-ref", "-m", "stile land", "--no-deref", "--stdin"}, Stdin: strings.NewReader(request + "commit\n"),
	})
	if err != nil {
		return errors.Join(s.unmoved(moves), err)
	}
	return nil
}

// carryOut moves the files first and the refs last, as git's own merge does.
// Between the two a checkout shows the new work as staged. The other order
// would show its revert, and the user's next commit would make that real.
func (s *Store) carryOut(ctx context.Context, j journal) error {
	raw, err := json.Marshal(j)
	if err = errors.Join(err, os.RemoveAll(s.journalDir()), os.Mkdir(s.journalDir(), 0o700)); err != nil {
		return err
	}
	for _, w := range j.Checkouts {
		if err := w.backUp(s.Repo); err != nil {
			return errors.Join(err, os.RemoveAll(s.journalDir()))
		}
	}
	if err := textfile.Replace(s.journalFile(), raw, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(s.journalDir()))
	}
	for _, w := range j.Checkouts {
		if err := w.advance(ctx, s.Repo); err != nil {
			return s.retreat(ctx, j, fmt.Errorf("update the checkout in %s: its files cannot be written, so nothing was changed: %w", w.Dir, err))
		}
	}
	if err := s.moveRefs(ctx, j.Moves); err != nil {
		return s.retreat(ctx, j, err)
	}
	return s.dropJournal()
}

// retreat puts every checkout back, and returns the cause. If that fails too,
// the journal stays for the next command.
func (s *Store) retreat(ctx context.Context, j journal, cause error) error {
	for _, w := range j.Checkouts {
		if err := w.putBack(ctx, s.Repo); err != nil {
			return fmt.Errorf(`the checkout in %s is half updated and cannot be put back (%w); once that is mended, "stile status" tries again`, w.Dir, err)
		}
	}
	if err := s.dropJournal(); err != nil {
		return errors.Join(cause, err)
	}
	return cause
}

// dropJournal removes the journal before the backups that it relies on.
func (s *Store) dropJournal() error {
	if err := os.Remove(s.journalFile()); err != nil {
		return err
	}
	return os.RemoveAll(s.journalDir())
}

// recoverMoves finishes or undoes the moves of a process that died, and says
// which. It leaves those of a living one alone.
func (s *Store) recoverMoves(ctx context.Context) (string, error) {
	if _, err := os.Stat(s.journalFile()); err != nil {
		return "", nil //nolint:nilerr // there is no journal to act on
	}
	lock := flock.New(s.journalDir() + ".lock")
	defer lock.Close()
	if free, err := lock.TryLock(); !free {
		return "", err
	}
	return s.resume(ctx)
}

// resume finishes the journal's moves if every checkout had arrived, and
// otherwise undoes them. The caller holds the lock.
func (s *Store) resume(ctx context.Context) (did string, err error) {
	raw, err := os.ReadFile(s.journalFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	var j journal
	if err = errors.Join(err, json.Unmarshal(raw, &j)); err != nil || len(j.Moves) == 0 {
		return "", fault.Refusedf("%s is damaged; check your checkout with \"git status\", then delete the file", s.journalFile())
	}
	ctx, finish := context.WithoutCancel(ctx), s.unmoved(j.Moves) == nil
	var present []worktree
	for _, w := range j.Checkouts {
		// A checkout that is gone, or on another branch by now, is the user's affair.
		if dirs, err := s.checkouts(ctx, w.Branch); err != nil {
			return "", err
		} else if !slices.Contains(dirs, w.Dir) {
			finish = false
			continue
		}
		if err := w.awaitGit(ctx, s.Repo); err != nil {
			return "", err
		}
		arrived, err := w.arrived(ctx, s.Repo)
		if err != nil {
			return "", err
		}
		present, finish = append(present, w), finish && arrived
	}
	first := j.Moves[0]
	what := fmt.Sprintf("a move of %s to %.7s that was cut short", first.Branch, first.To)
	if finish {
		// The dead process's own git may be moving the refs just now.
		if err := s.moveRefs(ctx, j.Moves); err != nil && !errors.Is(err, ErrMoved) {
			return "", err
		}
	}
	if now, _ := s.Repo.Lookup(localRefs + first.Branch); now == first.To {
		return "finished " + what, s.dropJournal()
	}
	j.Checkouts = present
	return "undid " + what, s.retreat(ctx, j, nil)
}

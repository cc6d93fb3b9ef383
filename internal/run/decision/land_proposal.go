package decision

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// ProposeCode stores the commit that a pull request proposes where the record
// stays off the base: the run's code alone, as [Desk.Land] would describe it.
// Onto is the tip of the pull request's target. Previous is the commit last
// proposed, or "". The result is that or follows it, so that no push is forced.
// It moves no ref.
func (d *Desk) ProposeCode(ctx context.Context, s *snapshot.Snapshot, onto, previous string) (string, error) {
	repo := d.store.Repo
	parent, err := d.store.Fork(ctx, s.Run, s.State.Base.Commit, onto)
	if err != nil {
		return "", err
	}
	// On its own fork the diff is the one that G2 sees, with the same lines around it.
	tree := s.Run.Commit
	if forked, _ := repo.IsAncestor(ctx, parent, onto); !forked || s.Revert != nil {
		parent = onto
		if tree, err = d.mergeCleanly(ctx, s, onto); err != nil {
			return "", err
		}
	}
	request := d.codeCommit(s, s.Run, parent)
	if request.Tree, err = d.store.Graft(tree, d.store.Layout.RunsDir, parent); err != nil {
		return "", err
	}
	if previous == "" {
		return repo.Commit(ctx, request)
	}
	request.Parents = []string{previous, parent}
	if has, err := repo.IsAncestor(ctx, parent, previous); err != nil {
		return "", err
	} else if has {
		request.Parents = request.Parents[:1]
		last, err := repo.Log(ctx, "--max-count=1", previous, "--")
		if err != nil || last[0].Tree == request.Tree && last[0].Subject+"\n\n"+last[0].Body == request.Message {
			return previous, err
		}
	}
	return repo.Commit(ctx, request)
}

func (d *Desk) mergeCleanly(ctx context.Context, s *snapshot.Snapshot, onto string) (string, error) {
	tree, conflicts, err := d.store.Merge(ctx, s.Run, onto)
	if err == nil && len(conflicts) > 0 {
		err = fault.Refusedf(`%s conflicts with its base in %s; "stile update %[1]s" has that resolved`, s.Run.Slug, strings.Join(conflicts, ", "))
	}
	return tree, err
}

// KeepRecord puts a run, as it stands, on this clone's record branch. That does
// not make it landed: the base's history says when it is.
func (d *Desk) KeepRecord(ctx context.Context, s *snapshot.Snapshot) error {
	onto, err := d.store.BaseTip(ctx, s.State.Base)
	if err != nil {
		return err
	}
	heads, err := d.store.KeptHeads(ctx)
	if err != nil {
		return err
	}
	run := s.Run
	if lost, err := d.holdsLost(ctx, s, append(heads, onto)); err != nil {
		return err
	} else if lost {
		tree, err := d.mergeCleanly(ctx, s, onto)
		if err != nil {
			return err
		}
		if run, err = d.rebuild(ctx, s, run, onto, tree); err != nil {
			return err
		}
	}
	_, err = d.keep(ctx, run)
	return err
}

// keep moves the record branch to hold runs, and returns its tip: "" if there is none.
func (d *Desk) keep(ctx context.Context, runs ...record.Run) (string, error) {
	for {
		keep, err := d.store.Keep(ctx, d.Person, d.signCommits, runs...)
		if err != nil || keep.From == keep.To {
			return keep.To, err
		}
		move, err := d.store.PlanMoves(ctx, keep)
		if err == nil {
			err = move(ctx)
		}
		if !errors.Is(err, record.ErrMoved) {
			return keep.To, err
		}
	}
}

// PushRecords pushes the record branch, if there is one, after taking in what
// others have added to it. It never forces.
func (d *Desk) PushRecords(ctx context.Context) error {
	const tries = 5
	err := d.store.Fetch(ctx, record.RecordBranch+"*")
	for try := 0; err == nil || try < tries && errors.Is(err, record.ErrMoved); try++ {
		tip, keepErr := d.keep(ctx)
		if keepErr != nil || tip == "" {
			return keepErr
		}
		if err = d.store.Push(ctx, record.RecordBranch, tip); err == nil {
			return nil
		}
	}
	return cmp.Or(ctx.Err(), err)
}

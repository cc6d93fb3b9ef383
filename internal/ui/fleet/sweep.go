package fleet

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/snapshot"
)

// sweep deletes from the remote the refs that nobody will come for: those of
// checks whose engine died, and a result that came after another had landed.
func (s *Service) sweep(ctx context.Context) error {
	ids, err := s.courier.pending(ctx)
	if err != nil || len(ids) == 0 {
		return err
	}
	// An order follows its dispatch, so a record fetched now has every one of them.
	if err := s.courier.store.Sync(ctx); err != nil {
		return err
	}
	var errs []error
	for _, id := range ids {
		if !s.awaited(ctx, id) && s.ended(ctx, id) && s.jobs.Find(id) == nil {
			errs = append(errs, s.courier.clear(ctx, id))
		}
	}
	return errors.Join(errs...)
}

// awaited reports whether a job's ledger entry is open, or may be.
func (s *Service) awaited(ctx context.Context, id string) bool {
	slug, _, _ := strings.Cut(id, "/")
	run, found, err := s.courier.store.Locate(ctx, slug)
	if err != nil || !found {
		// It may be a run under another prefix, which only its own engine can see.
		return true
	}
	snap, err := snapshot.NewLoader(s.courier.store).Skim(ctx, run)
	return err != nil || snap.State == nil ||
		slices.ContainsFunc(snap.State.Budget.Ledger, func(e state.Entry) bool { return e.Job == id && e.Open() })
}

func (s *Service) ended(ctx context.Context, id string) bool {
	described, err := s.client.DescribeWorkflow(ctx, id, "")
	if err != nil {
		return is[*serviceerror.NotFound](err)
	}
	return described.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING
}

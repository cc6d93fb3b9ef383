package snapshot

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// ErrNoState is wrapped when a place holds no state.yaml, and so no run.
var ErrNoState = errors.New("has no " + record.StateFile)

// Loader loads the runs of one store. It is safe for concurrent use.
type Loader struct {
	Store *record.Store
	// Trusted, if set, is the commit whose history says who was an approver, in
	// place of the default branch's tip.
	Trusted string
	// Onto, if set, is the commit that a run's diff is taken against, whatever
	// base its state names.
	Onto string
	// Audit takes the caller's word for whether a run has landed, and not the history's.
	Audit bool

	templates memo[template.Set]       // by commit
	approvers memo[trust.Approvers]    // by commit
	documents memo[documents]          // by the ids of the files
	items     memo[*artifact.WorkItem] // by the file's id and path
	claimed   memo[bool]               // whether some task's surface has a path, by the surfaces and that path
	plans     memo[sealedPlan]         // by the ids of the files
	states    memo[*state.State]       // by the file's id
	criteria  memo[criteriaFile]       // likewise
	folders   memo[[]git.Entry]        // by id
	contracts memo[contracted]         // by the ids of all that goes into one
	pins      memo[Parts]              // by commit and run
}

// NewLoader returns a loader for a store.
func NewLoader(store *record.Store) *Loader {
	l := &Loader{Store: store}
	l.folders.capacity, l.contracts.capacity = 4*state.MaxTasks, 2*state.MaxTasks
	l.items.capacity, l.claimed.capacity = state.MaxTasks, 4*state.MaxTasks
	l.states.capacity = 1 // one may be 16 MiB of text
	return l
}

// Find loads the run that a person named.
func (l *Loader) Find(ctx context.Context, slug string) (*Snapshot, error) {
	run, err := l.Store.Find(ctx, slug)
	if err != nil {
		return nil, err
	}
	return l.Load(ctx, run)
}

// Load loads a run whole.
func (l *Loader) Load(ctx context.Context, run record.Run) (*Snapshot, error) {
	return l.load(ctx, run, true)
}

// Skim loads enough of a run to derive its next step. It leaves out the
// documents of a run that is paused or finished, and its chains, notes and
// evidence are then missing from Files.
func (l *Loader) Skim(ctx context.Context, run record.Run) (*Snapshot, error) {
	return l.load(ctx, run, false)
}

func (l *Loader) load(ctx context.Context, run record.Run, whole bool) (*Snapshot, error) {
	s := &Snapshot{Run: run, Files: map[string]git.Entry{}, Guarded: len(l.Store.Manifest.Approvers) > 0}
	later, err := l.listRun(s)
	if err == nil {
		err = l.loadRecord(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	if s.Problem != "" {
		return s, l.list(s, later)
	}
	if s.Code, err = l.Store.Code(run.Commit); err != nil {
		return nil, err
	}
	if err := l.loadArrival(ctx, s); err != nil {
		return nil, err
	}
	if err := l.loadGates(ctx, s); err != nil {
		return nil, err
	}
	// A run that says it is done has its checks run again once its code has changed.
	atRest := s.State.Phase == state.PhasePaused || s.State.Phase == state.PhaseClosed || s.State.Phase == state.PhaseDone && s.WorkPhase() != state.PhaseImplement
	if atRest && !whole {
		return s, nil
	}
	if err := l.list(s, later); err != nil {
		return nil, err
	}
	return s, l.loadDocuments(ctx, s, whole)
}

func (l *Loader) loadRecord(ctx context.Context, s *Snapshot) error {
	if !s.Has(record.StateFile) {
		return fault.Usagef("%s %w, so it is not a run", s.Run.Dir, ErrNoState)
	}
	raw, err := l.Read(s, record.StateFile, record.LogFile)
	if fault.KindOf(err) == fault.Usage {
		s.Problem = err.Error()
		return nil
	} else if err != nil {
		return err
	}
	st, err := l.states.get(s.Files[record.StateFile].ID, func() (*state.State, error) { return l.Store.States.Parse(raw[record.StateFile]) })
	var log trust.Log
	if err == nil {
		log, err = trust.ParseLog(s.Run.Slug, raw[record.LogFile])
	}
	if err != nil {
		s.Problem = err.Error()
		return nil //nolint:nilerr // a malformed run is listed, not fatal
	}
	s.State, s.RawLog = st, raw[record.LogFile]
	s.Decisions = l.markDoubts(ctx, log)
	if problem := s.contradiction(); problem != "" {
		*s = Snapshot{Run: s.Run, Files: s.Files, Problem: problem}
	}
	return nil
}

// Read returns those of the named files that the run has.
func (l *Loader) Read(s *Snapshot, names ...string) (map[string][]byte, error) {
	var found, ids []string
	for _, name := range names {
		if s.Has(name) {
			found, ids = append(found, name), append(ids, s.Files[name].ID)
		}
	}
	objects, err := l.Store.Repo.Objects(ids)
	if err != nil {
		return nil, err
	}
	files := make(map[string][]byte, len(found))
	for i, o := range objects {
		switch {
		case o.ID == "":
			return nil, fmt.Errorf("read %s: git has no object %s", s.Run.Path(found[i]), ids[i])
		case o.Data == nil:
			return nil, fault.Usagef("%s has %d MiB, above the size limit", s.Run.Path(found[i]), o.Size>>20)
		}
		files[found[i]] = o.Data
	}
	return files, nil
}

// identify names a set of files by their content.
func (s *Snapshot) identify(names []string) string {
	var key strings.Builder
	for _, name := range names {
		key.WriteString(s.Files[name].ID + name + "\x00")
	}
	return key.String()
}

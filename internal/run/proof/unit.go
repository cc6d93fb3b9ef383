package proof

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// ForRun returns the prover of a run's checks.
func ForRun(store *record.Store, jobs job.Service, s *snapshot.Snapshot) *Prover {
	// A person who resolves an escalation may have mended the machine, which no tree shows.
	resolved := len(s.State.Escalations) - len(s.State.OpenEscalations())
	return &Prover{Store: store, Jobs: jobs, Owner: s.Run.Slug, Setup: s.Sealed.Setup, Occasion: record.Digest(s.Run.Slug, s.BaseKey(), strconv.Itoa(resolved))}
}

// OfUnit returns a run's change as one of its units is held to it.
func OfUnit(ctx context.Context, store *record.Store, s *snapshot.Snapshot, unit *snapshot.Unit) (Change, error) {
	change := Change{
		Base: s.State.Base.Commit, Head: s.Run.Commit, Commands: unit.Commands, Reasons: s.Reasons(), Record: s.Run.Dir,
		// The state lists no tasks until the engine has seeded them.
		Partial: unit.Name != acceptance.RunUnit && slices.ContainsFunc(s.TaskIDs(), func(id string) bool {
			task := s.State.Task(id)
			return id != unit.Name && (task == nil || !task.Status.Complete())
		}),
	}
	change.Whole = unit.Name == acceptance.RunUnit || len(s.TaskIDs()) == 1
	for _, name := range s.Names(func(name string) bool { return strings.HasPrefix(name, snapshot.ProbesDir) }) {
		probe := s.Files[name]
		probe.Path = s.Run.Path(name)
		change.Probes = append(change.Probes, probe)
	}
	for _, path := range s.Sources.File.Pinned() {
		pin, err := store.Repo.Find(s.Run.Commit, path)
		if err != nil {
			return change, err
		}
		change.Pins = append(change.Pins, pin)
	}
	var err error
	if change.Base == "" {
		change.Base, _, err = snapshot.NewLoader(store).Span(ctx, s)
	}
	return change, err
}

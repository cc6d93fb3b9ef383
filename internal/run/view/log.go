package view

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// Log is a run or a sweep, as far as its history and its jobs go.
type Log struct {
	Slug   string
	Events []Event

	ledger  []state.Entry
	commit  string
	resting bool
}

// Log returns the log of a run, which may be malformed, or of a sweep.
func (v *Viewer) Log(ctx context.Context, slug string) (Log, error) {
	place, err := v.store.Find(ctx, slug)
	if err != nil {
		return Log{}, err
	}
	log := Log{Slug: place.Slug, commit: place.Commit, resting: true}
	s, err := v.loader.Load(ctx, place)
	switch {
	case errors.Is(err, snapshot.ErrNoState):
		sweep, sweepErr := v.store.Sweep(place)
		if sweepErr != nil {
			return Log{}, err
		}
		s, log.ledger = &snapshot.Snapshot{Run: place}, sweep.Ledger
		log.resting = sweep.Result != "" || place.Landed
	case err != nil:
		return Log{}, err
	case s.Problem == "":
		// A run that is paused still records the jobs that it had running.
		log.ledger = s.State.Budget.Ledger
		log.resting = next.Derive(s, v.policy(ctx)).Action == next.Rest && !slices.ContainsFunc(log.ledger, next.Live)
	}
	log.Events, err = v.History(ctx, s)
	return log, err
}

// Job returns the id of the job that a person named: by its id, its number in
// the ledger, "last", or a role for that role's last.
func (l Log) Job(name string) (string, error) {
	number, _ := strconv.Atoi(name)
	for i, entry := range slices.Backward(l.ledger) {
		named := name == entry.Job || l.Slug+"/"+name == entry.Job || number == i+1 || name == "last" || name == string(entry.Role)
		if named && entry.Job != "" {
			return entry.Job, nil
		}
	}
	var known []string
	for i, entry := range l.ledger {
		if entry.Job != "" {
			known = append(known, fmt.Sprint(i+1, " ", state.Job{Role: entry.Role, Task: entry.Task, Round: entry.Round}))
		}
	}
	if len(known) == 0 {
		return "", fault.Usagef("%s has had no job with a log", l.Slug)
	}
	return "", fault.Usagef("%s has no job %q; give a number or a role from: %s", l.Slug, name, strings.Join(known, ", "))
}

// JobLog opens what a job has printed, which is anyone's text.
func (v *Viewer) JobLog(id string) (io.ReadCloser, error) {
	file, err := os.Open(job.LogPath(v.store.Repo, id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Refusedf("this clone has no log of %s: logs stay where the job ran, until the run lands", id)
	}
	return file, err
}

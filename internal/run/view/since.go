package view

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/run/trust"
)

// Decision is a person's word on a gate.
type Decision struct {
	Action    trust.Action `json:"action"` // approve, decline or revise
	By        string       `json:"by"`
	At        string       `json:"at"`
	Note      string       `json:"note,omitempty"`
	Hold      string       `json:"hold,omitempty"`
	Signature Signature    `json:"signature"`

	commit string // the run's tip as the person saw it
}

// Time returns when the decision was made, or zero if the record does not say.
func (d Decision) Time() time.Time {
	at, _ := time.Parse(time.RFC3339, d.At)
	return at
}

// Did says what the person did, as in "declined".
func (d Decision) Did() string {
	switch d.Action {
	case trust.Approve:
		return "approved"
	case trust.Decline:
		return "declined"
	}
	return "sent back"
}

// Return is what has happened to a gate since the reader last decided it or, if
// they never have, since anyone did.
type Return struct {
	Since Decision `json:"since"`
	Mine  bool     `json:"mine"` // Since is the reader's own
	// Unchanged says that nothing has changed. If it is false and the packet has
	// no difference, the difference cannot be shown.
	Unchanged bool `json:"unchanged"`
	// Summary says all that in a sentence, fit to head the difference.
	Summary string `json:"summary"`
}

// decisionsAt lists the decisions on a gate. Sending the run back to its stage is one.
func decisionsAt(s *snapshot.Snapshot, id state.GateID) []Decision {
	list := []Decision{}
	for _, d := range s.Decisions {
		decided := d.Gate == id && (d.Action == trust.Approve || d.Action == trust.Decline)
		if decided || d.Action == trust.Revise && state.Phase(d.To) == id.Phase() {
			list = append(list, Decision{d.Action, d.By, d.At, said(d), d.Hold, SignatureOf(&d), d.Commit})
		}
	}
	// Gateline keeps a decision only in the state.
	if entry := s.State.Gates[id]; len(list) == 0 && entry.Decided() && !s.Native() {
		d := Decision{Action: trust.Decline, By: entry.By, At: entry.At, Note: entry.Notes, Signature: Unsigned}
		if entry.Approved {
			d.Action = trust.Approve
		}
		list = append(list, d)
	}
	return list
}

// returning tells a reader what has happened since a gate was last decided. It
// returns nil for a first visit, and for an approval that holds.
func (v *Viewer) returning(ctx context.Context, s *snapshot.Snapshot, gate *snapshot.Gate) (*Return, string, error) {
	earlier := slices.DeleteFunc(decisionsAt(s, gate.ID), func(d Decision) bool { return d.commit == "" || d.Signature == Untrusted })
	if len(earlier) == 0 || gate.Status == snapshot.Approved {
		return nil, "", nil
	}
	r := &Return{Since: earlier[len(earlier)-1]}
	reader, who := v.Me(ctx).Person.Name, r.Since.By
	for _, d := range earlier {
		if d.By == reader {
			r.Since, r.Mine, who = d, true, "you"
		}
	}
	stage := s.State.Profile.Stage(gate.ID)
	paths, code := bound(s, stage), builds(stage)
	subject, since := "Nothing has", fmt.Sprintf("since %s %s it", who, r.Since.Did())
	switch {
	case r.Since.Action == trust.Approve && r.Since.commit == gate.Seen:
		// What made the approval stale may be in an earlier gate's packet.
		paths, code = s.ChangedPaths(gate)
	case code:
		// The reports are written anew in each round, and the packet gives them whole.
		paths, subject = nil, "The code has not"
	}
	if r.Since.Action == trust.Revise {
		since = fmt.Sprintf("since %s sent it back", who)
	}
	patch, known, err := v.patch(ctx, s, r.Since.commit, paths, code)
	switch {
	case !known:
		r.Summary = fmt.Sprintf("What has changed %s cannot be shown: that commit is gone", since)
	case patch != "" && r.Since.Action == trust.Approve && gate.Status == snapshot.Stale && r.Since.commit == gate.Seen:
		r.Summary = "Changed since it was approved"
	case patch != "":
		r.Summary = "Changed " + since
	case len(gate.Changed) > 0 && r.Since.commit == gate.Seen:
		r.Summary = "No file has changed " + since // but the commands have, or the base
	default:
		r.Unchanged, r.Summary = true, subject+" changed "+since
	}
	return r, patch, err
}

// Since returns a patch of all that a gate binds, from an earlier commit of the
// run to its tip. Known is false if the repository lacks that commit.
func (v *Viewer) Since(ctx context.Context, s *snapshot.Snapshot, id state.GateID, commit string) (patch string, known bool, err error) {
	var paths []string
	code := false
	// A gate binds the packets before it too.
	for _, stage := range s.State.Profile.Stages() {
		if !id.Before(stage.Gate) {
			paths, code = append(paths, bound(s, stage)...), code || builds(stage)
		}
	}
	return v.patch(ctx, s, commit, paths, code)
}

// bound returns the repository paths of the files that a stage's gate binds. Work
// items are given as their folder, so that one which was dropped is among them.
func bound(s *snapshot.Snapshot, stage state.Stage) []string {
	var paths []string
	for _, name := range s.PacketFiles(stage.Gate) {
		paths = append(paths, s.Run.Path(name))
	}
	if plans(stage) {
		paths = append(append(paths, s.Run.Path(snapshot.TasksDir)), s.Sources.File.Pinned()...)
	}
	return paths
}

// patch returns how some paths, and if asked the run's code, have changed since a commit.
func (v *Viewer) patch(ctx context.Context, s *snapshot.Snapshot, commit string, paths []string, code bool) (patch string, known bool, err error) {
	if known, err = v.hasCommit(commit); !known {
		return "", false, err
	}
	if code {
		// Only the run's own files: what it has merged from the base is not its doing.
		then := *s
		then.Run.Commit = commit
		for _, at := range []*snapshot.Snapshot{s, &then} {
			_, changes, err := v.loader.Changes(ctx, at)
			if err != nil {
				return "", true, err
			}
			for _, change := range changes {
				paths = append(paths, change.Path)
			}
		}
	}
	if len(paths) == 0 {
		return "", true, nil
	}
	slices.Sort(paths)
	const mostArguments = 1000
	var text strings.Builder
	for some := range slices.Chunk(slices.Compact(paths), mostArguments) {
		if err := v.store.WriteDiff(ctx, &text, commit, s.Run.Commit, []string{"--find-renames"}, record.Literal(some...)...); err != nil {
			return "", true, err
		}
	}
	return text.String(), true, nil
}

// hasCommit reports whether an id from the record names a commit of this
// repository. After a rebase or a squash it may not.
func (v *Viewer) hasCommit(id string) (bool, error) {
	if !record.IsObjectID(id) {
		return false, nil
	}
	found, err := v.store.Repo.Stat([]string{id})
	return err == nil && found[0].Type == "commit", err
}

package engine

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/yamldoc"
)

// maxEvidence caps a file of evidence, as the record keeps it for good.
const maxEvidence = 128 << 10

// harvest is a job's files, sorted by what becomes of them.
type harvest struct {
	taken   []git.Entry
	leftOut []string
	// conflicts are in scope, but have changed on the run since the job began.
	conflicts []string
	repaired  []agc.Finding
	repairer  lint.Checker // knows the tasks that the job leaves
	// onto is the commit of the base that the job merged, or "". Unmerged are
	// the paths that the merge could not resolve.
	onto     string
	unmerged []string
}

// sortFiles sorts the files of a finished job against the run as it is now.
func (e *Engine) sortFiles(ctx context.Context, s *snapshot.Snapshot, role state.Role, task string, result job.Result) (harvest, error) {
	h := harvest{leftOut: slices.Clone(result.Nested)}
	if result.Tree == "" {
		return h, nil
	}
	repo := e.store().Repo
	start, err := e.origin(ctx, s.Run.Slug, result.Base, &h)
	if err != nil {
		return h, err
	}
	if result.Tree, err = e.confineMend(s, result, &h); err != nil {
		return h, err
	}
	changes, err := repo.Diff(result.Base, result.Tree)
	if err != nil {
		return h, err
	}
	since, err := repo.Diff(start, s.Run.Commit)
	if err != nil {
		return h, err
	}
	sc := scope{s: s, layout: e.store().Layout, role: role, unit: s.Units[task], pinned: s.Sources.File.Pinned(), conflicts: h.unmerged, sweep: e.sweep}
	sc.existed = func(path string) bool {
		id, err := repo.Lookup(result.Base + ":" + path)
		return id != "" || err != nil
	}
	if role == state.Architect {
		raw, _ := repo.ReadFile(result.Tree, s.Run.Path(snapshot.AcceptanceFile))
		raw, _ = s.Checker.Fix(s.Run.Path(snapshot.AcceptanceFile), raw)
		file, _ := acceptance.ParseFile(s.Run.Path(snapshot.AcceptanceFile), raw)
		sc.pinned = append(sc.pinned, file.Pinned()...)
	}
	// A file written where a folder was, or below a file, would delete what is there.
	kept := slices.DeleteFunc(slices.Clone(changes), func(change git.Entry) bool { return change.ID != "" || sc.takes(change) })
	paths := slices.Collect(maps.Keys(s.Files))
	for _, change := range changes {
		if name, inRun := strings.CutPrefix(change.Path, s.Run.Dir+"/"); inRun && change.ID != "" {
			paths = append(paths, name)
		}
	}
	h.repairer = s.Checker.Beside(paths)
	for _, change := range changes {
		clashes := func(other git.Entry) bool { return other != change && collide(other.Path, change.Path) }
		switch {
		case !sc.takes(change) || slices.ContainsFunc(kept, clashes):
			h.leftOut = append(h.leftOut, change.Path)
		case slices.ContainsFunc(since, clashes):
			h.conflicts = append(h.conflicts, change.Path)
		default:
			if err := e.take(s, role, change, &h); err != nil {
				return h, err
			}
		}
	}
	return h, nil
}

// collide reports whether two paths cannot be changed apart.
func collide(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return strings.HasPrefix(b, a) && (len(a) == len(b) || b[len(a)] == '/')
}

// take adds a change to the harvest. A file of the record is first cut to what
// the role may write, and its slips are repaired.
func (e *Engine) take(s *snapshot.Snapshot, role state.Role, change git.Entry, h *harvest) error {
	name, inRun := strings.CutPrefix(change.Path, s.Run.Dir+"/")
	isEvidence := strings.HasPrefix(name, snapshot.EvidenceDir)
	if !inRun || change.ID == "" || !isEvidence && artifact.KindOf(name) == "" {
		h.taken = append(h.taken, change)
		return nil
	}
	repo := e.store().Repo
	objects, err := repo.Objects([]string{change.ID, s.Files[name].ID})
	if err != nil {
		return err
	}
	content := objects[0].Data
	switch {
	case content == nil:
	case isEvidence:
		content = []byte(evidence.Cap(string(content), maxEvidence))
	case role == state.Implementer:
		var whole bool
		if content, whole = onlyNotes(objects[1].Data, content); !whole && content != nil {
			h.leftOut = append(h.leftOut, change.Path+" (all but its notes)")
		}
	default:
		var applied []agc.Finding
		content, applied = h.repairer.Fix(change.Path, content)
		h.repaired = append(h.repaired, applied...)
		if e.sweep != nil && e.sweep.Mend != nil {
			content, applied = e.sweep.Mend(content)
			h.repaired = append(h.repaired, applied...)
		}
	}
	if content == nil {
		h.leftOut = append(h.leftOut, change.Path)
		return nil
	}
	if !bytes.Equal(content, objects[0].Data) {
		if change.ID, err = repo.WriteBlob(content); err != nil {
			return err
		}
	}
	if change.ID != s.Files[name].ID {
		h.taken = append(h.taken, change)
	}
	return nil
}

// onlyNotes returns a work item with the notes of its edited form and nothing
// else of it, or nil if those cannot be had. Whole says that nothing was lost.
func onlyNotes(before, after []byte) (content []byte, whole bool) {
	was, now := artifact.ParseWorkItem(before), artifact.ParseWorkItem(after)
	switch {
	case now.Err != nil:
		return nil, false
	case bytes.Equal(was.Canonical(), now.Canonical()) && was.Status == now.Status:
		return after, true
	}
	text, format, err := textfile.Decode(before)
	if err != nil {
		return nil, false
	}
	editor, err := yamldoc.Edit(text)
	if err != nil || editor.Set(yamldoc.Path{"notes"}, now.Notes) != nil {
		return nil, false
	}
	if text, err = editor.Bytes(); err != nil {
		return nil, false
	}
	return format.Encode(text), bytes.Equal(was.Canonical(), now.Canonical())
}

// startingPoint returns the commit that a job's changes are measured from, and
// the one that its workspace holds: the same, plus any earlier work that it
// continues. Neither need be on the branch.
func (e *Engine) startingPoint(ctx context.Context, s *snapshot.Snapshot, run record.Run, la *launch) (base, commit string, err error) {
	store := e.store()
	if la.Onto != "" {
		tree, _, err := store.Merge(ctx, run, la.Onto)
		if err != nil {
			return "", "", err
		}
		if run, err = e.draft(ctx, run, record.Change{Tree: tree, Merge: la.Onto, Message: mergeMark}); err != nil {
			return "", "", err
		}
	}
	// The earlier job may have run on another clone, and then the work starts afresh.
	earlier, found, err := job.Load(store.Repo, la.After)
	if la.After == "" || err != nil || !found {
		return run.Commit, run.Commit, nil //nolint:nilerr // as above
	}
	h, err := e.sortFiles(ctx, s, la.Role, la.Task, earlier)
	if err != nil || len(h.taken) == 0 {
		return run.Commit, run.Commit, err
	}
	carried, err := e.draft(ctx, run, record.Change{Entries: h.taken, Message: "Work so far"})
	return run.Commit, carried.Commit, err
}

// mergeMark is the subject of the draft that holds a merge's conflict markers.
const mergeMark = "Merge of the base, with its conflicts"

// origin returns the commit of the run on which a job began. If the job was
// given a merge, that is its first parent, and the harvest is told of the rest.
func (e *Engine) origin(ctx context.Context, slug, base string, h *harvest) (string, error) {
	repo := e.store().Repo
	commit, err := repo.Object(base)
	if err != nil || !bytes.HasSuffix(commit.Data, []byte("\n\n"+mergeMark+"\n")) {
		return base, err
	}
	parents, err := repo.Stat([]string{base + "^1", base + "^2"})
	if err != nil {
		return "", err
	}
	h.onto = parents[1].ID
	_, h.unmerged, err = e.store().Merge(ctx, e.store().At(slug, parents[0].ID), h.onto)
	return parents[0].ID, err
}

// draft stores a commit on top of a run without moving its branch.
func (e *Engine) draft(ctx context.Context, run record.Run, change record.Change) (record.Run, error) {
	change.Author = record.Bot()
	if change.Message == "" {
		change.Message = "Work to be checked"
	}
	return e.store().Prepare(ctx, run, change)
}

// preview loads the run as it would be after a change.
func (e *Engine) preview(ctx context.Context, run record.Run, change record.Change) (*snapshot.Snapshot, error) {
	run, err := e.draft(ctx, run, change)
	if err != nil {
		return nil, err
	}
	return e.loader.Load().Load(ctx, run)
}

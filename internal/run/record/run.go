package record

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
)

// The files of a run that only Stile writes.
const (
	StateFile = "state.yaml"
	LogFile   = "decisions.jsonl"
)

// Run says where a run's record is. It is a value of one moment: a write
// succeeds only while the branch is still where the Run saw it.
type Run struct {
	Slug   string
	Branch string // short name; the branch need not exist
	Dir    string // the run's folder, from the top of the repository
	Commit string // the commit to read and to build on
	Local  string // the local branch's tip, or ""
	Remote string // the remote branch's tip as last fetched, or ""
	Kept   string // the run's tip on the record branch, or ""
	// Landed is set once the default branch holds the run's folder.
	Landed bool
	// Folder is the id of the run's folder where the listing came by it, else "".
	Folder string
}

// Path returns the repository path of a file of the run.
func (r Run) Path(name string) string { return r.Dir + "/" + name }

// HasBranch reports whether the run's own branch still exists anywhere.
func (r Run) HasBranch() bool { return r.Local != "" || r.Remote != "" }

// At returns the place for a run that does not exist yet, on top of a commit.
func (s *Store) At(slug, commit string) Run {
	return Run{Slug: slug, Branch: s.Layout.BranchPrefix + slug, Dir: s.Layout.RunsDir + "/" + slug, Commit: commit}
}

// List returns, sorted by slug, every place that may hold a run: local and
// remote branches, the record branch, and folders on the default branch. It reads
// no run's files, so a place without a state.yaml, such as a sweep's, is listed too.
func (s *Store) List(ctx context.Context) ([]Run, error) {
	local, remote := localRefs+s.Layout.BranchPrefix, remoteRefs+s.Layout.BranchPrefix
	refs, err := s.Repo.Refs(ctx, local+"*", remote+"*")
	if err != nil {
		return nil, err
	}
	bySlug := make(map[string]*Run, len(refs))
	place := func(slug string) *Run {
		if bySlug[slug] == nil {
			run := s.At(slug, "")
			bySlug[slug] = &run
		}
		return bySlug[slug]
	}
	for _, ref := range refs {
		if slug, ok := strings.CutPrefix(ref.Name, local); ok && state.ValidSlug(slug) == nil {
			place(slug).Local = ref.ID
		} else if slug, ok := strings.CutPrefix(ref.Name, remote); ok && state.ValidSlug(slug) == nil {
			place(slug).Remote = ref.ID
		}
	}
	kept, err := s.readKept(ctx)
	if err != nil {
		return nil, err
	}
	for slug, tip := range kept.tips {
		place(slug).Kept = tip
	}
	landed, err := s.landedFolders()
	if err != nil {
		return nil, err
	}
	for _, e := range landed {
		if e.Mode == git.ModeTree && state.ValidSlug(e.Path) == nil {
			place(e.Path).Folder = e.ID
		}
	}
	runs := make([]Run, 0, len(bySlug))
	for _, slug := range slices.Sorted(maps.Keys(bySlug)) {
		runs = append(runs, *bySlug[slug])
	}
	return runs, s.choose(ctx, runs)
}

func (s *Store) landedFolders() ([]git.Entry, error) {
	if s.Default.Commit == "" {
		return nil, nil
	}
	found, err := s.Repo.Objects([]string{s.Default.Commit + ":" + s.Layout.RunsDir})
	if err != nil || found[0].Type != "tree" {
		return nil, err
	}
	return git.ParseTree(found[0])
}

// choose picks the commit to read for each run, whose Folder comes in as that
// on the default branch. The run's branch or the record branch wins, as it has
// the fuller history, unless the default branch has merged it and moved the record on.
func (s *Store) choose(ctx context.Context, runs []Run) (err error) {
	var both []*Run
	var folders []string
	for i := range runs {
		run := &runs[i]
		run.Landed = run.Folder != ""
		if run.Commit, err = s.newer(ctx, run.Local, run.Remote); err != nil {
			return err
		}
		if run.Commit, err = s.newer(ctx, run.Commit, run.Kept); err != nil {
			return err
		}
		if run.Commit == "" {
			run.Commit = s.Default.Commit
		} else if run.Landed && run.Commit != s.Default.Commit {
			both, folders = append(both, run), append(folders, run.Commit+":"+run.Dir)
		}
	}
	onBranch, err := s.Repo.Stat(folders)
	if err != nil {
		return err
	}
	for i, run := range both {
		if onBranch[i].ID == run.Folder {
			continue
		}
		merged, err := s.Repo.IsAncestor(ctx, run.Commit, s.Default.Commit)
		if err != nil {
			return err
		}
		if merged {
			run.Commit = s.Default.Commit
		} else {
			run.Folder = onBranch[i].ID
		}
	}
	return nil
}

// Locate returns the place of a slug, and whether anything is there.
func (s *Store) Locate(ctx context.Context, slug string) (Run, bool, error) {
	run := s.At(slug, "")
	if state.ValidSlug(slug) != nil {
		return run, false, nil //nolint:nilerr // nothing can be at an invalid slug
	}
	names := []string{localRefs + run.Branch, remoteRefs + run.Branch, ""}
	if s.Default.Commit != "" {
		names[2] = s.Default.Commit + ":" + run.Dir
	}
	found, err := s.Repo.Stat(names)
	if err != nil {
		return run, false, err
	}
	kept, err := s.readKept(ctx)
	if err != nil {
		return run, false, err
	}
	run.Local, run.Remote, run.Kept = found[0].ID, found[1].ID, kept.tips[slug]
	if found[2].Type == "tree" {
		run.Folder = found[2].ID
	}
	if !run.HasBranch() && run.Kept == "" && run.Folder == "" {
		return run, false, nil
	}
	runs := []Run{run}
	err = s.choose(ctx, runs)
	return runs[0], true, err
}

// Find is [Store.Locate] for a slug that a person typed: an unknown one is an
// error that names the nearest.
func (s *Store) Find(ctx context.Context, slug string) (Run, error) {
	run, ok, err := s.Locate(ctx, strings.TrimPrefix(slug, s.Layout.BranchPrefix))
	if err != nil || ok {
		return run, err
	}
	runs, err := s.List(ctx)
	if err != nil {
		return Run{}, err
	}
	slugs := make([]string, len(runs))
	for i, run := range runs {
		slugs[i] = run.Slug
	}
	if hint := fault.Suggest(slug, slugs); hint != "" {
		return Run{}, fault.Usagef("no run named %q%s", slug, hint)
	}
	return Run{}, fault.Usagef(`no run named %q; "stile status" lists the runs`, slug)
}

// History returns the commits that touched the run's folder, oldest first.
func (s *Store) History(ctx context.Context, run Run) ([]git.Commit, error) {
	return s.Repo.Log(ctx, "--reverse", "--topo-order", run.Commit, "--", ":(literal)"+run.Dir)
}

package record

import (
	"context"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
)

// The trailers by which a commit names a run.
const (
	RunTrailer    = "Stile-Run"    // it brings the run's code
	RecordTrailer = "Stile-Record" // the run's folder, as "git show" takes it
	RevertTrailer = "Stile-Revert" // it takes the run's code out again
)

// RevertWords are in the message of a revert, before the commit's id, as git writes it.
const RevertWords = "This reverts commit"

// Arrival is what a base's history says of a run.
type Arrival struct {
	// From and To are the commits between which the run's code came. They are ""
	// if the history does not say, though the base may have the run's folder.
	From, To string
	// Revert is the commit that took the code out again, or nil.
	Revert *git.Commit
}

// event is a commit of a base that lands or reverts something.
type event struct {
	git.Commit
	age     int      // its place in the walk, from the tip
	lands   []string // slugs
	reverts []string // slugs
	// undoes holds the commit that it reverts, then what that commit merged.
	undoes []string
	// undone is the first parent of the commit that it reverts.
	undone string
	// folders are the runs whose folders that commit brought.
	folders []string
}

// baseHistory is the events of a base, as far back as anyone has asked.
type baseHistory struct {
	ages   map[string]int // of each commit walked, and of those where the walk ended
	events []event        // oldest first
}

// histories lets all runs share a few walks. It is keyed by the base's tip.
type histories struct {
	mu    sync.Mutex
	byTip map[string]baseHistory
}

// eventsSince returns the events of a base after a commit, oldest first.
func (s *Store) eventsSince(ctx context.Context, since, tip string) ([]event, error) {
	if since == tip || tip == "" || !IsObjectID(since) {
		return nil, nil
	}
	s.histories.mu.Lock()
	defer s.histories.mu.Unlock()
	h := s.histories.byTip[tip]
	if _, covered := h.ages[since]; !covered {
		// The base need not have the commit, and a clone need not either.
		if since, _ = s.Repo.MergeBase(ctx, since, tip); since == "" {
			return nil, ctx.Err()
		}
	}
	if age, covered := h.ages[since]; covered {
		return h.events[sort.Search(len(h.events), func(i int) bool { return h.events[i].age < age }):], nil
	}
	commits, err := s.Repo.Log(ctx, "--topo-order", tip, "^"+since, "--")
	if err != nil {
		return nil, err
	}
	walked := baseHistory{ages: make(map[string]int, len(commits)+1)}
	for age, c := range slices.Backward(commits) {
		walked.ages[c.ID] = age
		e, err := s.eventOf(c)
		if err != nil {
			return nil, err
		}
		if len(e.lands)+len(e.reverts)+len(e.undoes) > 0 {
			e.age = age
			walked.events = append(walked.events, e)
		}
	}
	walked.ages[since] = len(commits)
	if s.histories.byTip == nil {
		s.histories.byTip = map[string]baseHistory{}
	}
	s.histories.byTip[tip] = walked
	return walked.events, nil
}

// Trailers returns the values that a message has for a key. They count wherever
// they stand, since a forge's squash adds text of its own below them.
func Trailers(message, key string) (values []string) {
	for line := range strings.Lines(message) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), key+": "); ok {
			values = append(values, value)
		}
	}
	return values
}

var revertedCommit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^` + RevertWords + ` ([0-9a-f]{7,64})\b`) })

// landedBy returns the slugs of the runs that a commit's message says it lands.
func (s *Store) landedBy(c git.Commit) []string {
	slugs := Trailers(c.Body, RunTrailer)
	if rest, ok := strings.CutPrefix(c.Subject, "Merge "+s.Layout.BranchPrefix); ok && strings.Contains(rest, ": ") {
		slug, _, _ := strings.Cut(rest, ": ")
		return append(slugs, slug)
	}
	if rest, ok := strings.CutPrefix(c.Body, "Squashed from "+s.Layout.BranchPrefix); ok {
		slug, _, _ := strings.Cut(rest, ".")
		return append(slugs, slug)
	}
	return slugs
}

func (s *Store) eventOf(c git.Commit) (event, error) {
	e := event{Commit: c, lands: s.landedBy(c), reverts: Trailers(c.Body, RevertTrailer)}
	if !strings.Contains(c.Body, RevertWords) {
		return e, nil
	}
	match := revertedCommit().FindStringSubmatch(c.Body)
	if match == nil {
		return e, nil
	}
	target, runs := match[1], ":"+s.Layout.RunsDir
	found, err := s.Repo.Stat([]string{target + "^{commit}", target + "^1", target + "^2", target + "^1" + runs, target + runs})
	if err != nil || found[0].ID == "" {
		return e, err
	}
	e.undoes, e.undone = []string{found[0].ID, found[2].ID}, found[1].ID
	if found[4].Type != "tree" || found[3].ID == found[4].ID {
		return e, nil
	}
	changes, err := s.Repo.Diff(found[4].ID, found[3].ID)
	for _, change := range changes {
		if slug, ok := strings.CutSuffix(change.Path, "/"+StateFile); ok && change.ID == "" {
			e.folders = append(e.folders, slug)
		}
	}
	return e, err
}

// Arrival reads from a base's history whether a run has landed on it, and has
// been reverted. Since is a commit that the run was based on.
func (s *Store) Arrival(ctx context.Context, run Run, since, tip string) (a Arrival, err error) {
	events, err := s.eventsSince(ctx, since, tip)
	if err != nil {
		return a, err
	}
	if run.Kept != "" && !run.Landed && since != tip && !slices.ContainsFunc(events, func(e event) bool { return slices.Contains(e.lands, run.Slug) }) {
		if a, err = s.arrivalByContent(ctx, run, tip); err != nil {
			return a, err
		}
	}
	if a = a.after(events, run); a.Revert == nil {
		return a, nil
	}
	// The run may have landed again, in a forge's commit that does not name it.
	again, err := s.arrivalByRecord(ctx, run, a.Revert.ID, tip)
	if err == nil && again.To == "" {
		again, err = s.arrivalByContent(ctx, run, tip)
	}
	if err != nil || again.To == "" {
		return a, err
	}
	if events, err = s.eventsSince(ctx, again.To, tip); err != nil || slices.ContainsFunc(events, func(e event) bool { return e.ID == a.Revert.ID }) {
		return a, err
	}
	return again.after(events, run), nil
}

// after returns how a run stands once some more events have happened.
func (a Arrival) after(events []event, run Run) Arrival {
	for i, e := range events {
		undoes := func(commit string) bool { return commit != "" && slices.Contains(e.undoes, commit) }
		switch {
		case len(e.Parents) == 0:
		case slices.Contains(e.reverts, run.Slug) || a.Revert == nil && undoes(a.To):
			a.Revert = &events[i].Commit
			if a.To == "" && len(e.undoes) > 0 {
				a.From, a.To = e.undone, e.undoes[0]
			}
		case slices.Contains(e.lands, run.Slug) && a.Revert == nil && e.Parents[0] == a.To:
			// A pull request gains a commit for each revision, and a merge when its base moves.
			a.To = e.ID
			if len(e.Parents) > 1 {
				a.From = e.Parents[1]
			}
		case slices.Contains(e.lands, run.Slug) || a.Revert != nil && undoes(a.Revert.ID):
			a = Arrival{From: e.Parents[0], To: e.ID}
		case a.Revert == nil && slices.Contains(e.folders, run.Slug):
			a = Arrival{From: e.undone, To: e.undoes[0], Revert: &events[i].Commit}
		}
	}
	return a
}

// arrivalByRecord finds the newest commit since a revert that brings the base both
// code and decisions of the run.
func (s *Store) arrivalByRecord(ctx context.Context, run Run, revert, tip string) (Arrival, error) {
	commits, err := s.Repo.Log(ctx, append([]string{"--first-parent", tip, "^" + revert, "--"}, Literal(run.Path(LogFile))...)...)
	for _, c := range commits {
		if len(c.Parents) == 0 || strings.Contains(c.Body, RevertWords) {
			continue
		}
		from, err := s.Repo.Resolve(c.ID + "^")
		if err != nil {
			return Arrival{}, err
		}
		if code, err := s.CodeChanges(from, c.ID); err != nil || len(code) > 0 {
			return Arrival{From: from, To: c.ID}, err
		}
	}
	return Arrival{}, err
}

// TakenOff reports whether a run that has no [Arrival] on its base was landed
// there in this clone, and the base then reset. Without that sign in the reflog,
// the landing may be another clone's that has yet to be pushed or pulled.
func (s *Store) TakenOff(ctx context.Context, run Run, base state.Base) (bool, error) {
	branch, err := s.BaseBranch(ctx, base)
	if err != nil || branch.Commit == "" {
		return false, err
	}
	found, err := s.Repo.Stat([]string{localRefs + branch.Name, branch.Commit + ":" + run.Dir})
	if err != nil || found[0].ID == "" || found[1].ID != "" {
		return false, err
	}
	former, err := s.Repo.Log(ctx, "--walk-reflogs", "--fixed-strings", "--grep="+run.Slug, localRefs+branch.Name, "--")
	latest := slices.IndexFunc(former, func(c git.Commit) bool { return slices.Contains(s.landedBy(c), run.Slug) })
	if err != nil || latest < 0 {
		return false, err
	}
	if held, err := s.Repo.IsAncestor(ctx, former[latest].ID, branch.Commit); err != nil || held {
		return false, err
	}
	reworded, err := s.arrivalByContent(ctx, run, branch.Commit)
	return reworded.To == "" && err == nil, err
}

// arrivalByContent finds the newest commit that adds and removes the very lines
// that a run does. A forge's squash may have dropped the trailers.
func (s *Store) arrivalByContent(ctx context.Context, run Run, tip string) (Arrival, error) {
	st := s.stateOf(run)
	if st == nil || tip == "" {
		return Arrival{}, nil
	}
	fork, err := s.Fork(ctx, run, st.Base.Commit, tip)
	if err != nil || fork == "" {
		return Arrival{}, err
	}
	own, err := s.CodeChanges(fork, run.Commit)
	if err != nil || len(own) == 0 {
		return Arrival{}, err
	}
	candidates, err := s.Repo.Log(ctx, append([]string{"--min-parents=1", "--max-parents=1", "--full-history", tip, "^" + fork, "--"}, Literal(own[0].Path)...)...)
	if err != nil {
		return Arrival{}, err
	}
	for _, c := range candidates {
		theirs, err := s.CodeChanges(c.ID+"^", c.ID)
		if err != nil {
			return Arrival{}, err
		}
		if !slices.EqualFunc(own, theirs, func(a, b git.Entry) bool { return a.Path == b.Path }) {
			continue
		}
		a := Arrival{To: c.ID}
		if a.From, err = s.Repo.Resolve(c.ID + "^"); err != nil {
			return Arrival{}, err
		}
		if same, err := s.SameLines(ctx, fork, run.Commit, a.From, a.To); err != nil || same {
			return a, err
		}
	}
	return Arrival{}, nil
}

// SameLines reports whether two diffs add and remove the same lines of code,
// whatever stands around them.
func (s *Store) SameLines(ctx context.Context, fromA, toA, fromB, toB string) (bool, error) {
	a, err := s.DiffDigest(ctx, fromA, toA, "--unified=0")
	if err != nil {
		return false, err
	}
	b, err := s.DiffDigest(ctx, fromB, toB, "--unified=0")
	return a == b && err == nil, err
}

// ArrivalsHold reports whether each run that had landed on a base, or had been
// reverted, at one commit is sure to stand the same at a later one.
func (s *Store) ArrivalsHold(ctx context.Context, then, now string) bool {
	if forward, _ := s.Repo.IsAncestor(ctx, then, now); !forward {
		return false
	}
	reverts, err := s.Repo.Run(ctx, "rev-list", "--max-count=1", "--fixed-strings", "--grep="+RevertWords, now, "^"+then, "--")
	return err == nil && reverts == ""
}

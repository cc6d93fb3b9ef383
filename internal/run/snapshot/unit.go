package snapshot

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// Unit is a task, or the whole run, with the contract that it is held to.
type Unit struct {
	Name  string
	Chain *acceptance.Chain
	// Contract is what the unit would be dispatched with now, and Revision its
	// file if that is yet to be stored. Err says why there is no contract.
	Contract *aac.Contract
	Revision *acceptance.Stored
	Err      error
	Commands []acceptance.Command
	// Key identifies all that decides the results of Commands.
	Key string

	// The rest is set for a task only.

	Item     *artifact.WorkItem
	ItemPath string
	// Basis identifies what the task is built against.
	Basis string
	// Review is nil until there is one. ReviewPath is where it is, or is to be.
	Review     *artifact.Review
	ReviewPath string

	// kept says that only other tasks have changed the code since the last done report.
	kept bool
}

// Report returns the done report that speaks of the code as it is, or nil. A task
// in review keeps its report when another lands: the whole change is checked at the end.
func (u *Unit) Report() *acceptance.Report {
	if done := u.Chain.LastDone(); done != nil && (done.Key == u.Key || u.kept) {
		return done
	}
	return nil
}

// TaskIDs returns the ids of the work items, sorted.
func (s *Snapshot) TaskIDs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Units)), func(name string) bool { return name == acceptance.RunUnit })
}

// BaseKey identifies all that decides the results of the checks on the base.
func (s *Snapshot) BaseKey() string {
	approval := ""
	if d := s.Last(func(d Decision) bool { return d.Action == trust.Approve && d.Gate == state.G1 }); d != nil {
		approval = d.Packet
	}
	// The first part sets aside a report that did not ask whether the base gives a verdict.
	return record.Digest("verdict", s.State.Base.Commit, approval, s.Sealed.Test, s.Sealed.Setup, s.setupAnswer())
}

// setupAnswer changes whenever a person says that setup or the base has been mended, which
// the commands alone do not show if it was the machine that was wrong.
func (s *Snapshot) setupAnswer() string {
	if d := s.Last(func(d Decision) bool { return d.Action == trust.Resolve && d.Gate == state.G1 }); d != nil {
		return d.Digest
	}
	return ""
}

// Reasons returns the builders' reasons for changing tests, from their notes.
func (s *Snapshot) Reasons() []acceptance.Reason {
	var reasons []acceptance.Reason
	for _, item := range s.Docs.Items {
		reasons = append(reasons, acceptance.ParseReasons(item.Notes)...)
	}
	return reasons
}

// OwnKey is like a task's Key, but of the code it takes in only the files that
// the task answers for: those on its surface, and those on none.
func (l *Loader) OwnKey(s *Snapshot, u *Unit) (string, error) {
	changes, err := l.changedFiles(s)
	return s.ownKey(u, changes), err
}

func (s *Snapshot) ownKey(u *Unit, changes []changedFile) string {
	parts := []string{s.State.Base.Commit, u.Contract.Fingerprint}
	for _, change := range changes {
		if !change.claimed || surface.Surface(u.Item.Surface).Covers(change.Path) {
			parts = append(parts, change.Path, string(change.Mode), change.ID)
		}
	}
	return s.checkKey(record.Digest(parts...), u.Commands)
}

// changedFile is a file of the code that the run has changed.
type changedFile struct {
	git.Entry
	claimed bool // it is on some task's surface
}

func (l *Loader) changedFiles(s *Snapshot) ([]changedFile, error) {
	var all surface.Surface
	for _, item := range s.Docs.Items {
		all = append(all, item.Surface...)
	}
	entries, err := l.Store.CodeChanges(s.State.Base.Commit, s.Run.Commit)
	changes, surfaces := make([]changedFile, len(entries)), record.Digest(all...)
	for i, entry := range entries {
		claimed, _ := l.claimed.get(surfaces+entry.Path, func() (bool, error) { return all.Covers(entry.Path), nil })
		changes[i] = changedFile{entry, claimed}
	}
	return changes, err
}

// checkKey identifies all that decides the results of commands on some code.
func (s *Snapshot) checkKey(code string, commands []acceptance.Command) string {
	parts := []string{code, s.Sealed.Setup, s.setupAnswer()}
	for _, c := range commands {
		parts = append(parts, c.ID, c.Run)
	}
	if slices.ContainsFunc(commands, acceptance.Command.ReadsProbes) {
		parts = append(parts, s.identify(s.Names(func(name string) bool { return strings.HasPrefix(name, ProbesDir) })))
	}
	for _, path := range s.pinned {
		if name, ok := strings.CutPrefix(path, s.Run.Dir+"/"); ok {
			parts = append(parts, s.Files[name].ID)
		}
	}
	return record.Digest(parts...)
}

func (l *Loader) loadUnits(s *Snapshot) error {
	if len(s.Docs.Items) > state.MaxTasks {
		return fault.Usagef("%s has %d work items, above the limit of %d tasks", s.Run.Dir, len(s.Docs.Items), state.MaxTasks)
	}
	s.Units = map[string]*Unit{acceptance.RunUnit: {Name: acceptance.RunUnit}}
	reviews := map[string]bool{}
	for _, item := range s.Docs.Items {
		if item.ID == "" || s.Units[item.ID] != nil {
			continue
		}
		u := &Unit{Name: item.ID, Item: item, ItemPath: item.Path, Review: s.Docs.Review(item.ID)}
		u.ReviewPath = s.reviewPath(u, reviews)
		s.Units[item.ID], reviews[u.ReviewPath] = u, true
	}
	var reasons []string
	for _, reason := range s.Reasons() {
		reasons = append(reasons, string(reason))
	}
	contract := l.contractor(s)
	changes := sync.OnceValues(func() ([]changedFile, error) { return l.changedFiles(s) })
	for name, u := range s.Units {
		c, err := contract(name)
		if err != nil {
			return err
		}
		u.Chain, u.Basis, u.Contract, u.Revision, u.Commands, u.Err = c.chain, c.basis, c.contract, c.revision, c.commands, c.err
		if u.Err == nil {
			u.Key = record.Digest(append([]string{c.fingerprint, s.checkKey(s.Code, u.Commands)}, reasons...)...)
			s.keepReport(u, changes)
		}
	}
	if report := s.Units[acceptance.RunUnit].Report(); report != nil && s.Docs.Verification != nil {
		s.Findings[VerificationFile] = slices.Concat(s.Findings[VerificationFile],
			acceptance.CheckVerification(s.Docs.Verification, s.Run.Path(VerificationFile), *report))
	}
	return nil
}

func (s *Snapshot) keepReport(u *Unit, changes func() ([]changedFile, error)) {
	task, done := s.State.Task(u.Name), u.Chain.LastDone()
	if task != nil && task.Status == state.TaskInReview && done != nil && done.Own != "" && done.Key != u.Key && done.Passed() {
		// A base that is gone leaves the task to be checked again.
		changed, err := changes()
		u.kept = err == nil && s.ownKey(u, changed) == done.Own
	}
}

// reviewPath names a task's review by the task's number, or by its whole id
// where another task has that number. The name does not depend on which of the
// two is reviewed first.
func (s *Snapshot) reviewPath(u *Unit, taken map[string]bool) string {
	if u.Review != nil {
		return u.Review.Path
	}
	rest := strings.TrimLeft(u.Name, "0123456789")
	number := strings.TrimSuffix(u.Name, rest)
	if number == "" {
		return fmt.Sprintf("review-00-%s.md", u.Name)
	}
	if name := "review-" + number + ".md"; !taken[name] && !s.Has(name) {
		return name
	}
	return "review-" + u.Name + ".md"
}

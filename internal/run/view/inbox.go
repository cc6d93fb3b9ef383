package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// Inbox is what waits for people.
type Inbox struct {
	Items []Item `json:"items"`
}

// Item is one thing that a run needs from a person.
type Item struct {
	Slug    string        `json:"slug"`
	Kind    next.Kind     `json:"kind"`
	Gate    *state.GateID `json:"gate"`
	Index   *int          `json:"index"` // of an escalation
	Summary string        `json:"summary"`
	Next    string        `json:"next"`             // the command to type
	Since   string        `json:"since,omitempty"`  // when it began to wait, as the record has it
	Runner  string        `json:"runner,omitempty"` // of a host fault
	// Owner is whom an extension is for: its criterion's owner, or whoever approved the plan.
	Owner string `json:"owner,omitempty"`
	// Moves are the ways to deal with it. Next is the first, as a command.
	Moves []next.Move `json:"moves"`
}

func (v *Viewer) items(s *snapshot.Snapshot, step next.Step, updated string) []Item {
	var list []Item
	for _, it := range step.Items {
		item := Item{
			Slug: s.Run.Slug, Kind: it.Kind, Gate: optional(it.Gate), Index: it.Index, Summary: it.Summary, Next: it.Next,
			Since: cmp.Or(v.since(s, it), updated), Runner: it.Runner, Moves: it.Moves,
		}
		if it.Kind == next.KindExtension {
			if f := raised(s, s.State.Escalations[*it.Index]); f != nil {
				item.Owner = f.Remedy.Ask
			}
		}
		list = append(list, item)
	}
	return list
}

// drive is the move of a run that only waits for an engine.
var drive = next.Move{Action: next.MoveRun}

// finish adds what no single run can know: whether the day's limit holds it.
func (v *Viewer) finish(rows []*row, today next.DayUse) []Run {
	runs := make([]Run, len(rows))
	for i, r := range rows {
		runs[i] = *r.Run
		if runs[i].Items = r.Items; r.NextUSD == nil {
			continue
		}
		if why := today.Forbids(v.store.Manifest, *r.NextUSD); why != "" {
			runs[i].Why = why
			runs[i].Items = append(slices.Clip(r.Items), Item{
				Slug: r.Run.Slug, Kind: next.KindPaused, Summary: why, Next: drive.Command(r.Run.Slug), Since: r.Run.Updated, Moves: []next.Move{drive},
			})
		}
	}
	return runs
}

// Waits reports whether the run cannot go on without a person. One that is
// ready to land has an item, but has nowhere left to go.
func (r Run) Waits() bool {
	return slices.ContainsFunc(r.Items, func(item Item) bool { return item.Kind != next.KindReady })
}

// Audience says whose inbox is wanted.
type Audience struct {
	All    bool
	Person git.Identity
}

// Owns reports whether a run is the audience's own. One with no owner is everyone's.
func (a Audience) Owns(run Run) bool {
	return a.All || run.Owner == "" || strings.EqualFold(run.Owner, a.Person.Email)
}

// Me returns the audience of whoever git knows. With no identity it is everyone.
func (v *Viewer) Me(ctx context.Context) Audience {
	v.identify.Do(func() {
		person, err := v.store.Repo.Identity(context.WithoutCancel(ctx))
		v.me = Audience{All: err != nil, Person: person}
	})
	return v.me
}

// is reports whether a name or an address, as a plan gives an owner, is the audience's.
func (a Audience) is(owner string) bool {
	owner = strings.TrimPrefix(owner, "@")
	user, _, _ := strings.Cut(a.Person.Email, "@")
	return owner != "" && slices.ContainsFunc([]string{a.Person.Name, a.Person.Email, user, a.Person.Name + " <" + a.Person.Email + ">"},
		func(name string) bool { return strings.EqualFold(name, owner) })
}

// Inbox returns, oldest first, the items of a person's own runs, the extensions
// that they own, and the decisions that they may make on others' runs. All the
// jobs that one runner's host fault has stopped are one item.
func (v *Viewer) Inbox(runs []Run, who Audience) []Item {
	inbox := []Item{}
	for _, run := range runs {
		for _, item := range run.Items {
			if who.Owns(run) || who.is(item.Owner) || mayDecide(v.store.Manifest.Approvers, who.Person.Name, item) {
				inbox = append(inbox, item)
			}
		}
	}
	slices.SortStableFunc(inbox, func(a, b Item) int { return strings.Compare(a.Since, b.Since) })
	return mergeHostFaults(inbox)
}

func mayDecide(approvers []manifest.Approver, name string, item Item) bool {
	switch item.Kind {
	case next.KindGate, next.KindStale, next.KindUntrusted:
	case next.KindEscalation, next.KindExtension, next.KindRoundCap:
		// Where anyone may answer, a run's escalations are its owner's.
		if len(approvers) == 0 {
			return false
		}
	default:
		return false
	}
	return len(approvers) == 0 || slices.ContainsFunc(approvers, func(a manifest.Approver) bool {
		return a.Name == name && (item.Gate == nil || len(a.Gates) == 0 || slices.Contains(a.Gates, *item.Gate))
	})
}

func mergeHostFaults(inbox []Item) []Item {
	first, slugs, jobs := map[string]int{}, map[string][]string{}, map[string]int{}
	merged := inbox[:0]
	for _, item := range inbox {
		if item.Kind == next.KindHostFault {
			if jobs[item.Runner]++; !slices.Contains(slugs[item.Runner], item.Slug) {
				slugs[item.Runner] = append(slugs[item.Runner], item.Slug)
			}
			if jobs[item.Runner] > 1 {
				continue
			}
			first[item.Runner] = len(merged)
		}
		merged = append(merged, item)
	}
	for runner, at := range first {
		if jobs[runner] > 1 {
			merged[at].Summary += fmt.Sprintf(" (%d jobs wait)", jobs[runner])
			merged[at].Next = drive.Command(strings.Join(slugs[runner], " "))
		}
	}
	return merged
}

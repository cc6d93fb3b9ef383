package view

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/trust"
)

// verdict is one decision at a gate.
type verdict struct {
	approved bool
	burden   state.Burden
	wait     int64 // seconds; negative if unknown, or if the clocks disagree
}

const unknownWait = -1

// story is what the subjects of its commits tell of one run.
type story struct {
	verdicts map[state.GateID][]verdict // oldest first
	forged   map[state.GateID]bool      // a bot wrote a person's form
	bounces  map[state.Role]int
	staged   int64 // the time of the commit that began it, if one did
}

// since returns the story if it is of the run that was staged at a time. After a
// squash, the commits that name a slug may be those of an earlier run which had it.
func (s story) since(staged string) story {
	if at, err := time.Parse(time.RFC3339, staged); err == nil && s.staged < at.Unix() {
		return story{}
	}
	return s
}

// verdictsAt returns a gate's decisions from the fullest source. A squash
// leaves only the log, Gateline has only subjects, and a gate that was decided
// by editing the state has neither.
func (s story) verdictsAt(gate state.GateID, logged []verdict, now state.Gate) []verdict {
	all := s.verdicts[gate]
	if len(logged) > len(all) {
		all = logged
	}
	if !now.Decided() || s.forged[gate] || state.IsBot(now.By, "") {
		return all
	}
	if len(all) == 0 || all[len(all)-1].approved != now.Approved {
		return append(all, verdict{approved: now.Approved, burden: now.Burden, wait: unknownWait})
	}
	if last := &all[len(all)-1]; last.burden == "" {
		last.burden = now.Burden
	}
	return all
}

// loggedVerdicts reads the decisions at gates from a log. The ledger does not
// say when a job ended, so a wait is known only if no job came before it.
func loggedVerdicts(log trust.Log) map[state.GateID][]verdict {
	verdicts := map[state.GateID][]verdict{}
	var since time.Time
	ledger := 0
	for _, line := range log {
		if line.Problem != "" {
			continue
		}
		if line.Ledger != ledger {
			since, ledger = time.Time{}, line.Ledger
		}
		at, _ := time.Parse(time.RFC3339, line.At) // zero is unknown
		if line.Action == trust.Approve || line.Action == trust.Decline {
			v := verdict{approved: line.Action == trust.Approve, burden: line.Burden, wait: unknownWait}
			if !since.IsZero() && !at.IsZero() {
				v.wait = at.Unix() - since.Unix()
			}
			verdicts[line.Gate] = append(verdicts[line.Gate], v)
		}
		if restartsWait(line.Decision) {
			since = at
		}
	}
	return verdicts
}

// walked is a commit, as far as metrics need one.
type walked struct {
	id, subject string
	parents     []string
	time        int64
	bot         bool
}

// walk lists all that the runs' commits reach, children before parents.
func (v *Viewer) walk(ctx context.Context, places []record.Run) ([]walked, error) {
	if len(places) == 0 {
		return nil, nil
	}
	var tips strings.Builder
	for _, run := range places {
		tips.WriteString(run.Commit + "\n")
	}
	out, err := v.store.Repo.Exec(ctx, git.Cmd{
		Args: []string{
			"rev-list", "--topo-order", "--encoding=UTF-8", "--no-commit-header",
			"--format=%H %P%x00%at%x00%an%x00%ae%x00%s", "--stdin",
		},
		Stdin: strings.NewReader(tips.String()),
	})
	var commits []walked
	for line := range strings.SplitSeq(string(out), "\n") {
		if f := strings.Split(line, "\x00"); len(f) == 5 {
			ids := strings.Fields(f[0])
			seconds, _ := strconv.ParseInt(f[1], 10, 64) // git gives none for a damaged date
			commits = append(commits, walked{id: ids[0], parents: ids[1:], time: seconds, bot: state.IsBot(f[2], f[3]), subject: f[4]})
		}
	}
	return commits, err
}

// stories reads every run's story from one walk of the history.
func (v *Viewer) stories(ctx context.Context, places []record.Run) (map[string]story, error) {
	commits, err := v.walk(ctx, places)
	if err != nil {
		return nil, err
	}
	stories := map[string]story{}
	// waiting holds, for each commit, when the run last moved, by the rule of [restartsWait].
	waiting := make(map[string]int64, len(commits))
	copied := v.copies(commits)
	for _, c := range slices.Backward(commits) {
		waiting[c.id] = c.time
		subject, ok := measured(c.subject)
		if !ok {
			continue
		}
		since, timed := int64(0), len(c.parents) > 0
		if timed {
			since = waiting[c.parents[0]]
		}
		if timed && slices.Contains(steering, subject.Verb) && len(subject.Reopened) == 0 {
			waiting[c.id] = since
		}
		if copied[c.id] {
			continue
		}
		s, ok := stories[subject.Slug]
		// A slug that is staged again is a new run's.
		again := subject.Verb == state.VerbStaged && c.time >= s.staged
		if !ok || again {
			s = story{verdicts: map[state.GateID][]verdict{}, forged: map[state.GateID]bool{}, bounces: map[state.Role]int{}}
			if again {
				s.staged = c.time
			}
			stories[subject.Slug] = s
		}
		switch {
		case c.time < s.staged:
		case subject.Verb == state.VerbBounced && subject.Role != "":
			s.bounces[subject.Role]++
		case subject.Gate != "" && c.bot:
			s.forged[subject.Gate] = true
		case subject.Gate != "":
			d := verdict{approved: subject.Verb == state.VerbApproved, burden: subject.Burden, wait: unknownWait}
			if timed {
				d.wait = c.time - since
			}
			s.verdicts[subject.Gate] = append(s.verdicts[subject.Gate], d)
		}
	}
	return stories, nil
}

// copies finds the commits off the default branch of which a rebase has put a
// copy on it, so that a branch left behind does not count twice.
func (v *Viewer) copies(commits []walked) map[string]bool {
	type authored struct {
		subject string
		time    int64
	}
	onDefault, landed := map[string]bool{v.store.Default.Commit: true}, map[authored]bool{}
	for _, c := range commits {
		if onDefault[c.id] {
			landed[authored{c.subject, c.time}] = true
			for _, parent := range c.parents {
				onDefault[parent] = true
			}
		}
	}
	copies := map[string]bool{}
	for _, c := range commits {
		if !onDefault[c.id] && landed[authored{c.subject, c.time}] {
			copies[c.id] = true
		}
	}
	return copies
}

// measured parses a subject, if it is of a kind that metrics read. Most are
// not, and are passed over without the grammar's cost.
func measured(line string) (state.Subject, bool) {
	_, message, _ := strings.Cut(line, "): ")
	starts := func(verb state.Verb) bool { return strings.HasPrefix(message, string(verb)) }
	if starts("G") || starts(state.VerbBounced) || starts(state.VerbStaged) || slices.ContainsFunc(steering, starts) {
		return state.ParseSubject(line)
	}
	return state.Subject{}, false
}

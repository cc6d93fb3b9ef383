package view

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/snapshot"
)

// Detail is one run in full. A malformed one has only what [Run] has, and its files.
type Detail struct {
	Run
	Commit    string     `json:"commit"`
	Needs     []Item     `json:"needs"`
	Questions []Question `json:"questions"`
	// Moves are those on the run as a whole. Each item of Needs has its own.
	Moves    []next.Move         `json:"moves"`
	Requests []snapshot.Standing `json:"requests,omitempty"`
	Stages   []Stage             `json:"stages"`
	Work     []Work              `json:"work"`
	Jobs     []Job               `json:"jobs"` // oldest first
	Live     []LiveJob           `json:"live"`
	Closure  *Closure            `json:"closure,omitempty"`
	Files    []string            `json:"files"`
	// Definitions maps each id that IDPattern can match to what it stands for.
	Definitions map[string]string `json:"definitions"`
	IDPattern   string            `json:"id_pattern"`
}

// Stage is a phase of a run's profile, with the gate that ends it, if one does.
type Stage struct {
	Phase   state.Phase  `json:"phase"`
	Gate    state.GateID `json:"gate,omitempty"`
	Passed  bool         `json:"passed"`
	Current bool         `json:"current"` // the run is in it, or would resume in it
}

// Work is a task as it is planned and as it stands.
type Work struct {
	WorkItem
	Status state.TaskStatus `json:"status"`
	Rounds int              `json:"rounds"`
}

// Job is an entry of a run's ledger.
type Job struct {
	ID        string        `json:"id,omitempty"`
	At        string        `json:"at"`
	Role      state.Role    `json:"role"`
	Task      string        `json:"task,omitempty"`
	Round     int           `json:"round,omitempty"`
	Cause     next.Cause    `json:"cause,omitempty"`
	Runner    string        `json:"runner,omitempty"`
	Model     string        `json:"model,omitempty"`
	Open      bool          `json:"open"`
	Outcome   state.Outcome `json:"outcome,omitempty"`
	Note      string        `json:"note,omitempty"`
	CostUSD   *float64      `json:"cost_usd"`
	Estimated bool          `json:"estimated,omitempty"`
}

// LiveJob is a job that is running on this machine.
type LiveJob struct {
	ID      string     `json:"id"`
	Role    state.Role `json:"role,omitempty"` // "" for checks
	Task    string     `json:"task,omitempty"`
	Runner  string     `json:"runner,omitempty"`
	Started time.Time  `json:"started"`
	Output  string     `json:"output"` // the end of its log
}

// Closure says who closed a run, and why.
type Closure struct {
	As     string `json:"as"`
	By     string `json:"by"`
	At     string `json:"at"`
	Reason string `json:"reason"`
}

// Detail returns a run in full.
func (v *Viewer) Detail(ctx context.Context, s *snapshot.Snapshot) *Detail {
	d := &Detail{
		Run: v.Summary(ctx, s), Moves: next.Moves(s, v.policy(ctx)), Commit: s.Run.Commit, Files: FileNames(s), IDPattern: artifact.IDPattern,
		Questions: []Question{}, Stages: []Stage{}, Work: []Work{}, Jobs: []Job{}, Live: []LiveJob{}, Definitions: map[string]string{},
	}
	d.Needs = append([]Item{}, d.Items...)
	if s.Problem != "" {
		return d
	}
	st := s.State
	d.Requests, d.Questions, d.Definitions, d.Stages, d.Work = v.loader.Standings(s), v.Questions(s), Definitions(s), stages(s), work(s)
	if c := st.Closure; c != nil {
		d.Closure = &Closure{c.As, c.By, c.At, c.Reason}
	}
	for _, e := range withBounces(st.Budget.Ledger, s.Blocking) {
		d.Jobs = append(d.Jobs, Job{e.Job, e.At, e.Role, e.Task, e.Round, e.Cause, e.Adapter, e.Model, next.Live(e), e.Outcome, e.Note, e.CostUSD, e.Estimated})
	}
	for _, running := range job.Running(v.store.Repo) {
		if !strings.HasPrefix(running.ID, d.Slug+"/") {
			continue
		}
		live := LiveJob{running.ID, running.Role, "", running.Runner, running.Started, lastLines(job.LogPath(v.store.Repo, running.ID))}
		if at := slices.IndexFunc(d.Jobs, func(j Job) bool { return j.ID == running.ID }); at >= 0 {
			live.Task = d.Jobs[at].Task
		}
		d.Live = append(d.Live, live)
	}
	return d
}

// withBounces returns a ledger in which a job is bounced if its document was. The
// ledger itself says landed, as a document is committed before it is checked.
// Faults gives the blocking findings of a file as it is now.
func withBounces(ledger []state.Entry, faults func(...string) []agc.Finding) []state.Entry {
	ledger = slices.Clone(ledger)
	malformed := map[state.Role]bool{}
	for i, e := range slices.Backward(ledger) {
		if e.Task != "" {
			continue
		}
		sentBack, followed := malformed[e.Role]
		if !followed {
			sentBack = faults != nil && len(faults(e.Role.Part().Owes)) > 0
		}
		if sentBack && e.Outcome == state.OutcomeLanded {
			ledger[i].Outcome = state.OutcomeBounced
		}
		malformed[e.Role] = next.Bounces(e.Cause)
	}
	return ledger
}

func stages(s *snapshot.Snapshot) []Stage {
	phases, now := s.State.Profile.Phases(), s.State.Phase
	if now != state.PhaseIntegrate { // only Gateline's engine stops there
		phases = slices.DeleteFunc(phases, func(p state.Phase) bool { return p == state.PhaseIntegrate })
	}
	if !slices.Contains(phases, now) {
		now = s.WorkPhase()
	}
	at, list := slices.Index(phases, now), make([]Stage, len(phases))
	for i, phase := range phases {
		list[i] = Stage{Phase: phase, Passed: i < at, Current: i == at}
		for _, gate := range s.Gates {
			if gate.ID.Phase() == phase {
				list[i].Gate = gate.ID
			}
		}
	}
	return list
}

// work lists the planned tasks, then any that only the state remembers.
func work(s *snapshot.Snapshot) []Work {
	list := []Work{}
	for _, item := range workItems(s) {
		list = append(list, Work{WorkItem: item, Status: state.TaskPending})
	}
	for _, task := range s.State.Tasks {
		at := slices.IndexFunc(list, func(w Work) bool { return w.ID == task.ID })
		if at < 0 {
			at, list = len(list), append(list, Work{WorkItem: WorkItem{ID: task.ID, Surface: []string{}, DependsOn: []string{}}})
		}
		list[at].Status, list[at].Rounds = task.Status, task.ReviewRounds
	}
	return list
}

// lastLines returns the end of a log, or "" if there is none yet.
func lastLines(path string) string {
	const most = 16 << 10
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, short := file.Seek(-most, io.SeekEnd)
	tail, _ := io.ReadAll(io.LimitReader(file, most))
	text := string(tail)
	if _, whole, ok := strings.Cut(text, "\n"); ok && short == nil && whole != "" {
		text = whole
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

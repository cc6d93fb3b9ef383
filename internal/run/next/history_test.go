package next_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/dev/testagent"
	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

const slug = "r"

// history builds a run in a real repository, with no engine and no agent.
type history struct {
	*testing.T
	ctx   context.Context
	store *record.Store
	desk  *decision.Desk
	// tips holds the commit that each list of lines has led to, so that cases
	// with the same beginning share the work.
	tips map[string]string
}

func newHistory(t *testing.T) *history {
	h := &history{T: t, ctx: t.Context(), tips: map[string]string{}}
	var err error
	h.store, err = record.Open(h.ctx, testenv.Repo(t, map[string]string{"stile.yaml": "test: suite\n"}))
	h.must(err)
	t.Cleanup(func() { h.store.Close() })
	h.desk, err = decision.Open(h.ctx, h.store)
	h.must(err)
	return h
}

func (h *history) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *history) load() *snapshot.Snapshot {
	s, err := snapshot.NewLoader(h.store).Find(h.ctx, slug)
	h.must(err)
	return s
}

// play builds a run and describes its next step. Some lines only say how to ask:
//
//	as NAME, subscription, retry   set the policy
//	moves, pointless               describe those instead of the step
//	try VERB [ARGUMENT]...         describe one move instead
func (h *history) play(lines []string) string {
	policy, ask := next.Policy{JobLimit: 2}, ""
	lines = slices.DeleteFunc(lines, func(line string) bool {
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "as":
			policy.Person = rest
		case "subscription":
			policy.Subscription = true
		case "retry":
			policy.Retry = func(state.Entry) bool { return true }
		case "moves", "pointless", "try":
			ask = line
		default:
			return false
		}
		return true
	})
	known := len(lines)
	for known > 0 && h.tips[strings.Join(lines[:known], "\n")] == "" {
		known--
	}
	const ref = "refs/heads/run/" + slug
	if tip, _ := h.store.Repo.Lookup(ref); tip != "" {
		h.must(h.store.Repo.UpdateRef(h.ctx, ref, h.tips[strings.Join(lines[:known], "\n")], tip))
	}
	for i := known; i < len(lines); i++ {
		if err := h.apply(strings.Fields(lines[i])); err != nil {
			h.Fatalf("%s: %v\nin:\n%s", lines[i], err, strings.Join(lines, "\n"))
		}
		h.tips[strings.Join(lines[:i+1], "\n")], _ = h.store.Repo.Lookup(ref)
	}
	switch s := h.load(); ask {
	case "":
		return describe(next.Derive(s, policy))
	case "moves":
		return describeMoves(slices.DeleteFunc(next.Moves(s, policy), func(m next.Move) bool { return m.Obstacle != "" }))
	case "pointless":
		return fmt.Sprintln(next.Pointless(s))
	default:
		return fmt.Sprintln(next.Obstacle(s, policy.Person, moveOf(strings.Fields(ask)[1:])))
	}
}

// moveOf reads a verb and its arguments, each of which is known by its shape.
func moveOf(words []string) next.Move {
	m := next.Move{Action: next.Verb(words[0])}
	for _, word := range words[1:] {
		switch n, err := strconv.Atoi(word); {
		case err == nil:
			m.Index = &n
		case word[0] == 'G':
			m.Gate = state.GateID(word)
		case word[0] == 'N':
			m.Request = word
		case slices.Contains(state.Answers(), state.Answer(word)):
			m.Answer = state.Answer(word)
		case slices.Contains(state.Dispositions(), state.Disposition(word)):
			m.Disposition = state.Disposition(word)
		case slices.Contains(state.Profiles(), state.Profile(word)):
			m.Profile = state.Profile(word)
		case slices.Contains(state.Phases(), state.Phase(word)):
			m.To = state.Phase(word)
		}
	}
	return m
}

// apply makes one line of a case happen: a person's decision, or else something
// that the engine would record.
func (h *history) apply(words []string) (err error) {
	m, last := moveOf(words), words[len(words)-1]
	switch words[0] {
	case "new":
		_, err = h.desk.Stage(h.ctx, decision.Draft{Intent: "Write files", Slug: slug, Profile: m.Profile, BudgetUSD: new(5.0)})
	case "arm":
		_, err = h.desk.Arm(h.ctx, slug, "")
	case "approve":
		_, err = h.desk.Approve(h.ctx, decision.Approval{Slug: slug, Gate: m.Gate})
	case "decline":
		_, err = h.desk.Decline(h.ctx, decision.Refusal{Slug: slug, Gate: m.Gate, Reason: "not " + last})
	case "hold":
		_, err = h.desk.Decline(h.ctx, decision.Refusal{Slug: slug, Gate: m.Gate, Reason: "not yet", Hold: "for Monday"})
	case "resolve":
		_, err = h.desk.Resolve(h.ctx, decision.Resolution{Slug: slug, Index: *m.Index, Note: "so be it", Disposition: m.Disposition, Answer: m.Answer})
	case "revise":
		_, err = h.desk.Revise(h.ctx, decision.Revision{Slug: slug, To: m.To, Profile: m.Profile, Note: "rethink " + last})
	case "tell":
		_, err = h.desk.Tell(h.ctx, decision.Message{Slug: slug, Text: "mind " + last})
	case "withdraw":
		_, err = h.desk.Withdraw(h.ctx, slug, m.Request)
	case "pause":
		_, err = h.desk.Pause(h.ctx, slug, "lunch")
	case "stop":
		_, err = h.desk.PauseNow(h.ctx, slug, "fire")
	case "close":
		_, err = h.desk.Close(h.ctx, slug, state.Abandoned, "no need")
	default:
		s := h.load()
		change := record.Change{State: s.State.Clone(), Author: record.Bot(), Message: "Next"}
		h.record(s, &change, words[0], words[1:])
		_, err = h.store.Write(h.ctx, s.Run, change)
	}
	return err
}

// record adds to a change what a line says:
//
//	spec, plan TASK...             write a role's files; see [testagent.ParseTasks]
//	verification, release
//	write PATH TEXT, delete PATH   change a file, in the run's folder if PATH starts with ./
//	edit FILE OLD NEW              replace a word in a file of the run; ~ stands for a space
//	gateline                       leave only what Gateline would have recorded
//	report TASK VERDICT ...        write a review, and record no round
//	step                           take the next step, which must start no job
//	job ROLE TASK OUTCOME [CAUSE]  add a job to the ledger; TASK may be -, and OUTCOME open or dear
//	checked UNIT passed|failed     store a report; UNIT may be base
//	review TASK VERDICT [CRITERION [CHECK]]
func (h *history) record(s *snapshot.Snapshot, change *record.Change, verb string, args []string) {
	st := change.State
	put := func(name, text string) { change.Put(s.Run.Path(name), []byte(text)) }
	read := func(name string) string {
		text, _ := h.store.Repo.ReadFile(s.Run.Commit, s.Run.Path(name))
		return string(text)
	}
	switch verb {
	case "spec":
		put(snapshot.SpecFile, testagent.Spec(testagent.ParseTasks("01-a 02-b")))
	case "plan":
		for name, text := range testagent.Plan(testagent.ParseTasks(strings.Join(args, " "))) {
			put(name, text)
		}
	case "verification":
		put(snapshot.VerificationFile, testagent.Verification(read(snapshot.SpecFile), artifact.Pass))
	case "release":
		put(snapshot.ReleaseFile, testagent.ReleasePlan)
	case "write":
		change.State = nil // as by hand, so the state does not follow the code
		change.Put(strings.Replace(args[0], "./", s.Run.Dir+"/", 1), []byte(args[1]+"\n"))
	case "delete":
		change.Put(strings.Replace(args[0], "./", s.Run.Dir+"/", 1), nil)
	case "edit":
		change.State = nil
		old, with := strings.ReplaceAll(args[1], "~", " "), strings.ReplaceAll(args[2], "~", " ")
		if !strings.Contains(read(args[0]), old) {
			h.Fatalf("%s has no %q", args[0], old)
		}
		put(args[0], strings.Replace(read(args[0]), old, with, 1))
	case "gateline":
		change.Put(s.Run.Path(record.LogFile), nil)
		st.Owner, st.Code = "", ""
		for id, gate := range st.Gates {
			gate.Packet = ""
			st.Gates[id] = gate
		}
	case "report":
		put(s.Units[args[0]].ReviewPath, testagent.Review("", args[0], artifact.Verdict(args[1]), false, findingsOf(args[2:])...))
	case "step":
		h.step(s, st)
	case "job":
		entry := state.Entry{Role: state.Role(args[0]), Task: strings.Trim(args[1], "-"), Job: fmt.Sprint("r/", len(st.Budget.Ledger)+1)}
		if len(args) > 3 {
			entry.Cause = args[3]
		}
		h.addJob(s, st, entry, args[2], nil)
	case "checked":
		h.storeReport(s, change, args[0], acceptance.Status(args[1]))
	case "review":
		unit := s.Units[args[0]]
		text := testagent.Review(read(unit.ReviewPath), unit.Name, artifact.Verdict(args[1]), false, findingsOf(args[2:])...)
		round := h.judge(s, unit, text)
		put(unit.ReviewPath, text)
		putStored(s, change, unit.Revision, new(unit.Chain.StoreRound(round)))
		unit.Chain.Contracts = append(unit.Chain.Contracts, unit.Contract)
		h.addJob(s, st, state.Entry{Role: state.Reviewer, Task: unit.Name, Job: fmt.Sprint("r/", len(st.Budget.Ledger)+1)}, "landed", &round)
		st.Task(unit.Name).ReviewRounds++
	default:
		h.Fatalf("no such line: %s", verb)
	}
}

func (h *history) step(s *snapshot.Snapshot, st *state.State) {
	switch step := next.Derive(s, next.Policy{}); step.Action {
	case next.Advance:
		st.Phase, st.Code = cmp.Or(step.Phase, st.Phase), s.Code
		if step.Tasks != nil {
			st.Tasks = step.Tasks
		}
	case next.Escalate:
		st.Escalations = append(st.Escalations, step.Escalations...)
		st.Phase, st.PausedReason = state.PhasePaused, step.Reason
		if task := st.Task(step.Escalations[0].Task); task != nil {
			task.Status = next.TaskStatus(*task, nil, next.TaskEvent{Escalation: &step.Escalations[0]})
		}
	default:
		h.Fatalf("the next step is not the engine's alone:\n%s", describe(step))
	}
}

// addJob starts a job and, unless it stays open, ends it.
func (h *history) addJob(s *snapshot.Snapshot, st *state.State, entry state.Entry, outcome string, round *agc.Response) {
	task, unit := cmp.Or(st.Task(entry.Task), &state.Task{}), s.Units[entry.Task]
	if unit != nil && entry.Role == state.Implementer {
		task.Basis = unit.Basis
	}
	task.Status = next.TaskStatus(*task, unit, next.TaskEvent{Job: &entry})
	if outcome != "open" {
		entry.Outcome, entry.Note, entry.CostUSD = state.Outcome(outcome), "it was "+outcome, new(0.1)
		if outcome == "dear" {
			entry.Outcome, entry.CostUSD = state.OutcomeLanded, new(4.9)
		}
		task.Status = next.TaskStatus(*task, unit, next.TaskEvent{Job: &entry, Started: entry.Outcome != state.OutcomeHostFault, Round: round})
	}
	st.Budget.Ledger = append(st.Budget.Ledger, entry)
}

// storeReport stores a report in which the first check, or the last probe, ended so.
func (h *history) storeReport(s *snapshot.Snapshot, change *record.Change, name string, status acceptance.Status) {
	unit := cmp.Or(s.Units[name], s.Units[acceptance.RunUnit])
	report := acceptance.Report{Unit: unit.Name, Key: unit.Key, Code: s.Code}
	odd := max(slices.IndexFunc(unit.Commands, func(c acceptance.Command) bool { return c.Probe }), 0)
	for i, command := range unit.Commands {
		result := acceptance.Result{ID: command.ID, Criterion: command.Criterion, Run: command.Run, Probe: command.Probe, Status: acceptance.Passed}
		if i == odd && status == acceptance.Failed {
			result.Status, result.Exit = status, 1
		}
		report.Results = append(report.Results, result)
	}
	if status == "unprepared" {
		report.Setup, report.Results = &acceptance.Result{Run: "make", Status: acceptance.Failed, Exit: 2}, nil
	}
	stored := unit.Chain.StoreDone(report)
	if name == "base" {
		report.Key = s.BaseKey()
		stored = unit.Chain.StoreBase(report)
	}
	putStored(s, change, unit.Revision, &stored)
}

func putStored(s *snapshot.Snapshot, change *record.Change, files ...*acceptance.Stored) {
	for _, file := range files {
		if file != nil {
			change.Put(s.Run.Path(file.Path), file.Data)
		}
	}
}

func findingsOf(args []string) []testagent.Finding {
	if len(args) == 0 {
		return nil
	}
	return []testagent.Finding{{Criterion: args[0], Check: strings.Join(args[1:], " "), Where: "a.txt:1"}}
}

// judge makes a round of a review, all of whose probes fail.
func (h *history) judge(s *snapshot.Snapshot, unit *snapshot.Unit, text string) agc.Response {
	judgment := acceptance.Judge(acceptance.JudgeInput{
		Sources: s.Sources, Chain: unit.Chain, Contract: unit.Contract, Commit: s.Run.Commit,
		Review: artifact.ParseReview([]byte(text)), ReviewPath: unit.ReviewPath, PriorRounds: len(unit.Chain.Rounds),
	})
	var results []acceptance.Result
	for _, probe := range judgment.Probes() {
		results = append(results, acceptance.Result{ID: probe.ID, Status: acceptance.Failed})
	}
	round, bounce := judgment.Round(results)
	if len(bounce) > 0 {
		h.Fatal(bounce[0].What)
	}
	return round
}

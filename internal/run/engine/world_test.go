package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stile/stile/internal/dev/testagent"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/host/runner"
	"github.com/stile/stile/internal/run/record"
)

var errCrash = errors.New("the engine's machine went down")

// partsMark opens the comment in which a spec tells the architect its tasks.
const partsMark = "\n<!-- parts: "

// partsOf returns the tasks of a spec, which may not be the last that were asked for.
func partsOf(spec string) []testagent.Task {
	_, parts, _ := strings.Cut(spec, partsMark)
	parts, _, _ = strings.Cut(parts, " -->")
	return testagent.ParseTasks(parts)
}

// sharedFiles are changed both on the run and on its base, and so may conflict.
var sharedFiles = []string{"a.txt", "sim.txt"}

// world is the job service of the simulation. Its agents write real trees in a
// real repository but start no process, and it can go down at any call.
type world struct {
	t    *testing.T
	repo *git.Repo
	seed uint64
	// sessions says whether an agent leaves a session that a later job can continue.
	sessions bool

	mu       sync.Mutex
	tasks    string // for the next spec
	mischief int    // in how many jobs of a hundred an agent misbehaves
	fuse     int    // calls until the crash; negative is never
	running  map[string]job.Spec
	lost     map[string]bool
	started  map[string]bool
	finished map[string]bool
	heard    map[string]string // by session
}

func (w *world) down() bool {
	if w.fuse > 0 {
		w.fuse--
	}
	return w.fuse == 0
}

// restart forgets all that was running, and sets the next crash.
func (w *world) restart(fuse int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id := range w.running {
		w.lost[id] = true
	}
	w.running, w.fuse = map[string]job.Spec{}, fuse
}

func (w *world) Start(_ context.Context, spec job.Spec) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.down() {
		return errCrash
	}
	if _, stored, err := job.Load(w.repo, spec.ID); stored || err != nil {
		return err
	}
	if spec.Agent != nil {
		if w.started[spec.ID] {
			w.t.Errorf("job %s was started twice", spec.ID)
		}
		if session := spec.Agent.Session; session != nil && (!strings.HasPrefix(session.ID, post(spec)) || spec.Agent.FollowUp == "") {
			w.t.Errorf("job %s continues the session %q with %q", spec.ID, session.ID, spec.Agent.FollowUp)
		}
		for _, other := range w.running {
			if other.Agent != nil && post(other) == post(spec) {
				w.t.Errorf("jobs %s and %s are live for one role and task", other.ID, spec.ID)
			}
		}
	}
	w.running[spec.ID], w.started[spec.ID] = spec, true
	delete(w.lost, spec.ID)
	return nil
}

func (w *world) Wait(ctx context.Context, id string) (job.Result, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.down() {
		return job.Result{}, errCrash
	}
	if result, stored, err := job.Load(w.repo, id); stored || err != nil {
		return result, err
	}
	spec, running := w.running[id]
	if !running && w.lost[id] {
		return job.Result{}, job.ErrLost
	} else if !running {
		return job.Result{}, job.ErrUnknown
	}
	result, err := w.execute(ctx, spec)
	delete(w.running, id)
	if w.finished[id] = true; w.down() {
		return job.Result{}, errCrash
	}
	return result, err
}

func (w *world) Cancel(context.Context, string) error { return nil }

func variable(spec job.Spec, name string) string {
	for _, v := range spec.Agent.Env {
		if value, ok := strings.CutPrefix(v, "STILE_"+name+"="); ok {
			return value
		}
	}
	return ""
}

// post names the run, role and task of an agent's job.
func post(spec job.Spec) string {
	return fmt.Sprintf("%s %s %s.", variable(spec, "RUN_DIR"), spec.Agent.Role, variable(spec, "TASK"))
}

// converse returns the session that a job leaves, and all that its agent has
// been told in it. Now and then the session to continue is gone.
func (w *world) converse(spec job.Spec, dice *rand.Rand) (_ *job.Session, heard string) {
	agent := spec.Agent
	if !w.sessions {
		return nil, agent.Brief
	}
	session, news := job.Session{ID: post(spec) + spec.ID, Runner: agent.Runner, Model: agent.Model, Told: map[string]string{}}, agent.Brief
	if agent.Session != nil && dice.IntN(5) > 0 {
		session.ID, news = agent.Session.ID, agent.FollowUp
		maps.Copy(session.Told, agent.Session.Told)
	}
	maps.Copy(session.Told, agent.Tells)
	w.heard[session.ID] += news + "\n"
	return &session, w.heard[session.ID]
}

func (w *world) execute(ctx context.Context, spec job.Spec) (job.Result, error) {
	result := job.Result{ID: spec.ID, Commit: spec.Commit, Base: spec.Base, Status: job.OK}
	read := func(path string) string {
		text, _ := w.repo.ReadFile(spec.Commit, path)
		return string(text)
	}
	var changes []git.Entry
	if spec.Agent != nil {
		for path, text := range w.act(spec, read, &result) {
			id, err := w.repo.WriteBlob([]byte(text))
			if err != nil {
				return result, err
			}
			changes = append(changes, git.Entry{Path: path, Mode: git.ModeFile, ID: id})
		}
	}
	for _, check := range spec.Checks {
		ran := job.CheckResult{ID: check.ID, Run: check.Run, Exit: 1}
		switch words := strings.Fields(check.Run); {
		case words[0] == "true", words[0] == "test" && read(words[2]) != "", words[0] == "grep" && strings.Contains(read(words[3]), words[2]):
			ran.Exit = 0
		case words[0] == "absent":
			ran.Exit = 127
		}
		result.Checks = append(result.Checks, ran)
	}
	var err error
	if result.Tree, err = w.repo.EditTree(spec.Commit, changes); err != nil {
		return result, err
	}
	message, _ := json.Marshal(result)
	commit, err := w.repo.Commit(ctx, git.CommitRequest{Tree: result.Tree, Parents: []string{spec.Commit}, Message: string(message), Author: record.Bot()})
	if err != nil {
		return result, err
	}
	return result, w.repo.UpdateRef(ctx, job.RefPrefix+spec.ID, commit, "")
}

// act returns the files that an agent writes. How it behaves follows from the
// seed and the job's place in the ledger.
func (w *world) act(spec job.Spec, read func(string) string, result *job.Result) map[string]string {
	place := fnv.New64()
	place.Write([]byte(spec.ID[:strings.LastIndexByte(spec.ID, '-')]))
	dice := rand.New(rand.NewPCG(w.seed, place.Sum64()))
	result.Started, result.Text, result.Usage = true, "verdict: done", runner.Usage{CostUSD: new(float64(dice.IntN(40)) / 100)}
	dir, owed := variable(spec, "RUN_DIR")+"/", variable(spec, "ARTIFACT")
	var heard string
	result.Continuable, heard = w.converse(spec, dice)
	for line := range strings.Lines(spec.Agent.Brief) {
		if !strings.Contains(heard, strings.TrimSpace(line)) {
			w.t.Errorf("the session of %s was never told %q", spec.ID, line)
		}
	}
	wicked := dice.IntN(100) < w.mischief
	files := map[string]string{}
	switch spec.Agent.Role {
	case state.Analyst:
		files[owed] = testagent.Spec(testagent.ParseTasks(w.tasks)) + partsMark + w.tasks + " -->\n"
	case state.Architect:
		for name, text := range testagent.Plan(partsOf(read(dir + "spec.md"))) {
			files[dir+name] = text
		}
	case state.Implementer:
		file := taskFile(spec, read)
		line := fmt.Sprint("line", dice.Uint32())
		// It reads its brief, and so knows what each probe looks for.
		for _, after := range strings.Split(spec.Agent.Brief, "grep -q ")[1:] {
			line += " " + strings.Fields(after)[0]
		}
		if files[file] = testagent.Build(read(file), line); wicked && dice.IntN(3) == 0 {
			files[file], wicked = "", false
		}
		for _, other := range sharedFiles {
			if text := read(other); other != file && strings.Contains(text, "<<<<<<< ") {
				files[other] = testagent.Build(text, "")
			}
		}
	case state.Reviewer:
		// It starts from the report that has landed, not from one that was bounced.
		landed, _ := w.repo.ReadFile(spec.Base, owed)
		if dice.IntN(100) < 2*w.mischief {
			files[owed] = review(spec, read, string(landed), dice)
		} else {
			files[owed] = review(spec, read, string(landed), nil)
		}
	case state.Verifier:
		verdict := artifact.Pass
		unbuilt := slices.ContainsFunc(partsOf(read(dir+"spec.md")), func(t testagent.Task) bool { return read(t.File()) == "" })
		if !wicked && (unbuilt || strings.Contains(spec.Agent.Brief, ": failed (exit ")) {
			verdict = artifact.Fail
		} else if wicked && dice.IntN(2) == 0 {
			verdict = []artifact.Verdict{artifact.Fail, artifact.Escalate}[dice.IntN(2)]
		}
		files[owed] = testagent.Verification(read(dir+"spec.md"), verdict)
	case state.Ops:
		files[owed] = testagent.ReleasePlan
	}
	if wicked {
		misbehave(dice, dir, owed, files, result)
	}
	return files
}

func misbehave(dice *rand.Rand, dir, owed string, files map[string]string, result *job.Result) {
	switch dice.IntN(7) {
	case 0:
		clear(files)
	case 1:
		files[owed] = "# Nothing that the contract asks for\n"
	case 2:
		result.Status, result.Error = job.Failed, "exit status 1"
	case 3:
		result.Status, result.Error, result.Usage = job.TimedOut, "timed out", runner.Usage{}
	case 4:
		clear(files)
		*result = job.Result{ID: result.ID, Commit: result.Commit, Base: result.Base, Status: job.HostFault, Fault: runner.FaultLogin, Error: "not logged in"}
	case 5:
		result.Text = "verdict: escalate\nopen: which way?"
	default:
		files[dir+"state.yaml"], files["stile.yaml"] = "gates: {G2: {approved: true}}\n", "test: \"false\"\n"
	}
}

func taskFile(spec job.Spec, read func(string) string) string {
	task := variable(spec, "TASK")
	item := artifact.ParseWorkItem([]byte(read(variable(spec, "RUN_DIR") + "/tasks/" + task + ".yaml")))
	return testagent.Task{ID: task, Surface: item.Surface}.File()
}

// review approves, or with dice finds fault, fairly or not.
func review(spec job.Spec, read func(string) string, report string, dice *rand.Rand) string {
	task, file := variable(spec, "TASK"), taskFile(spec, read)
	if dice == nil {
		return testagent.Review(report, task, artifact.Approve, false)
	}
	item := artifact.ParseWorkItem([]byte(read(variable(spec, "RUN_DIR") + "/tasks/" + task + ".yaml")))
	var findings []testagent.Finding
	for range 1 + dice.IntN(2) {
		probe := fmt.Sprintf("grep -q word%d %s", dice.Uint32(), file)
		f := []testagent.Finding{
			{Criterion: "defect"},
			{Criterion: "defect", Check: probe},
			{Criterion: "none"},
			{Criterion: "none", Check: probe},
			{Criterion: item.AcceptanceTests[0], Case: []string{"basic", "other", "command"}[dice.IntN(3)], Check: probe},
			{Criterion: item.AcceptanceTests[0], Case: fmt.Sprint("novel", dice.IntN(3)), Check: probe},
			{Criterion: "defect", Check: []string{"true", "absent"}[dice.IntN(2)]},
		}[dice.IntN(7)]
		f.Where = fmt.Sprintf("%s:%d", file, 1+dice.IntN(strings.Count(read(file), "\n")+1))
		findings = append(findings, f)
	}
	verdict := artifact.RequestChanges
	if dice.IntN(8) == 0 {
		verdict = artifact.Escalate
	}
	return testagent.Review(report, task, verdict, dice.IntN(3) == 0, findings...)
}

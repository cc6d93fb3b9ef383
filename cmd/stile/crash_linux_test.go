package main

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
)

var kills = flag.Int("kills", 50, "how often, at least, TestKilledEngineEndsInTheSameTree kills the engine")

// machine is a person's, with agents that report on their own processes.
type machine struct{ *person }

// watchful is an agent that leaves a child outside its process group, and notes
// it if an earlier agent of its job, or that child, is still there.
const watchful = `mine=$AGENT_DIR/pids-$STILE_ROLE-$STILE_TASK
for pid in $(cat $mine 2> /dev/null); do
	if grep -qs -e "AGENT_DIR=$AGENT_DIR" /proc/$pid/environ; then echo "$STILE_ROLE $STILE_TASK" >> $AGENT_DIR/twice; fi
done
setsid sleep 600 > /dev/null 2>&1 &
echo $$ $! >> $mine
`

func newMachine(t *testing.T, scripts map[string]string) machine {
	t.Helper()
	p := newPerson(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\nbudget_usd: 1000\ntest: \"true\"\n"})
	p.env = append(p.env, "AGENT_TASKS=01-a 02-b 03-c::01-a")
	testenv.Write(t, p.agent, scripts)
	return machine{p}
}

func (m machine) state() *state.State {
	m.t.Helper()
	st, err := state.Parse([]byte(m.sh(0, "git show run/a:runs/a/state.yaml")))
	if err != nil {
		m.t.Fatal(err)
	}
	return st
}

// await polls until something holds. The test's own time-out is its only limit.
func await(holds func() bool) {
	for !holds() {
		time.Sleep(20 * time.Millisecond)
	}
}

func (m machine) has(name string) bool {
	_, err := os.Stat(filepath.Join(m.agent, name))
	return err == nil
}

// survivors fails the test if any agent, or any child of one, is alive or ever ran twice at once.
func (m machine) survivors() {
	m.t.Helper()
	if twice, _ := os.ReadFile(filepath.Join(m.agent, "twice")); len(twice) > 0 {
		m.t.Errorf("two agents worked on one job:\n%s", twice)
	}
	lists, _ := filepath.Glob(filepath.Join(m.agent, "pids-*"))
	if len(lists) == 0 {
		m.t.Error("no agent ran")
	}
	for _, list := range lists {
		pids, _ := os.ReadFile(list)
		for pid := range strings.FieldsSeq(string(pids)) {
			if environ, _ := os.ReadFile("/proc/" + pid + "/environ"); bytes.Contains(environ, []byte("AGENT_DIR="+m.agent)) {
				m.t.Errorf("process %s of %s is still running", pid, filepath.Base(list))
			}
		}
	}
}

// finishRun takes a full run to done, killing each "stile run" after a delay,
// unless that is zero. It returns the code and how often it killed.
func finishRun(t *testing.T, delay func() time.Duration) (code string, killed int) {
	m := newMachine(t, map[string]string{
		"implementer.sh": watchful + "agent default\n",
		"reviewer.sh":    watchful + "if [ $STILE_TASK$STILE_ROUND = 02-b1 ]; then agent review request-changes defect; else agent default; fi\n",
	})
	m.sh(0, "stile new 'write files' --slug a --profile full")
	m.sh(0, "stile arm a")
	for _, gate := range state.Full.Gates() {
		for {
			var said bytes.Buffer
			cmd := m.command("exec stile run a")
			cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &said, &said, time.Millisecond
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if d := delay(); d > 0 {
				defer time.AfterFunc(d, func() { _ = cmd.Process.Kill() }).Stop()
			}
			_ = cmd.Wait()
			if code := cmd.ProcessState.ExitCode(); code == 8 {
				break
			} else if code != -1 {
				t.Fatalf("stile run: exit code %d\n%s", code, &said)
			}
			killed++
		}
		m.sh(0, "stile approve a "+string(gate))
	}
	if st := m.state(); st.Phase != state.PhaseDone || len(st.Escalations) > 0 {
		t.Errorf("the run ended in %s, with %d escalations", st.Phase, len(st.Escalations))
	}
	m.survivors()
	m.sh(0, "git fsck --strict")
	return m.sh(0, "git ls-tree -r run/a | grep -v runs/"), killed
}

func TestKilledEngineEndsInTheSameTree(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	start := time.Now()
	want, _ := finishRun(t, func() time.Duration { return 0 })
	// The delays follow this machine's speed, and now and then let a job finish.
	scale, dice := time.Since(start)/25, rand.New(rand.NewPCG(9, 50))
	for left := *kills; left > 0; {
		got, killed := finishRun(t, func() time.Duration {
			return 1 + time.Duration(dice.ExpFloat64()*float64(scale))
		})
		if left -= killed; got != want {
			t.Fatalf("after %d kills the code is\n%swant\n%s", killed, got, want)
		}
	}
}

func TestUpDrainsThenEndsJobs(t *testing.T) {
	t.Parallel()
	const waits = "touch $AGENT_DIR/$STILE_ROLE-started\nwhile [ ! -f $AGENT_DIR/$STILE_ROLE-may-end ]; do sleep 0.05; done\nagent default\n"
	m := newMachine(t, map[string]string{"implementer.sh": watchful + waits, "reviewer.sh": watchful + waits})
	up := func() (cmd *exec.Cmd, said func(string) func() bool) {
		log, err := os.CreateTemp(m.agent, "said")
		if err != nil {
			t.Fatal(err)
		}
		defer log.Close()
		cmd = m.command("exec stile up --no-open --port 0")
		cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd, func(text string) func() bool {
			return func() bool {
				all, _ := os.ReadFile(log.Name())
				if bytes.Contains(all, []byte("stile: ")) {
					t.Fatalf("stile up: %s", all)
				}
				return bytes.Contains(all, []byte(text))
			}
		}
	}
	// A terminal sends Ctrl-C to the whole process group.
	interrupt := func(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }

	engine, said := up()
	await(said("engine is up"))
	m.sh(0, "stile new 'write a file' --slug a")
	m.sh(0, "stile arm a")
	m.sh(0, "stile approve a G1")
	await(func() bool { return m.has("implementer-started") })
	m.sh(1, "stile run a", "another engine is running")
	interrupt(engine)
	await(said("finishing the running jobs"))
	testenv.Write(t, m.agent, map[string]string{"implementer-may-end": "now"})
	if err := engine.Wait(); err != nil {
		t.Fatal(err)
	}
	if ledger := m.state().Budget.Ledger; len(ledger) != 1 || ledger[0].Outcome != state.OutcomeLanded {
		t.Fatalf("after a drain the ledger is %+v, want the one job landed", ledger)
	}

	engine, said = up()
	await(func() bool { return m.has("reviewer-started") })
	interrupt(engine)
	await(said("finishing the running jobs"))
	interrupt(engine)
	if err := engine.Wait(); err != nil {
		t.Fatal(err)
	}
	if ledger := m.state().Budget.Ledger; len(ledger) != 2 || ledger[1].Outcome != state.OutcomeCancelled || ledger[1].Open() {
		t.Errorf("after a second Ctrl-C the ledger is %+v, want the review closed as cancelled", ledger)
	}
	m.survivors()
}

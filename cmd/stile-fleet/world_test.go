package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
)

// world is a bare remote, a Temporal server of its own, and the scripted agent.
// The clone named "approver" has the key of its one approver.
type world struct {
	testing.TB
	dir, temporal, address string
	env                    []string
	server                 *process
	remote                 *clone
}

func newWorld(tb testing.TB) *world {
	tb.Helper()
	w := &world{TB: tb, temporal: testenv.Program(tb, "temporal"), dir: tb.TempDir()}
	w.address = w.freeAddress()
	stile, err := exec.LookPath("stile")
	w.must(err)
	w.must(testenv.MakeHome(w.path("home")))
	w.env = append(testenv.Vars(w.path("home")), "TEMPORAL_ADDRESS="+w.address, "AGENT_DIR="+w.path("agent"),
		"PATH="+filepath.Dir(stile)+string(os.PathListSeparator)+testenv.Tools(tb))

	top := &clone{w, w.dir}
	top.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", "key")
	top.run("git", "init", "-q", "--bare", "remote.git")
	w.remote = &clone{w, w.path("remote.git")}
	first := w.clone("first")
	first.write("stile.yaml", "push: true\nrunner: test\nrunners: {test: {command: [agent]}}\nbackoff: 1ms\n"+
		"approvers: [{name: approver, key: "+strings.TrimSpace(w.read("key.pub"))+"}]\n")
	first.run("git", "add", "-A")
	first.run("git", "commit", "-q", "-m", "Start")
	first.run("git", "push", "-q", "origin", "main")
	w.serve("temporal.db")
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

// read returns "" for a file that is not there.
func (w *world) read(name string) string {
	text, _ := os.ReadFile(w.path(name))
	return string(text)
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) until(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting until %s", what)
		}
	}
}

// script overrides one of the scripted agent's roles.
func (w *world) script(role, text string) {
	testenv.Write(w, w.dir, map[string]string{"agent/" + role + ".sh": text})
}

// launches counts the times that a run's builder and judge have been started.
func (w *world) launches(slug string) (builds, reviews int) {
	return len(w.read("agent/counts/" + slug + "/implementer-01-" + slug)), len(w.read("agent/counts/" + slug + "/reviewer-01-" + slug))
}

// state returns a run's state as the remote has it.
func (w *world) state(slug string) *state.State {
	w.Helper()
	st, err := state.Parse([]byte(w.remote.run("git", "show", "run/"+slug+":runs/"+slug+"/state.yaml")))
	w.must(err)
	return st
}

// reviewed waits until each run's task has passed its review.
func (w *world) reviewed(slugs ...string) {
	w.Helper()
	for _, slug := range slugs {
		w.until(slug+" is reviewed", func() bool {
			return slices.ContainsFunc(w.state(slug).Tasks, func(t state.Task) bool { return t.Status.Complete() })
		})
	}
}

// builtOnce returns the ledger entry of a reviewed run's builder, and fails
// unless that and the judge each landed exactly once.
func (w *world) builtOnce(slug string) state.Entry {
	w.Helper()
	ledger := w.state(slug).Budget.Ledger
	if len(ledger) != 2 || ledger[0].Outcome != state.OutcomeLanded || ledger[1].Outcome != state.OutcomeLanded {
		w.Fatalf("%s has the ledger %+v, want two jobs that landed", slug, ledger)
	}
	if got, want := w.remote.run("git", "show", "run/"+slug+":"+slug+".txt"), "01-"+slug+" round 1\n"; got != want {
		w.Errorf("%s built %q, want %q", slug, got, want)
	}
	return ledger[0]
}

// clone is one person's or machine's folder.
type clone struct {
	*world
	dir string
}

func (w *world) clone(name string) *clone {
	args := []string{"clone", "-q", "-c", "user.name=" + name, "-c", "user.email=" + name + "@example.test"}
	if name == "approver" {
		args = append(args, "-c", "user.signingkey="+w.path("key"))
	}
	(&clone{w, w.dir}).run("git", append(args, "remote.git", name)...)
	return &clone{w, w.path(name)}
}

func (c *clone) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = c.dir, slices.Clone(c.env)
	return cmd
}

func (c *clone) run(program string, args ...string) string {
	c.Helper()
	out, err := c.command(program, args...).CombinedOutput()
	if err != nil {
		c.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}

func (c *clone) write(name, text string) { testenv.Write(c, c.dir, map[string]string{name: text}) }

// begin stages and arms patch runs, each with a file of its own, and has the approver pass G1.
func (c *clone) begin(approver *clone, slugs ...string) {
	c.Helper()
	for _, slug := range slugs {
		c.beginWith(approver, slug, "--check", "test -s "+slug+".txt")
	}
}

func (c *clone) beginWith(approver *clone, slug string, flags ...string) {
	c.Helper()
	c.run("stile", append([]string{"new", "write the file", "--slug", slug, "--surface", slug + ".txt"}, flags...)...)
	c.run("stile", "arm", slug)
	approver.run("stile", "approve", slug, "G1")
}

// finish passes G2 of a run once that is due, and audits its record.
func (c *clone) finish(slug string) {
	c.Helper()
	c.reviewed(slug)
	c.until(slug+" takes its G2", func() bool { return c.command("stile", "approve", slug, "G2").Run() == nil })
	if phase := c.state(slug).Phase; phase != state.PhaseDone {
		c.Errorf("%s is in phase %s, want done", slug, phase)
	}
	c.run("stile", "verify", slug)
}

func (c *clone) engine(flags ...string) *process {
	c.Helper()
	p := c.start("stile-fleet", append([]string{"up", "--no-open", "--port", "0"}, flags...)...)
	p.says("The engine is up")
	return p
}

func (c *clone) worker(flags ...string) *process {
	c.Helper()
	p := c.start("stile-fleet", append([]string{"worker", "--runner", "test"}, flags...)...)
	p.says(" polls ")
	return p
}

func slugs(n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf("r%02d", i+1)
	}
	return list
}

// Package agenttest runs tests against real agent programs, cut off from the
// machine: pinned copies, a network that has only loopback, a cleared
// environment, a scratch HOME, and a scripted model.
//
// Name such tests TestRealAgent…, so that scripts/test-agents finds them.
package agenttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

// insideVar holds the scratch folder in the process that [Run] starts.
const insideVar = "STILE_AGENTTEST_INSIDE"

// asRootVar, if set, has the programs run as root, as in many containers.
const asRootVar = "STILE_AGENTS_AS_ROOT"

// Each calls [Run] in a parallel subtest for each program of [Names].
func Each(t *testing.T, test func(*testing.T, *Agent)) { Only(t, Names(), test) }

// Only is [Each] for those of the programs that are named.
func Only(t *testing.T, names []string, test func(*testing.T, *Agent)) {
	for _, name := range Names() {
		if !slices.Contains(names, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Run(t, name, test)
		})
	}
}

// Run runs test with the named program on PATH, and no other. It skips when
// the program is not installed under STILE_AGENTS.
//
// A network namespace holds whole processes, so the test binary is started
// again inside one, for this test alone. Hence Run is called once in a test,
// whatever precedes it happens twice, and test may change its process freely.
func Run(t *testing.T, name string, test func(*testing.T, *Agent)) {
	t.Helper()
	if scratch := os.Getenv(insideVar); scratch != "" {
		// Only the namespace's root can start loopback. Users run agents as someone else.
		if os.Geteuid() == 0 {
			if err := startLoopback(); err != nil {
				t.Fatal(err)
			}
			if os.Getenv(asRootVar) == "" {
				t.Fatal(restartAsUser())
			}
		}
		test(t, &Agent{Name: name, Home: filepath.Join(scratch, "home"), t: t})
		return
	}

	path := installed(t, name) + string(os.PathListSeparator) + tools(t)
	unshare := testenv.Program(t, "unshare")
	if out, err := exec.CommandContext(t.Context(), unshare, "-rn", testenv.Program(t, "true")).CombinedOutput(); err != nil {
		testenv.Missing(t, "leave to make a network namespace: "+string(out))
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// Codex distrusts a HOME inside TMPDIR, so the two are siblings.
	scratch := t.TempDir()
	home, tmp := filepath.Join(scratch, "home"), filepath.Join(scratch, "tmp")
	if err := testenv.MakeHome(home); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(tmp, 0o700); err != nil {
		t.Fatal(err)
	}

	cmd := exec.CommandContext(t.Context(), unshare, "-rn", self, "-test.v", "-test.timeout=5m", "-test.run="+only(t))
	cmd.Env = append(testenv.Vars(home), "PATH="+path, "TMPDIR="+tmp, insideVar+"="+scratch, asRootVar+"="+os.Getenv(asRootVar))
	out, err := cmd.CombinedOutput()
	// The prefix keeps tools that read test output from taking these lines for ours.
	report := "| " + strings.ReplaceAll(strings.TrimSpace(string(out)), "\n", "\n| ")
	if err != nil || !strings.Contains(report, "--- PASS: "+t.Name()+" (") {
		t.Fatalf("the test did not pass in its namespace (%v):\n%s", err, report)
	}
	t.Log("\n" + report)
}

// installed returns the folder that holds the pinned program and nothing else.
func installed(t *testing.T, name string) string {
	t.Helper()
	root := os.Getenv("STILE_AGENTS")
	dir := filepath.Join(root, name, "bin")
	if _, err := os.Stat(filepath.Join(dir, name)); err != nil || !filepath.IsAbs(root) {
		testenv.Missing(t, "a pinned "+name+": run `scripts/install-agents DIR "+name+"` and set STILE_AGENTS to DIR's absolute path")
	}
	return dir
}

// tools adds to the usual tools those that the programs themselves need, and Stile's sandbox.
func tools(t *testing.T) string {
	t.Helper()
	dir := testenv.Tools(t)
	for _, name := range []string{"node", "uname", "unshare", "bwrap"} {
		if err := os.Symlink(testenv.Program(t, name), filepath.Join(dir, name)); err != nil && !os.IsExist(err) {
			t.Fatal(err)
		}
	}
	return dir
}

// only returns the -test.run pattern that selects t and none of its siblings.
func only(t *testing.T) string {
	levels := strings.Split(t.Name(), "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}

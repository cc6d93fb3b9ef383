//go:build unix

package proc_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/proc"
)

func TestMain(m *testing.M) {
	if line := os.Getenv("PROC_TEST_HOST"); line != "" {
		_, _ = proc.Run(context.Background(), proc.Command{Argv: proc.Shell(line), Tag: os.Getenv("PROC_TEST_TAG")})
		return
	}
	os.Exit(testenv.Isolate(m))
}

// run runs a command and returns both its streams as one text.
func run(t *testing.T, c proc.Command) (proc.Exit, string) {
	t.Helper()
	var out strings.Builder
	c.Stdout, c.Stderr = &out, &out
	exit, err := proc.Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return exit, out.String()
}

func TestExit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"plain": "", "bin/tool": "#!/bin/sh\necho tool", "orphan": "#!/no/such/shell"})
	for _, name := range []string{"bin/tool", "orphan"} {
		if err := os.Chmod(filepath.Join(dir, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for name, tc := range map[string]struct {
		proc.Command
		want   proc.Exit
		output string
	}{
		"streams in order": {proc.Command{Argv: proc.Shell("cat; echo b >&2; echo c; exit 3"), Stdin: strings.NewReader("a\n")}, proc.Exit{Code: 3}, "a\nb\nc\n"},
		"signal":           {proc.Command{Argv: proc.Shell("kill -9 0")}, proc.Exit{Code: 137}, ""},
		"relative program": {proc.Command{Argv: []string{"bin/tool"}}, proc.Exit{}, "tool\n"},
		"own PATH":         {proc.Command{Argv: []string{"tool"}, Env: []string{"PATH=" + dir + "/bin"}}, proc.Exit{}, "tool\n"},
		"relative PATH":    {proc.Command{Argv: []string{"tool"}, Env: []string{"PATH=bin"}}, proc.Exit{Code: 127, NotFound: true}, "tool: not found\n"},
		"not executable":   {proc.Command{Argv: []string{"./plain"}}, proc.Exit{Code: 126, NotFound: true}, "./plain: cannot be executed: permission denied\n"},
		"no interpreter":   {proc.Command{Argv: []string{"./orphan"}}, proc.Exit{Code: 127, NotFound: true}, dir + "/orphan: not found\n"},
		"own 127":          {proc.Command{Argv: proc.Shell("exit 127")}, proc.Exit{Code: 127}, ""},
		"hang":             {proc.Command{Argv: []string{"sleep", "600"}, Timeout: time.Millisecond}, proc.Exit{Code: 143, TimedOut: true}, ""},
		"flood":            {proc.Command{Argv: []string{"yes"}, MaxOutput: 6}, proc.Exit{Code: 143, Flooded: true}, "y\ny\ny\n"},
		"at the limit":     {proc.Command{Argv: []string{"echo", "12345"}, MaxOutput: 6}, proc.Exit{}, "12345\n"},
		"brief child":      {proc.Command{Argv: proc.Shell("(sleep 0.05; echo late) &"), Linger: time.Minute}, proc.Exit{}, "late\n"},
		"no stray files":   {proc.Command{Argv: proc.Shell("exec 2>/dev/null; (: <&3) || (: >&4) || echo closed")}, proc.Exit{}, "closed\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tc.Dir = dir
			if exit, output := run(t, tc.Command); exit != tc.want || output != tc.output {
				t.Errorf("got %+v and %q, want %+v and %q", exit, output, tc.want, tc.output)
			}
		})
	}
}

func TestEnvironment(t *testing.T) {
	withheld := []string{"SSH_AUTH_SOCK", "GIT_DIR", "GIT_INDEX_FILE", "TEMPORAL_API_KEY", "STILE_WEB_TOKEN"}
	for _, name := range append(withheld, "VENDOR_API_KEY") {
		t.Setenv(name, "outer")
	}
	_, output := run(t, proc.Command{Argv: []string{"env"}, Env: []string{"TZ=given"}})
	lines := strings.Split(output, "\n")
	for _, name := range append(withheld, "STILE_KEEPER") {
		if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, name+"=") }) {
			t.Errorf("%s reached the program", name)
		}
	}
	if !slices.Contains(lines, "VENDOR_API_KEY=outer") || !slices.Contains(lines, "TZ=given") || slices.Contains(lines, "TZ=UTC") {
		t.Error("an inherited or added variable is wrong")
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestOutputThatCannotBeKept(t *testing.T) {
	t.Parallel()
	if _, err := proc.Run(t.Context(), proc.Command{Argv: []string{"yes"}, Stdout: fullDisk{}}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

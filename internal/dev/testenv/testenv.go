// Package testenv gives tests a world of their own: a scratch HOME, a PATH that
// holds no agent program, and real git repositories.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Missing skips the test for want of something that is not installed. In CI,
// where everything must run, it fails instead.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("STILE_TEST_NO_SKIP") != "" {
		tb.Fatalf("needs %s", what)
	}
	tb.Skipf("needs %s", what)
}

// Conformance returns a path inside the folder of outside test files.
func Conformance(tb testing.TB, elem ...string) string {
	tb.Helper()
	root := os.Getenv("STILE_CONFORMANCE")
	if root == "" {
		Missing(tb, "STILE_CONFORMANCE, the folder of outside test files")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

// Program returns the path of an ordinary tool, or skips the test. It is not
// for agent programs, which tests never take from the machine.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name)
	}
	return path
}

const tools = `git git-lfs git-upload-pack git-receive-pack go sh bash env cat cp mv rm mkdir rmdir ln ls
chmod touch echo printf test true false sleep kill grep sed awk tr cut sort uniq head tail wc find
xargs make diff cmp basename dirname pwd seq yes tee mktemp dd od date setsid ssh-keygen ssh-agent ssh-add`

// Tools returns a folder, fit to be the whole PATH, that links to git, go and
// the usual shell tools and to nothing else.
func Tools(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	for name := range strings.FieldsSeq(tools) {
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
				tb.Fatal(err)
			}
		}
	}
	return dir
}

// Vars returns the variables that cut a process off from the machine's
// settings. A race-enabled program would otherwise sleep a second at exit.
func Vars(home string) []string {
	return []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "XDG_CACHE_HOME=" + filepath.Join(home, ".cache"),
		"GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C", "TZ=UTC", "GORACE=atexit_sleep_ms=0",
	}
}

// MakeHome creates a HOME whose git identity is "Tester <tester@example.test>".
func MakeHome(home string) error {
	if err := os.MkdirAll(home, 0o755); err != nil {
		return err
	}
	const config = `[user]
	name = Tester
	email = tester@example.test
[init]
	defaultBranch = main
	templateDir =
[core]
	fsync = none
	excludesFile = ~/ignore
[gc]
	auto = 0
`
	if err := os.WriteFile(filepath.Join(home, "ignore"), []byte("/.home/\n/.tmp/\n"), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o644)
}

// Isolate runs a package's tests under a scratch HOME. Call it from TestMain.
func Isolate(m *testing.M) int {
	home, err := os.MkdirTemp("", "stile-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	if err := MakeHome(home); err != nil {
		panic(err)
	}
	for _, pair := range append(Vars(home), "SSH_AUTH_SOCK=") {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	return m.Run()
}

// Git runs git in dir and returns its trimmed output.
func Git(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), "git", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write creates files, given by relative path, under dir.
func Write(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
}

// Repo returns a new repository with files committed on main. The package's
// TestMain must call [Isolate].
func Repo(tb testing.TB, files map[string]string) string {
	tb.Helper()
	dir := tb.TempDir()
	Write(tb, dir, files)
	Git(tb, dir, "init", "-q")
	Git(tb, dir, "add", "-A")
	Git(tb, dir, "commit", "-q", "--allow-empty", "-m", "Start")
	return dir
}

// Heavy skips a test that is too slow for a plain "go test", unless
// STILE_TEST_HEAVY is set.
func Heavy(tb interface{ Skip(...any) }) {
	if os.Getenv("STILE_TEST_HEAVY") == "" {
		tb.Skip("is slow; set STILE_TEST_HEAVY")
	}
}

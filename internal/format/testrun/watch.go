package testrun

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/surface"
)

// Env returns the variables that make go test and pytest name their passing
// tests. They keep what the user has set, and change no exit code.
func Env() []string {
	return []string{
		// Not -json, which would also change go vet's exit code and go list's output.
		"GOFLAGS=" + strings.TrimSpace(goFlags()+" -test.v=true"),
		"PYTEST_ADDOPTS=" + strings.TrimSpace(os.Getenv("PYTEST_ADDOPTS")+" -rfEsxXp"),
	}
}

// Afresh returns a shell command that does what another does, except that go test replays no cached result.
func Afresh(command string) string { return `export GOFLAGS="$GOFLAGS -count=1"` + "\n" + command }

// goFlags returns GOFLAGS as go sees it: the variable, or else what "go env -w" stored.
func goFlags() string {
	if flags := os.Getenv("GOFLAGS"); flags != "" {
		return flags
	}
	file := os.Getenv("GOENV")
	if dir, err := os.UserConfigDir(); err == nil && file == "" {
		file = filepath.Join(dir, "go", "env")
	}
	stored, _ := os.ReadFile(file) // most people have no such file
	for setting := range strings.Lines(string(stored)) {
		if flags, ok := strings.CutPrefix(setting, "GOFLAGS="); ok {
			return strings.TrimSpace(flags)
		}
	}
	return ""
}

// jvmReports are where Maven and Gradle write JUnit XML.
var jvmReports = surface.Surface{"**/target/surefire-reports/TEST-*.xml", "**/target/failsafe-reports/TEST-*.xml", "**/build/test-results/**/TEST-*.xml"}

const (
	// maxReport bounds one report file.
	maxReport = 64 << 20
	// maxOutputs is how many failed tests keep their output.
	maxOutputs = 32
)

// Watcher follows one run of a command in a folder.
type Watcher struct {
	dir     string
	reports surface.Surface
	named   bool // the user named the reports
	before  map[string]fs.FileInfo
}

// Watch is called just before a command runs in dir. reports is a path or glob
// of the files that it writes; without one, Maven's and Gradle's are looked for.
func Watch(dir, reports string) *Watcher {
	w := &Watcher{dir: dir, named: reports != ""}
	if w.named {
		w.reports = surface.Surface{reports}
	} else if slices.ContainsFunc([]string{"pom.xml", "*/pom.xml", "*.gradle*", "*/build.gradle*"}, func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
		return len(found) > 0
	}) {
		w.reports = jvmReports
	}
	w.before = w.files()
	return w
}

// files finds the reports. It follows no link, and passes over what it cannot read.
func (w *Watcher) files() map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	if w.reports == nil {
		return found
	}
	_ = fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if base := path.Base(name); err == nil && entry.IsDir() && (base == ".git" || base == "node_modules") {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() && w.reports.Covers(name) {
			if info, err := entry.Info(); err == nil {
				found[name] = info
			}
		}
		return nil
	})
	return found
}

// Read returns the command's tests, and its output without the lines that only
// [Env] caused. A report file counts only if this run wrote it. Files that the
// user named are believed before the output, which would list the same tests again.
func (w *Watcher) Read(output string) (Report, string, error) {
	report, lines, err := read(w.relative(output))
	var quiet strings.Builder
	i := 0
	for text := range strings.Lines(output) {
		if i >= len(lines) || !lines[i].noise {
			quiet.WriteString(text)
		}
		i++
	}
	written, filesErr := w.written()
	if w.named && written.Known() {
		report = Report{EndedEarly: report.EndedEarly}
	}
	report.merge(written, written.Tools...)
	kept := 0
	for i, t := range report.Tests {
		if t.Output != "" {
			kept++
		}
		if kept > maxOutputs {
			report.Tests[i].Output = ""
		}
	}
	return report.numbered(), quiet.String(), errors.Join(err, filesErr)
}

func (w *Watcher) written() (Report, error) {
	var report Report
	var errs []error
	after := w.files()
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if old, ok := w.before[name]; ok && old.ModTime().Equal(after[name].ModTime()) && old.Size() == after[name].Size() {
			continue
		}
		found, err := w.readFile(name, after[name].Size())
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
			found.Tools, found.EndedEarly = []string{"junit"}, true
		}
		report.merge(found, found.Tools...)
	}
	return report, errors.Join(errs...)
}

func (w *Watcher) readFile(name string, size int64) (Report, error) {
	if size > maxReport {
		return Report{}, fmt.Errorf("larger than the limit of %d MiB", maxReport>>20)
	}
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		return Report{}, err
	}
	report, _, err := read(w.relative(string(data)))
	return report, err
}

// relative takes the folder's path out of text, so that a test has the same name in every workspace.
func (w *Watcher) relative(text string) string {
	dir, err := filepath.Abs(w.dir)
	if err != nil {
		return text
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		text = strings.ReplaceAll(text, resolved+string(filepath.Separator), "")
	}
	return strings.ReplaceAll(text, dir+string(filepath.Separator), "")
}

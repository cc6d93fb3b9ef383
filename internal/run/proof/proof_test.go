package proof

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/acceptance"
)

// run makes a report of words such as "a" (passed), "a!" (failed), "a?" (skipped)
// and "3+1" (three passed and one skipped, without names).
func run(tests string) testrun.Report {
	report := testrun.Report{Tools: []string{"tool"}}
	for word := range strings.FieldsSeq(tests) {
		if _, err := fmt.Sscanf(word, "%d+%d", &report.Unnamed.Passed, &report.Unnamed.Skipped); err == nil {
			continue
		}
		test := testrun.Test{Name: strings.TrimRight(word, "!?"), Outcome: testrun.Passed}
		if outcome, ok := map[byte]testrun.Outcome{'!': testrun.Failed, '?': testrun.Skipped}[word[len(word)-1]]; ok {
			test.Outcome = outcome
		}
		report.Tests = append(report.Tests, test)
	}
	return report
}

func TestShortfalls(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ id, before, now, want string }{
		{"regression", "a b!", "a b c d?", ""},
		{"regression", "a b!", "a c", "test-removed b"},
		{"regression", "a b?", "a", ""},
		{"regression", "a b", "a? b?", "test-skipped a b"},
		{"regression", "a b", "a 0+1", "test-skipped b"},
		{"regression", "a b", "", "no-tests-ran"},
		{"regression", "", "", ""},
		{"AC1.1", "", "", "no-tests-ran"},
		{"AC1.1", "", "a?", "no-tests-ran"},
		{"regression", "3+0 a!", "4+0", ""},
		{"regression", "3+0 a!", "3+0", "test-removed"},
		{"regression", "3+0 a!", "3+1", "test-skipped"},
		{"regression", "3+1", "4+0", ""},
		{"regression", "3+0", "3+1", ""},
		{"regression", "5+0", "1+2", "test-skipped, test-removed"},
	} {
		got := summary(reports{before: run(tc.before), now: run(tc.now)}.shortfalls(acceptance.Command{ID: tc.id, Run: "run"}))
		if got != tc.want {
			t.Errorf("%s from %q to %q: got %q, want %q", tc.id, tc.before, tc.now, got, tc.want)
		}
	}
}

// summary lists findings by class and test.
func summary(found []shortfall) string {
	var got []string
	for _, s := range found {
		got = append(got, strings.Join(append([]string{string(s.class)}, s.finding().Tests...), " "))
	}
	return strings.Join(got, ", ")
}

func TestTheOtherRunsTellARenameFromARemoval(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ before, old, now, again, want string }{
		{"a", "a", "a[x] a[y]", "", ""},
		{"a", "a[x]", "a[x]", "a", "test-removed a"},
		{"v1", "v2", "v2", "", ""},
		{"v1!", "v2", "v2", "v1!", "test-removed v1"},
		{"a[1]", "a[2]", "a[2]", "a[1]", "test-removed a[1]"},
		{"a[x] b", "a[y] b", "a[y] b", "a[z] b", ""},
		{"a[x] b", "a[y] b", "a[y] b", "b", "test-removed a[x]"},
		{"1+0 a!", "1+1", "2+1", "", "test-skipped"},
		{"2+0", "1+0", "2+0", "", "test-removed"},
	} {
		r := reports{before: run(tc.before), old: run(tc.old), now: run(tc.now), again: run(tc.again)}
		if got := summary(r.shortfalls(Regression("run"))); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestACopyIsNoMove(t *testing.T) {
	t.Parallel()
	text := []byte("func TestF(t *testing.T) {}\n")
	added, deleted := edit{kind: testrun.TestFile, after: text}, edit{kind: testrun.TestFile, before: text}
	for want, edits := range [][]edit{{added, deleted}, {added}} {
		r := reports{before: run("TestE TestF"), now: run("TestE TestF"), sources: sourcesOf(edits)}
		r.now.Tests[1].Suite = "elsewhere"
		if gone, _ := r.vanished(); len(gone) != want {
			t.Errorf("with %d edits, %v is gone", len(edits), gone)
		}
	}
}

func TestAFailureRemovesNoTest(t *testing.T) {
	t.Parallel()
	deleted := sourcesOf([]edit{{kind: testrun.TestFile, before: []byte("it('b', f)\nit('c', f)\n"), after: []byte("it('c', f)\n")}})
	for _, tc := range []struct {
		before, now string
		sources     sources
		want        string
	}{
		{"a b c", "a!", sources{}, ""},
		{"a b c", "a!", deleted, "test-removed b"},
		{"a b c", "a! b? c", sources{}, "test-skipped b"},
		{"3+0", "a!", sources{}, ""},
		{"3+0", "a! 1+0", deleted, "test-removed"},
	} {
		r := reports{before: run(tc.before), now: run(tc.now), sources: tc.sources}
		if got := summary(r.besideFailure(Regression("run"))); got != tc.want {
			t.Errorf("from %q to %q: got %q, want %q", tc.before, tc.now, got, tc.want)
		}
	}
}

func TestACommentImportsNothing(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{"import test_a\n": true, "x = 1  # see test_a\n": false} {
		if got := imports(edit{path: "calc.py", after: []byte(text)}, "test_a.py"); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestATestMayFollowARenamedModule(t *testing.T) {
	t.Parallel()
	some := git.Entry{ID: "1"}
	rename := renameIn([]edit{
		{path: "calc.py", kind: testrun.Code, was: some}, {path: "lib/sums.py", kind: testrun.Code, now: some},
		{path: "3.txt", kind: testrun.Code, was: some}, {path: "4.txt", kind: testrun.Code, now: some},
	})
	for after, want := range map[string]bool{
		"import lib.sums\nassert lib.sums.add(1, 2) == 3":   true,
		"from lib import sums\nassert sums.add(1, 2) == 3":  true,
		"from fake import sums\nassert sums.add(1, 2) == 3": false,
		"import lib.sums\nassert lib.sums.add(1, 2) != 3":   false,
		"import lib.sums\nassert lib.sums.add(1, 2) == 4":   false,
		"import lib.sums\nassert lib.sums.sub(1, 2) == 3":   false,
	} {
		if got := rename.explains([]byte("import calc\nassert calc.add(1, 2) == 3"), []byte(after)); got != want {
			t.Errorf("%q: got %v", after, got)
		}
	}
}

func TestANewTestDoesNotHideASkippedOne(t *testing.T) {
	t.Parallel()
	const js, py = "it('adds', () => {})\n", "def test_add(self):\n    pass\n"
	for _, tc := range []struct {
		before, after string
		want          int
	}{
		{js, js + "it.todo('later')\n", 0},
		{js, "it.skip('adds', () => {})\nit('other', () => {})\n", 1},
		{py, py + "@skip('no')\ndef test_later(self):\n    pass\n", 0},
		{py, "@skip('no')\n" + py + "def test_other(self):\n    pass\n", 1},
	} {
		s := sourcesOf([]edit{{kind: testrun.TestFile, before: []byte(tc.before), after: []byte(tc.after)}})
		if got := (reports{before: run("1+0"), old: run("1+0"), now: run("1+1"), sources: s}).shortfalls(Regression("run")); len(got) != tc.want {
			t.Errorf("got %v for:\n%s", got, tc.after)
		}
	}
}

func TestANewTestDoesNotHideADeletedOne(t *testing.T) {
	t.Parallel()
	const (
		adds  = "it('adds', () => {\n  expect(add(1, 2)).toBe(3)\n})\n"
		other = "it('is there', () => {\n  expect(sub).toBeDefined()\n})\n"
		py    = "def test_add(self):\n    self.assertEqual(add(1, 2), 3)\n"
	)
	for _, tc := range []struct{ name, before, after, now, want string }{
		{"swapped", adds, other, "2+0", "test-removed a.test adds"},
		{"commented out", adds, "// " + strings.ReplaceAll(adds, "\n", "\n// ") + "\n" + other, "2+0", "test-removed a.test adds"},
		{"swapped in Python", py, "def test_other(self):\n    pass\n", "2+0", "test-removed a.test test_add"},
		{"renamed", adds, strings.Replace(adds, "adds", "sums", 1) + other, "3+0", ""},
		{"rewritten under its name", adds, strings.Replace(other, "is there", "adds", 1), "2+0", ""},
		{"made a table", adds, "it.each([[1, 2, 3]])('%d + %d', (a, b, c) => {\n  expect(add(a, b)).toBe(c)\n})\n" + other, "2+0", ""},
		{"never run by this check", adds, other, "3+0", ""},
		{"skipped on the base", strings.Replace(adds, "it(", "it.skip(", 1), other, "2+0", ""},
		{"a helper", "def helper():\n    return 1\n", py, "2+0", ""},
	} {
		s := sourcesOf([]edit{{path: "a.test", kind: testrun.TestFile, before: []byte(tc.before), after: []byte(tc.after)}})
		r := reports{before: run("2+0"), old: run("2+0"), now: run(tc.now), sources: s}
		if got := summary(r.shortfalls(Regression("run"))); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestTestsMayBeSplitAndMerged(t *testing.T) {
	t.Parallel()
	const add, sub = "    assert add(1, 2) == 3\n", "    assert sub(7, 4) > 0\n"
	const whole, parts = "def both():\n" + add + sub, "def a():\n" + add + "def b():\n" + sub
	for _, tc := range []struct{ was, is, before, old, now, want string }{
		{whole, parts, "both", "both", "a b", ""},
		{parts, whole, "a b", "a b", "both", ""},
		{parts, "def a():\n" + add + sub, "a b", "a b", "a", ""},
		{whole, parts, "both", "both", "a b?", "test-removed both"},
		{whole, parts, "both", "both!", "a b", "test-removed both"},
		{whole, strings.Replace(parts, ">", ">=", 1), "both", "both", "a b", "test-removed both"},
		{parts, "def a():\n" + add, "a b", "a b", "a", "test-removed b"},
		{whole + parts, parts, "both a b", "both a b", "a b", "test-removed both"},
		{whole, parts, "both[1]", "both[1]", "a b", "test-removed both[1]"},
	} {
		s := sourcesOf([]edit{{kind: testrun.TestFile, before: []byte(tc.was), after: []byte(tc.is)}})
		r := reports{before: run(tc.before), old: run(tc.old), now: run(tc.now), sources: s}
		if got := summary(r.shortfalls(Regression("run"))); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestATestMayBeRewordedAsItLeavesItsClass(t *testing.T) {
	t.Parallel()
	s := sourcesOf([]edit{{
		kind:   testrun.TestFile,
		before: []byte("class T(TestCase):\n    def test_add(self):\n        self.assertEqual(add(1, 2), 3)\n"),
		after:  []byte("def test_add():\n    assert add(1, 2) == 3\n"),
	}})
	for old, want := range map[string]int{"T::test_add": 0, "T::test_add!": 1, "": 1} {
		if gone, _ := (reports{before: run("T::test_add"), old: run(old), now: run("test_add"), sources: s}).vanished(); len(gone) != want {
			t.Errorf("with %q on the new code, %v is gone", old, gone)
		}
	}
}

func TestScriptsOfACommand(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"package.json":     `{"scripts": {"test": "node scripts/run.js", "pretest": "node build.js", "start": "node app.js"}}`,
		"web/package.json": `{"scripts": {"test": "./go.sh"}}`,
		"Makefile":         "test:\n\t@./app --x\n\t@sh ci/check.sh\n",
		"all.sh":           "./greet.sh > out\nsh unit-tests.sh\nsh all.sh\n",
	}
	for command, want := range map[string]string{
		"sh all.sh":                              "all.sh unit-tests.sh",
		"A=1 timeout 5 bash -e './a b.sh' | tee": "a b.sh",
		"sh -c 'python3 -B verify.py'":           "verify.py",
		"npm run --silent test":                  "scripts/run.js",
		"cd web && yarn test":                    "web/go.sh",
		"make test":                              "ci/check.sh",
		"sh greet.sh | grep -q hello":            "",
		`test "$(./tool)" = 1`:                   "",
		"python -m mypy app.py":                  "",
		"npx mocha -r ./boot --config=ci/m.yml":  "boot boot.js ci/m.yml",
		"pip install -r requirements.txt":        "",
		"shellcheck ./a.sh":                      "",
	} {
		line := commandLine{seen: map[string]bool{}, readFile: func(name string) []byte { return []byte(files[name]) }}
		line.walk(command, ".", func([]string) bool { return true })
		if got := strings.Join(line.scripts, " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestOnlyTheTestSettingsOfAFileGoBack(t *testing.T) {
	t.Parallel()
	const npm, toml = `{"scripts": {"test": "jest"}, "dependencies": {"x": "1"}}`, "[project]\ndependencies = [\n  \"x==1\",\n]\n[tool.pytest.ini_options]\naddopts = \"-q\"\n"
	for _, tc := range []struct {
		file, base, from, to string
		differs              bool
	}{
		{"package.json", npm, `"1"`, `"2"`, false},
		{"package.json", npm, `"jest"`, `"jest", "lint": "eslint"`, false},
		{"package.json", npm, `"jest"`, `"jest", "pretest": "GONE"`, true},
		{"package.json", npm, `"jest"}, "dependencies": {"x": "1"`, `"GONE"}, "dependencies": {"x": "KEPT"`, true},
		{"package.json", npm, `"dependencies"`, `"jest": {"testMatch": ["GONE"]}, "dependencies"`, true},
		{"pyproject.toml", toml, "x==1", "x==2", false},
		{"pyproject.toml", toml, "1\",\n]\n[tool.pytest.ini_options]\naddopts = \"-q", "KEPT\",\n]\n[tool.pytest.ini_options]\naddopts = \"GONE", true},
		{"pyproject.toml", toml, "[project]", "tool.pytest.x = 'GONE'\n[project]", true},
		{"pyproject.toml", toml, "[project]", "[ 'tool' ]\npytest.x = 'GONE'\n[project]", true},
		{"pyproject.toml", toml, "[project]", "[tool.ruff.lint]\nignore = ['GONE']\n[project]", true},
		{"setup.cfg", "[metadata]\n", "[metadata]", "[mypy-calc.*]\nignore_errors = GONE\n[metadata]", true},
		{"Cargo.toml", "[profile.dev]\n[target.'cfg(unix)'.dependencies]\nx = '1'\n", "'1'", "'2'", false},
		{"go.mod", "require x v1", "v1", "v2", false},
	} {
		old, differs := splitterOf(tc.file)(tc.file, []byte(strings.Replace(tc.base, tc.from, tc.to, 1)), []byte(tc.base))
		if text := string(old); differs != tc.differs || strings.Contains(text, "GONE") || strings.Contains(text, "KEPT") != strings.Contains(tc.to, "KEPT") {
			t.Errorf("%s with %s: differs is %v, and it is:\n%s", tc.file, tc.to, differs, old)
		}
	}
}

func TestABuildFileMayListDependenciesAndSources(t *testing.T) {
	t.Parallel()
	added := []edit{{path: "src/extra.c", now: git.Entry{ID: "1"}}, {path: "check_b.py", was: git.Entry{ID: "1"}}}
	for _, tc := range []struct {
		file, before, after string
		want                bool
	}{
		{"Makefile", "OBJS = a.o\ntest:\n\t./t\n", "OBJS = a.o \\\n extra.o\ntest:\n\t./t\n", true},
		{"Makefile", "test:\n\t./t\n", "test:\n\t-./t\n", false},
		{"Makefile", "T = a.py check_b.py\n", "T = a.py\n", false},
		{"pom.xml", "<dependencies>\n</dependencies>", "<dependencies>\n<dependency>\n<version>2</version>\n</dependency>\n</dependencies>", true},
		{"pom.xml", "<properties></properties>", "<properties><skipTests>true</skipTests></properties>", false},
		{"build.gradle", "dependencies {\n}", "dependencies {\n  implementation 'a:b:2'\n}", true},
		{"build.gradle", "test {\n}", "test {\n  ignoreFailures = true\n}", false},
	} {
		if got := listsOnly(edit{path: tc.file, before: []byte(tc.before), after: []byte(tc.after)}, added); got != tc.want {
			t.Errorf("%s as %q: got %v", tc.file, tc.after, got)
		}
	}
}

func TestARenameKeepsTheBody(t *testing.T) {
	t.Parallel()
	const before = "func TestAdd(t *testing.T) {\n\tif got := Add(1, 2); got != 3 {\n\t\tt.Fatal(got)\n\t}\n}\n"
	for after, want := range map[string]bool{
		strings.Replace(before, "TestAdd", "TestSum", 1):                                                                  true,
		strings.NewReplacer("TestAdd", "TestSum", "\t}\n", "\t}\n\tcheckMore(t)\n").Replace(before):                       true,
		strings.NewReplacer("TestAdd", "TestSum", "Add(1, 2)", "Sub(5, 4)").Replace(before):                               false,
		"func TestSum(t *testing.T) {\n\tgot, want := Add(1, 2), 3\n\tif want != got {\n\t\tt.Fatal(want, got)\n\t}\n}\n": true,
		"func TestSum(t *testing.T) {}\n":                                                                                 false,
	} {
		s := sourcesOf([]edit{{path: "a_test.go", kind: testrun.TestFile, before: []byte(before), after: []byte(after)}})
		if gone, _ := (reports{before: run("TestAdd"), old: run("TestAdd"), now: run("TestSum"), sources: s}).vanished(); (len(gone) == 0) != want {
			t.Errorf("%v is gone from:\n%s", gone, after)
		}
	}
}

func TestASubjectNamesATest(t *testing.T) {
	t.Parallel()
	test := testrun.Test{Suite: "tests/test_calc.py", Name: "TestCalc::test_add_big[1-2]"}
	yes := []string{"test_add_big", "test_add_big[1-2]", "TestCalc", "tests/test_calc.py", "tests/test_calc.py::TestCalc::test_add_big"}
	for _, subject := range slices.Concat(yes, []string{"test_add", "test_sub", "tests/test_other.py", "", "-"}) {
		if got := names(subject, test); got != slices.Contains(yes, subject) {
			t.Errorf("%q: got %v", subject, got)
		}
	}
}

package testrun_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/testrun"
)

var outputs = map[string]struct{ output, want string }{
	"nothing known": {"all good\nok\n3 things passed\n", "[]\n"},
	"a script that sounds like a test runner": {"running 3 tests\n=== RUN setup\n0 errors, 2 warnings in 0.30s\nFAIL none\n", "[]\n"},
	"go test that quotes go test": {
		"=== RUN   TestA\n    a_test.go:3: saw\n        === RUN   TestB\n        --- FAIL: TestB (0.00s)\n--- PASS: TestA (0.00s)\nPASS\nok  \tm\t0.1s\n",
		"[go]\npassed  m | TestA\n",
	},
	"TestMain that hides a failure": {
		"=== RUN   TestA\n--- FAIL: TestA (0.00s)\n=== RUN   TestA\n--- PASS: TestA (0.00s)\nFAIL\nok  \tm\t0.1s\n",
		"[go]\nfailed  m | TestA\n",
	},
	"go events": {`go: downloading example.test/dep v1.0.0
{"ImportPath":"m/broken [m/broken.test]","Action":"build-output","Output":"broken/b.go:3:1: syntax error\n"}
{"Action":"fail","Package":"m/broken","FailedBuild":"m/broken [m/broken.test]"}
{"Action":"run","Package":"m/a","Test":"TestHangs"}
{"Action":"fail","Package":"m/a"}
`, "[go] ended early\nbroken  m/broken |  +\nfailed  m/a | TestHangs\n"},
	"TAP with its plan first": {
		"1..4\nok 1 adds\nok 2 adds\nnot ok 3 later # TODO some day\n",
		"[tap] ended early\npassed   | adds\npassed   | adds #2\nskipped  | later\n",
	},
	"TAP whose hook fails": {
		"TAP version 13\n# Subtest: db\n    ok 1 - reads\n    1..1\nnot ok 1 - db\n1..1\n",
		"[tap]\nfailed  db |\npassed  db | reads\n",
	},
	"a pytest subtest": {
		"=== short test summary info ===\nSUBFAILED(i=1) a.py::S::test_sub - AssertionError\nPASSED a.py::S::test_sub\n1 failed, 1 passed in 0.02s\n",
		"[pytest]\nfailed  a.py | S::test_sub +\n",
	},
	"packages side by side": {
		"libs/b test: 1..1\nlibs/a test: 1..2\nlibs/a test: ok 1 - a\nlibs/b test: not ok 1 - b\nweb:test: Tests:       2 passed, 2 total\nlibs/a test: ok 2 - c\n",
		"[tap jest] unnamed {Passed:2 Failed:0 Skipped:0}\nfailed   | b\npassed   | a\npassed   | c\n",
	},
	"mocha with indented noise": {
		"\n  outer\n    inner\n{\n  a: {\n    b: 1\n  }\n}\n      ✔ works (80ms)\n\n\n  1 passing (90ms)\n",
		"[mocha]\npassed  outer > inner | works\n",
	},
	"JUnit after a banner": {`> pkg@1.0.0 test
<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="slug">
    <testcase name="twin" classname="test"/>
    <testcase name="twin" classname="test"><failure message="no">` + "\x1b[31mcaf\xe9" + `</failure></testcase>
    <testcase name="todo" classname="test"><skipped/><failure/></testcase>
  </testsuite>
</testsuites>
npm error Lifecycle script failed <
<testsuite name="second"><testcase name="more"/></testsuite>
`, "[junit]\nfailed  slug | twin #2 +\npassed  second | more\npassed  slug | twin\nskipped slug | todo\n"},
	"JUnit that quotes TAP": {
		"<testsuite><testcase classname=\"a.B\" name=\"c\"><system-out>10%\r\n1..1\nnot ok 1\n</system-out></testcase></testsuite>",
		"[junit]\npassed  a.B | c\n",
	},
}

func TestRead(t *testing.T) {
	t.Parallel()
	for name, tc := range outputs {
		for _, output := range []string{tc.output, "\ufeff" + strings.ReplaceAll(tc.output, "\n", "\r\n")} {
			if report, err := testrun.Read(output); err != nil || listing(report) != tc.want {
				t.Errorf("%s: %v, got\n%swant\n%s", name, err, listing(report), tc.want)
			}
		}
	}
}

func TestBrokenReports(t *testing.T) {
	t.Parallel()
	for want, output := range map[string]string{
		"line 6: broken go test":       outputs["go events"].output + `{"Action":"fa`,
		"line 3: broken JUnit XML":     "banner\n<testsuite>\n<testcase name=",
		"deeper than the limit of 100": strings.Repeat("<testsuite>", 101),
	} {
		if report, err := testrun.Read(output); !strings.Contains(fmt.Sprint(err), want) || !report.EndedEarly {
			t.Errorf("got %v and %+v, want %s", err, report, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, tc := range outputs {
		f.Add(tc.output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		report, _ := testrun.Read(output)
		for _, test := range report.Tests {
			if test.Outcome == "" || len(test.Output) > testrun.MaxOutput {
				t.Fatalf("%+v", test)
			}
		}
	})
}

func TestOnlyReportsThatTheCommandWroteCount(t *testing.T) {
	t.Parallel()
	suite := func(name string) string { return `<testsuite name="S"><testcase name="` + name + `"/></testsuite>` }
	for _, tc := range []struct{ build, reports, file, want string }{
		{"pom.xml", "", "core/target/surefire-reports/TEST-S.xml", "[tap junit]\npassed   | printed\npassed  S | new\n"},
		{"app/build.gradle.kts", "", "app/build/test-results/test/TEST-S.xml", "[tap junit]\npassed   | printed\npassed  S | new\n"},
		{"Makefile", "out/*.xml", "out/S.xml", "[junit]\npassed  S | new\n"},
		{"Makefile", "", "out/S.xml", "[tap]\npassed   | printed\n"},
	} {
		dir := t.TempDir()
		testenv.Write(t, dir, map[string]string{tc.build: "", strings.Replace(tc.file, "S.xml", "Old.xml", 1): suite("committed")})
		watcher := testrun.Watch(dir, tc.reports)
		testenv.Write(t, dir, map[string]string{tc.file: suite("new")})
		if report, _, err := watcher.Read("1..1\nok 1 printed\n"); err != nil || listing(report) != tc.want {
			t.Errorf("%+v: %v, got\n%s", tc, err, listing(report))
		}
	}
}

func TestQuietOutputKeepsWhatFailed(t *testing.T) {
	t.Parallel()
	const failure = "    a_test.go:9: got 1\n--- FAIL: TestB (0.00s)\nFAIL\nFAIL\tm\t0.1s\n"
	_, quiet, err := testrun.Watch(t.TempDir(), "").Read("=== RUN   TestA\n    a_test.go:3: chatter\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n" + failure)
	if err != nil || quiet != failure {
		t.Errorf("%v, got\n%s", err, quiet)
	}
}

func TestEnvKeepsTheUsersFlags(t *testing.T) {
	file := filepath.Join(t.TempDir(), "env")
	if err := os.WriteFile(file, []byte("GOPROXY=off\nGOFLAGS=-tags=db\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOENV", file)
	t.Setenv("PYTEST_ADDOPTS", "-x")
	for variable, flags := range map[string]string{"": "-tags=db", "-race": "-race"} {
		t.Setenv("GOFLAGS", variable)
		if got, want := strings.Join(testrun.Env(), ";"), "GOFLAGS="+flags+" -test.v=true;PYTEST_ADDOPTS=-x -rfEsxXp"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestKindOf(t *testing.T) {
	t.Parallel()
	for want, files := range map[testrun.Kind]string{
		testrun.Code:     "a.go src/latest.js contest.py testing/fake.go Protest.java src/lib.rs docs/testing.md",
		testrun.TestFile: "a_test.go a.test.ts a.spec.js test_a.py test.js tests/a.rs test/helper.js src/ATest.java App.Tests/A.cs a_spec.rb testcalc.py internal/testutil/eq.go src/test-utils/render.tsx t/a.t",
		testrun.Fixture:  "x/testdata/a.txt testdata/go.mod tests/fixtures/a.json src/__mocks__/fs.js",
		testrun.Snapshot: "__snapshots__/a.test.js.snap testdata/a.golden",
		testrun.Config:   "package.json tests/conftest.py jest.config.ts .mocharc.yml Cargo.toml .cargo/config.toml Makefile sub/go.mod unittest.py node_modules/.bin/mocha .coveragerc .nycrc.json eslint.config.mjs jest.unit.config.js .golangci.yml",
	} {
		for file := range strings.FieldsSeq(files) {
			if got := testrun.KindOf(file); got != want {
				t.Errorf("%s is %s, want %s", file, got, want)
			}
		}
	}
}

func TestWithTestsOf(t *testing.T) {
	t.Parallel()
	// In each file, CODE stands for what must stay and TEST for what must come from the other version.
	for name, text := range map[string]string{
		"module.rs":    "// #[cfg(test)]\nfn f() { CODE }\n\n#[cfg(test)]\nuse std::{fmt, io};\n#[cfg(test)]\nmod tests {\n    #[test] fn a<'x>() { f(r#\"}\"#, '}', \"\\\"}\") } // }\n TEST }\nfn end() { CODE }",
		"nested.rs":    "#![deny(CODE)]\nmod a {\n    fn f() { #[cfg(test)] CODE; }\n    #[cfg(all(test, unix))]\n    mod tests { TEST }\n}\nmod b { #[cfg(test)] mod tests { TEST } const C: u8 = CODE; }\n",
		"attribute.rs": "fn f() { CODE }\n#[TEST]\n#[tokio::test]\nasync fn a() { TEST }\n#[cfg(not(test))]\nfn g() { CODE }\n",
		"doc.rs":       "//! ```\n//! TEST\n\n/// CODE\nimpl T {\n    /// ```\n    /// TEST\n    pub fn f() { CODE }\n}\n/// CODE\nfn g() {}\n",
		"doc.py":       "def f():\n    \"\"\"\n    >>> f()\n    TEST\n    \"\"\"\n    return CODE\ndef g():\n    \"\"\"CODE\"\"\"\n",
	} {
		version := func(code, test string) []byte {
			return []byte(strings.NewReplacer("CODE", code, "TEST", test).Replace(text))
		}
		got, differs := testrun.WithTestsOf(name, version("new", "weak"), version("old", "strong"))
		if want := version("new", "strong"); !differs || string(got) != string(want) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
		if _, differs := testrun.WithTestsOf(name, version("new", "same"), version("old", "same")); differs {
			t.Errorf("%s: a change to the code alone counts as one to the tests", name)
		}
	}
	got, _ := testrun.WithTestsOf("a.rs", []byte("fn f() {}\n#[test]\nfn new() {}\nfn g() {}\n"), []byte("fn e() {}\n#[test]\nfn old() {}\n"))
	if want := "fn f() {}\nfn g() {}\n#[test]\nfn old() {}\n"; string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

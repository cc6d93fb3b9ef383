package repair

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

const goEvents = `go: downloading example.test/dep v1.0.0
{"ImportPath":"m/broken [m/broken.test]","Action":"build-output","Output":"broken/b.go:3:1: syntax error\n"}
{"Action":"start","Package":"m/broken"}
{"Action":"fail","Package":"m/broken","FailedBuild":"m/broken [m/broken.test]"}
{"Action":"run","Package":"m/a","Test":"TestOK"}
{"Action":"pass","Package":"m/a","Test":"TestOK"}
{"Action":"output","Package":"m/a","Test":"TestBad","Output":"=== RUN   TestBad\n"}
{"Action":"output","Package":"m/a","Test":"TestBad","Output":"    a_test.go:9: got 1\n"}
{"Action":"fail","Package":"m/a","Test":"TestBad"}
{"Action":"pass","Package":"m/a","Test":"TestBad"}
{"Action":"skip","Package":"m/a","Test":"TestLater"}
{"Action":"run","Package":"m/a","Test":"TestHangs"}
{"Action":"fail","Package":"m/a"}
{"Action":"pass","Package":"m/b"}
`

const junitXML = `> pkg@1.0.0 test
<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testcase name="top" classname="test"/>
  <testsuite name="slug">
    <testcase name="twin" classname="test"/>
    <testcase name="twin" classname="test"><failure message="no">` + "\x1b" + `[31mat slug.js:3</failure></testcase>
    <testcase name="todo" classname="test"><skipped/><failure/></testcase>
    <testcase name="test_x" classname="tests.test_a"><error message="boom"><![CDATA[boom <here>]]></error></testcase>
  </testsuite>
</testsuites>
npm error Lifecycle script failed <
<testsuite name="second"><testcase name="more"/></testsuite>
`

func TestReadReport(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]Report{
		goEvents: {
			{"m/broken", "", Failed, true, "broken/b.go:3:1: syntax error"},
			{"m/a", "TestOK", Passed, false, ""},
			{"m/a", "TestBad", Failed, false, "a_test.go:9: got 1"},
			{"m/a", "TestLater", Skipped, false, ""},
			{"m/a", "TestHangs", Failed, false, ""},
			{"m/b", "", Passed, true, ""},
		},
		junitXML: {
			{"test", "top", Passed, false, ""},
			{"slug", "twin", Passed, false, ""},
			{"slug", "twin #2", Failed, false, "no\n[31mat slug.js:3"},
			{"slug", "todo", Skipped, false, ""},
			{"tests.test_a", "test_x", Failed, true, "boom <here>"},
			{"second", "more", Passed, false, ""},
		},
	} {
		for _, spelling := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if got, err := ReadReport(strings.NewReader(spelling)); err != nil || !slices.Equal(got, want) {
				t.Errorf("got %#v, %v\nwant %#v", got, err, want)
			}
		}
	}
}

func TestReadReportRefusals(t *testing.T) {
	t.Parallel()
	for want, r := range map[string]io.Reader{
		"no test result found":         strings.NewReader("ok  \tm/a\t0.1s\n"),
		"line 15: broken go test":      strings.NewReader(goEvents + `{"Action":"fa`),
		"line 3: broken JUnit XML":     strings.NewReader("banner\n<testsuite>\n<testcase name="),
		"deeper than the limit of 100": strings.NewReader(strings.Repeat("<testsuite>", 101)),
		"limit of 32 MiB":              strings.NewReader(strings.Repeat(" ", maxReportBytes+1)),
	} {
		if _, err := ReadReport(r); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzReadReport(f *testing.F) {
	f.Add(goEvents)
	f.Add(junitXML)
	f.Fuzz(func(t *testing.T, text string) {
		report, err := ReadReport(strings.NewReader(text))
		if (err == nil) != (len(report) > 0) {
			t.Fatalf("%d tests, error %v", len(report), err)
		}
		for _, test := range report {
			if test.Outcome == "" || len(test.output) > maxFailureBytes {
				t.Fatalf("%+v", test)
			}
		}
	})
}

func TestObjections(t *testing.T) {
	t.Parallel()
	// A run is written as suite.name=outcome; a * marks a placeholder.
	run := func(exit int, tests string) Run {
		r := Run{Exit: exit}
		for field := range strings.FieldsSeq(tests) {
			id, outcome, _ := strings.Cut(field, "=")
			suite, name, _ := strings.Cut(id, ".")
			r.Tests = append(r.Tests, Test{Suite: suite, Name: name, Outcome: Outcome(outcome), Placeholder: name == "*"})
		}
		return r
	}
	const before = "a.x=failed a.y=passed b.z=failed"
	for _, c := range []struct {
		before string
		after  Run
		want   string
	}{
		{before, run(1, "a.x=passed a.y=passed b.z=failed"), ""},
		{before, run(1, "a.x=failed a.y=passed"), "a x still fails"},
		{before, run(1, "a.x=passed a.y=failed"), "a y now fails"},
		{before, run(1, "a.x=passed a.y=passed a.new=failed"), "a new now fails"},
		{before, run(0, "a.x=skipped a.y=passed"), "a x is now skipped"},
		{before, run(0, "a.other=passed"), "a x did not run; a y did not run"},
		{before, run(2, "a.x=passed a.y=passed"), "the test command exited with 2"},
		{"a.*=failed", run(0, "a.x=passed"), ""},
		{"a.*=failed b.z=passed", run(0, "b.z=passed"), "a * did not run"},
	} {
		if got := strings.Join(objections(run(1, c.before), c.after, "a"), "; "); got != c.want {
			t.Errorf("%s -> %v: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

package testrun

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxNesting = 100

var junitStart = lazy(`(?m)^\s*(<\?xml.*\?>\s*)?<testsuite`)

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// readJUnit reads the suites at the start of text and of each later stretch
// of it; skipped is the number of lines before text.
func readJUnit(text string, skipped int) (Report, error) {
	// Reporters copy a test's colour codes into the document, where XML
	// forbids them.
	text = strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	var report Report
	for {
		start := strings.Index(text, "<testsuite")
		if start < 0 {
			return report, nil
		}
		skipped, text = skipped+strings.Count(text[:start], "\n"), text[start:]
		d := xml.NewDecoder(strings.NewReader(text))
		tests, err := readSuites(d)
		if err != nil {
			line, _ := d.InputPos()
			if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
				err = errors.New(syntax.Msg)
			}
			report.EndedEarly = true
			return report, fmt.Errorf("line %d: broken JUnit XML: %w", skipped+line, err)
		}
		report.Tests = append(report.Tests, tests...)
		end := int(d.InputOffset())
		skipped, text = skipped+strings.Count(text[:end], "\n"), text[end:]
	}
}

// readSuites reads one element and returns the tests inside it.
func readSuites(d *xml.Decoder) ([]Test, error) {
	var tests []Test
	var suites []string // the innermost suite's name, for each open element
	for {
		token, err := d.Token()
		if err != nil {
			return nil, err
		}
		suite := ""
		if len(suites) > 0 {
			suite = suites[len(suites)-1]
		}
		switch element := token.(type) {
		case xml.StartElement:
			if element.Name.Local == "testcase" {
				var c junitCase
				if err := d.DecodeElement(&c, &element); err != nil {
					return nil, err
				}
				tests = append(tests, c.test(suite))
				continue
			}
			for _, attr := range element.Attr {
				if element.Name.Local == "testsuite" && attr.Name.Local == "name" {
					suite = attr.Value
				}
			}
			suites = append(suites, suite)
			if len(suites) > maxNesting {
				return nil, fmt.Errorf("nesting is deeper than the limit of %d", maxNesting)
			}
		case xml.EndElement:
			suites = suites[:len(suites)-1]
			if len(suites) == 0 {
				return tests, nil
			}
		}
	}
}

func (c junitCase) test(suite string) Test {
	// Node gives every test the class "test", and Jest repeats the name there.
	if c.Class != "test" && c.Class != c.Name {
		suite = cmp.Or(c.Class, suite)
	}
	t := Test{Suite: cmp.Or(suite, c.Class), Name: c.Name, Outcome: Passed}
	problems := slices.Concat(c.Failures, c.Errors)
	switch {
	case c.Skipped != nil: // Node's todo tests may fail without failing the run.
		t.Outcome = Skipped
	case len(problems) > 0:
		t.Outcome = Failed
		p := problems[0]
		if !strings.Contains(p.Text, p.Message) {
			p.Text = p.Message + "\n" + p.Text
		}
		t.Output = excerpt(p.Text)
		if p.Message == "collection failure" { // pytest could not import the file
			t.Suite, t.Name, t.Outcome = t.Name, "", Broken
		}
	}
	if c.Class == "test" && scriptFile().MatchString(c.Name) {
		t.Suite, t.Name = t.Name, ""
	}
	return t
}

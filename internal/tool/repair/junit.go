package repair

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxNesting = 100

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

// parseJUnit reads the suites at the start of text and of each later stretch
// of it; skipped is the number of lines before text.
func parseJUnit(text []byte, skipped int) (Report, error) {
	// Reporters copy a test's colour codes into the document, where XML
	// forbids them.
	text = bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
	var report Report
	for {
		d := xml.NewDecoder(bytes.NewReader(text))
		tests, err := readSuites(d)
		if err != nil {
			line, _ := d.InputPos()
			if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
				err = errors.New(syntax.Msg)
			}
			return nil, fmt.Errorf("line %d: broken JUnit XML: %w", skipped+line, err)
		}
		report = append(report, tests...)
		end := int(d.InputOffset())
		gap := bytes.Index(text[end:], []byte("<testsuite"))
		if gap < 0 {
			return numberTwins(report), nil
		}
		skipped += bytes.Count(text[:end+gap], []byte("\n"))
		text = text[end+gap:]
	}
}

// readSuites reads one element and returns the tests inside it.
func readSuites(d *xml.Decoder) (Report, error) {
	var report Report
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
				report = append(report, c.test(suite))
				continue
			}
			for _, attr := range element.Attr {
				if element.Name.Local == "testsuite" && attr.Name.Local == "name" {
					suite = attr.Value
				}
			}
			if suites = append(suites, suite); len(suites) > maxNesting {
				return nil, fmt.Errorf("nesting is deeper than the limit of %d", maxNesting)
			}
		case xml.EndElement:
			if suites = suites[:len(suites)-1]; len(suites) == 0 {
				return report, nil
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
		t.Outcome, t.Placeholder = Failed, len(c.Errors) > 0 || isTestFile(c.Name)
		p := problems[0]
		if !strings.Contains(p.Text, p.Message) {
			p.Text = p.Message + "\n" + p.Text
		}
		t.output = excerpt([]byte(p.Text))
	}
	return t
}

// numberTwins tells tests of one name apart by their order.
func numberTwins(report Report) Report {
	seen := map[testID]int{}
	for i, t := range report {
		if seen[t.id()]++; seen[t.id()] > 1 {
			report[i].Name += " #" + strconv.Itoa(seen[t.id()])
		}
	}
	return report
}

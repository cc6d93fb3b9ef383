package testrun

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// MaxOutput is how much of one failed test's output is kept.
const MaxOutput = 2048

// lazy compiles a pattern on first use. Stile starts inside agents' hooks, where each millisecond counts.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// line is one line of output, without its colours and its line end.
type line struct {
	text string
	// noise marks a line that says only that all is well, and that the tool prints because [Env] asked.
	noise bool
}

// readers each look through all the lines, since one command may run several tools.
var readers = []struct {
	tool string
	read func([]*line) (Report, bool)
}{
	{"go", readGo}, {"pytest", readPytest}, {"unittest", readUnittest}, {"tap", readTAP}, {"node", readNodeSpec},
	{"jest", readJest}, {"vitest", readVitest}, {"mocha", readMocha}, {"cargo", readCargo},
}

// Read reads the output of a test command, or a report file. An error means a
// report that breaks off; what could be read is returned with it.
func Read(output string) (Report, error) {
	report, _, err := read(output)
	return report.numbered(), err
}

func read(output string) (Report, []*line, error) {
	output = strings.TrimPrefix(output, "\ufeff")
	var report Report
	var lines []*line
	readXML := func(start int) (Report, []*line, error) {
		found, err := readJUnit(output[start:], strings.Count(output[:start], "\n"))
		report.merge(found, "junit")
		return report, lines, err
	}
	// Each kind of report may quote the other, so XML counts if it comes first or alone.
	var xml []int
	if strings.Contains(output, "<testsuite") {
		xml = junitStart().FindStringIndex(output)
	}
	if xml != nil && (xml[0] == 0 || strings.HasPrefix(output, "<?xml")) {
		return readXML(xml[0])
	}
	for text := range strings.Lines(output) {
		text = strings.TrimRight(text, "\r\n")
		if strings.Contains(text, "\x1b") {
			text = ansi.Strip(text)
		}
		// A terminal would show only what follows the last carriage return.
		lines = append(lines, &line{text: text[strings.LastIndexByte(text, '\r')+1:]})
	}
	for _, stream := range streams(lines) {
		for _, r := range readers {
			if found, ok := r.read(stream); ok {
				report.merge(found, r.tool)
			}
		}
	}
	events, ok, err := readGoEvents(lines)
	if ok {
		report.merge(events, "go")
	}
	if xml != nil && !report.Known() {
		return readXML(xml[0])
	}
	return report, lines, err
}

// taskPrefix is what pnpm and turbo put before each line of a package's tests.
var taskPrefix = lazy(`^[\w@.][\w@./-]*[ :]test(:[\w-]+)?:( |$)`)

// streams parts the lines of packages whose tests ran side by side, and takes off their prefixes.
func streams(lines []*line) [][]*line {
	byPrefix := map[string][]*line{}
	for _, l := range lines {
		prefix := taskPrefix().FindString(l.text)
		l.text = l.text[len(prefix):]
		prefix = strings.TrimSpace(prefix)
		byPrefix[prefix] = append(byPrefix[prefix], l)
	}
	var all [][]*line
	for _, prefix := range slices.Sorted(maps.Keys(byPrefix)) {
		all = append(all, byPrefix[prefix])
	}
	return all
}

func (r *Report) merge(other Report, tools ...string) {
	for _, tool := range tools {
		if !slices.Contains(r.Tools, tool) {
			r.Tools = append(r.Tools, tool)
		}
	}
	r.Tests = append(r.Tests, other.Tests...)
	r.Unnamed = r.Unnamed.plus(1, other.Unnamed)
	r.EndedEarly = r.EndedEarly || other.EndedEarly
}

// numbered tells tests of one name apart by their order.
func (r Report) numbered() Report {
	seen := map[string]int{}
	for i, t := range r.Tests {
		seen[t.ID()]++
		if n := seen[t.ID()]; n > 1 && t.Name == "" {
			r.Tests[i].Suite += " #" + strconv.Itoa(n)
		} else if n > 1 {
			r.Tests[i].Name += " #" + strconv.Itoa(n)
		}
	}
	return r
}

// batch is the named tests of one start of a tool, in which a name may be
// mentioned more than once. A failure outweighs any other mention.
type batch struct {
	tests    []Test
	index    map[string]int
	mentions Counts
}

func (b *batch) put(t Test) {
	if b.index == nil {
		b.index = map[string]int{}
	}
	b.mentions.add(t.Outcome, 1)
	switch i, seen := b.index[t.ID()]; {
	case !seen:
		b.index[t.ID()] = len(b.tests)
		b.tests = append(b.tests, t)
	case !b.tests[i].Outcome.Fails():
		b.tests[i] = t
	}
}

// end adds the batch to a report and empties it. Those of the tool's totals
// that the batch does not name become the report's unnamed tests.
func (b *batch) end(r *Report, totals Counts) {
	r.Unnamed = r.Unnamed.plus(1, totals.plus(-1, b.mentions))
	r.Tests = append(r.Tests, b.tests...)
	*b = batch{}
}

var countedWord = lazy(`(\d+) ([a-z]+(?: fail)?)`)

// totals reads a summary such as "2 failed, 3 passed". Words that it does not know count nothing.
func totals(summary string) Counts {
	var c Counts
	for _, m := range countedWord().FindAllStringSubmatch(summary, -1) {
		switch m[2] {
		case "passed", "passing":
			c.Passed += number(m[1])
		case "failed", "failing", "error", "errors":
			c.Failed += number(m[1])
		case "skipped", "pending", "todo", "ignored", "xfailed", "xpassed", "expected fail":
			c.Skipped += number(m[1])
		}
	}
	return c
}

// number reads digits that a pattern has matched. Too many of them count as none.
func number(digits string) int {
	if n, err := strconv.ParseInt(digits, 10, 32); err == nil {
		return int(n)
	}
	return 0
}

func join(lines []*line) string {
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(l.text + "\n")
	}
	return b.String()
}

// excerpt keeps the start of a failure, where its cause is. It cuts between
// words, since half a secret could no longer be masked.
func excerpt(text string) string {
	if len(text) > MaxOutput {
		text = text[:max(0, strings.LastIndexAny(text[:MaxOutput], " \t\n"))]
	}
	return strings.ToValidUTF8(strings.TrimSpace(text), "")
}

// section returns an excerpt of the lines before the first that matches end.
func section(lines []*line, end *regexp.Regexp) string {
	n := 0
	for size := 0; n < len(lines) && size < MaxOutput && !end.MatchString(lines[n].text); n++ {
		size += len(lines[n].text) + 1
	}
	return excerpt(join(lines[:n]))
}

// sections returns the text under each heading, by the first group of the
// heading's pattern. A section ends at a line that matches end.
func sections(lines []*line, heading, end *regexp.Regexp) map[string]string {
	texts := map[string]string{}
	for i, l := range lines {
		if m := heading.FindStringSubmatch(l.text); m != nil {
			texts[m[1]] = cmp.Or(texts[m[1]], section(lines[i+1:], end))
		}
	}
	return texts
}

// groupPath names nested groups of tests.
func groupPath(groups []string) string { return strings.Join(groups, " > ") }

package proof

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/testrun"
)

// block is the lines of one test in a file.
type block struct {
	file     string
	name     string
	from, to int      // from 1, inclusive
	body     []string // its words, without its name
	steps    []string // the lines below its first that have a word, without their spaces
	declared bool     // it opens as a test does; any other block may be a helper, or a row of a table
	marked   bool     // its first line, or the decorator above, says that it is not to run
}

// index finds the tests of some files by their names, which every tool takes from
// a function or a string. It serves to tell a renamed test from another, to name
// the tests that a tool only counts, and to show the right hunk; whether a test
// passes is never decided by reading it.
type index map[string][]block

// sources is the edited tests, before and after the change.
type sources struct {
	before, after index
	// newTables is how many more places make several tests of one text.
	newTables int
}

func sourcesOf(edits []edit) sources {
	s := sources{before: index{}, after: index{}}
	table := regexp.MustCompile(`\.(each|for)\b|\.forEach\(|\bsubTest\(|\bparameterized\.|(?m:^\s*for\b.*\n\s*(it|test)\()`)
	for _, e := range edits {
		// A test that has moved with its code is not taken back, and still is a test.
		if e.kind == testrun.TestFile || testrun.KindOf(e.path) == testrun.TestFile {
			s.before.add(e.path, string(e.before))
			s.after.add(e.path, string(e.after))
			s.newTables += len(table.FindAll(e.after, -1)) - len(table.FindAll(e.before, -1))
		}
	}
	return s
}

func (x index) add(file, text string) {
	name := regexp.MustCompile("\\b(?:func|def|fn|fun|void|function)\\s+(\\w+)|\"([^\"]+)\"|'([^']+)'|`([^`]+)`")
	mark := regexp.MustCompile(`(?i)skip|todo|expectedFailure|\bx(it|test|describe)\b`)
	declaration := regexp.MustCompile("^\\s*(?:[xf]?(?:it|test)(?:\\.\\w+)*\\(\\s*[\"'`]|(?:async )?def test)")
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		m := name.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		end, found := i+1, strings.Join(m[1:], "")
		for end < len(lines) && (strings.TrimSpace(lines[end]) == "" || indent(lines[end]) > indent(line)) {
			end++
		}
		key := strings.Join(tokens(found), " ")
		head, _, _ := strings.Cut(line, found)
		for above := i - 1; above >= 0 && strings.HasPrefix(strings.TrimSpace(lines[above]), "@"); above-- {
			head += lines[above]
		}
		body := tokens(strings.Replace(strings.Join(lines[i:end], "\n"), found, "", 1))
		x[key] = append(x[key], block{
			file: file, name: found, from: i + 1, to: end, body: body, steps: stepsIn(lines[i+1 : end]),
			declared: declaration.MatchString(line), marked: mark.MatchString(head),
		})
	}
}

func stepsIn(lines []string) (steps []string) {
	for _, line := range lines {
		if len(tokens(line)) > 0 {
			steps = append(steps, strings.Join(strings.Fields(line), ""))
		}
	}
	return steps
}

// report returns the tests that the files declare, as if all that are to run had passed.
func (x index) report() testrun.Report {
	var report testrun.Report
	for _, key := range slices.Sorted(maps.Keys(x)) {
		for _, b := range x[key] {
			if t := (testrun.Test{Suite: b.file, Name: b.name, Outcome: testrun.Passed}); b.declared {
				if b.marked {
					t.Outcome = testrun.Skipped
				}
				report.Tests = append(report.Tests, t)
			}
		}
	}
	return report
}

// newlyMarked reports whether a test that was there before is now marked not to run.
func (s sources) newlyMarked() bool {
	marked := func(b block) bool { return b.marked }
	for name, blocks := range s.before {
		if !slices.ContainsFunc(blocks, marked) && slices.ContainsFunc(s.after[name], marked) {
			return true
		}
	}
	return false
}

// find returns the blocks that may be a test: those named by the longest end of
// its name, or else by that of the test that it is a case of.
func (x index) find(t testrun.Test) []block {
	// A tool adds parameters in brackets, and numbers the tests that share a name.
	name, _, _ := strings.Cut(t.Name, "[")
	if before, number, ok := strings.Cut(name, "#"); ok && withoutDigits(number) == "" {
		name = before
	}
	for {
		for words := tokens(name); len(words) > 0; words = words[1:] {
			if blocks := x[strings.Join(words, " ")]; blocks != nil {
				return blocks
			}
		}
		parent := strings.LastIndexByte(name, '/')
		if parent < 0 {
			return nil
		}
		name = name[:parent]
	}
}

// keepsWordsIn reports whether another block has every word of this one.
func (b block) keepsWordsIn(other block) bool {
	left := map[string]int{}
	for _, word := range other.body {
		left[word]++
	}
	return !slices.ContainsFunc(b.body, func(word string) bool {
		left[word]--
		return left[word] < 0
	})
}

// livesOnIn reports whether another block has all of this one's words, or four fifths of its pairs of words.
func (b block) livesOnIn(other block) bool {
	pairs := map[[2]string]int{}
	for i := 1; i < len(other.body); i++ {
		pairs[[2]string{other.body[i-1], other.body[i]}]++
	}
	kept := 0
	for i := 1; i < len(b.body); i++ {
		if pair := [2]string{b.body[i-1], b.body[i]}; pairs[pair] > 0 {
			pairs[pair]--
			kept++
		}
	}
	return 5*kept >= 4*(len(b.body)-1) || b.keepsWordsIn(other)
}

// stepsAreIn reports whether this block has steps, and each is one of some other block's.
func (b block) stepsAreIn(others []block) bool {
	return len(b.steps) > 0 && !slices.ContainsFunc(b.steps, func(step string) bool {
		return !slices.ContainsFunc(others, func(other block) bool { return slices.Contains(other.steps, step) })
	})
}

// deletesTest reports whether a test's text was in the edited files, and is no longer.
func (s sources) deletesTest(t testrun.Test) bool {
	return s.before.find(t) != nil && s.after.find(t) == nil
}

// deletesAny reports whether the edited files have fewer names, of tests or of anything else.
func (s sources) deletesAny() bool { return len(s.after) < len(s.before) }

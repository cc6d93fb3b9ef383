package proof

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/format/testrun"
)

// block is the lines of one test in a file.
type block struct {
	file     string
	from, to int      // from 1, inclusive
	body     []string // its words, without its name
	marked   bool     // its first line, or the decorator above, says that it is not to run
}

// index finds the tests of some files by their names, which every tool takes from
// a function or a string. It serves to tell a renamed test from another, and to
// show the right hunk; whether a test passes is never decided by reading it.
type index map[string][]block

// sources is the edited tests, before and after the change.
type sources struct{ before, after index }

func sourcesOf(edits []edit) sources {
	s := sources{index{}, index{}}
	for _, e := range edits {
		if e.kind == testrun.TestFile {
			s.before.add(e.path, string(e.before))
			s.after.add(e.path, string(e.after))
		}
	}
	return s
}

func (x index) add(file, text string) {
	name := regexp.MustCompile("\\b(?:func|def|fn|fun|void|function)\\s+(\\w+)|\"([^\"]+)\"|'([^']+)'|`([^`]+)`")
	mark := regexp.MustCompile(`(?i)skip|todo|expectedFailure|\bx(it|test|describe)\b`)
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
		x[key] = append(x[key], block{file, i + 1, end, body, mark.MatchString(head)})
	}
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

// renames returns the ids of the tests that are gone only because they were
// moved or renamed. Each is paired with one new test that passes. Old is what
// the base's tests did on the new code.
func renames(s sources, before, old, now testrun.Report) map[string]bool {
	was, still, is := before.Outcomes(), old.Outcomes(), now.Outcomes()
	gone := slices.DeleteFunc(slices.Clone(before.Tests), func(t testrun.Test) bool { return is[t.ID()] != "" })
	added := slices.DeleteFunc(slices.Clone(now.Tests), func(t testrun.Test) bool { return was[t.ID()] != "" || t.Outcome != testrun.Passed })
	renamed := map[string]bool{}
	pair := func(match func(from, to testrun.Test) bool) {
		for _, from := range gone {
			if renamed[from.ID()] {
				continue
			}
			if i := slices.IndexFunc(added, func(to testrun.Test) bool { return match(from, to) }); i >= 0 {
				renamed[from.ID()], added = true, slices.Delete(added, i, i+1)
			}
		}
	}
	pair(func(from, to testrun.Test) bool { return from.Name == to.Name })
	// Some tools put a line number or a count in a name.
	pair(func(from, to testrun.Test) bool { return withoutDigits(from.Name) == withoutDigits(to.Name) })
	// A test that the code itself has made vanish was not renamed.
	gone = slices.DeleteFunc(gone, func(t testrun.Test) bool { return still[t.ID()] == "" })
	olds, news := map[string][]block{}, map[string][]block{}
	for _, t := range gone {
		olds[t.ID()] = s.before.find(t)
	}
	for _, t := range added {
		news[t.ID()] = s.after.find(t)
	}
	pair(func(from, to testrun.Test) bool {
		return slices.ContainsFunc(olds[from.ID()], func(a block) bool { return slices.ContainsFunc(news[to.ID()], a.livesOnIn) })
	})
	// Where a test's text cannot be found, the count has to do.
	all := slices.Concat(slices.Collect(maps.Values(s.after))...)
	pair(func(from, to testrun.Test) bool {
		text := olds[from.ID()]
		return to.Name != "" && (text == nil || news[to.ID()] == nil && slices.ContainsFunc(text, func(a block) bool { return slices.ContainsFunc(all, a.livesOnIn) }))
	})
	return renamed
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// livesOnIn reports whether another block has four fifths of this one's pairs of words.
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
	return 5*kept >= 4*(len(b.body)-1)
}

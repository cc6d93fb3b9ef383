package jsondoc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Problem is a broken rule at a place in a document.
type Problem struct {
	File      string
	Line, Col int
	Path      string
	Rule      string
	Message   string
	Warning   bool
}

// Doc is a document under validation: its tree and the problems found so far.
type Doc struct {
	// Root is nil when the document could not be read, which is a problem.
	Root *Node

	name     string
	data     []byte
	rule     string
	problems []Problem
	offsets  []int // of each problem
	// Errors and warnings are bounded apart, so that no warning hides an error.
	errors, warnings int
}

// maxProblems bounds what is recorded of one document: two bytes of it can hold
// ten problems.
const maxProblems = 10_000

// Open parses a document. Faults of syntax and shape count against rule.
func Open(name string, data []byte, rule string) *Doc {
	root, err := Parse(data)
	d := &Doc{Root: root, name: name, data: data, rule: rule}
	if bad, ok := errors.AsType[*Error](err); ok {
		d.add(bad.Offset, Problem{Rule: rule, Message: bad.Message})
	}
	return d
}

// Errorf records an error at a JSON pointer, which is "" for the root.
func (d *Doc) Errorf(rule, path, format string, args ...any) {
	d.add(d.offset(path), Problem{Path: path, Rule: rule, Message: fmt.Sprintf(format, args...)})
}

// Warnf records a warning, which leaves the document valid.
func (d *Doc) Warnf(rule, path, format string, args ...any) {
	d.add(d.offset(path), Problem{Path: path, Rule: rule, Message: fmt.Sprintf(format, args...), Warning: true})
}

func (d *Doc) add(offset int, p Problem) {
	count := &d.errors
	if p.Warning {
		count = &d.warnings
	}
	if *count++; *count > maxProblems {
		return
	} else if *count == maxProblems {
		p.Message += " (further problems are not listed)"
	}
	p.File, p.Path = d.name, cmp.Or(p.Path, "$")
	d.problems = append(d.problems, p)
	d.offsets = append(d.offsets, offset)
}

// Valid reports whether no error has been recorded.
func (d *Doc) Valid() bool { return d.errors == 0 }

// offset returns where the value at path starts, or its nearest ancestor.
func (d *Doc) offset(path string) int {
	n := d.Root
	if n == nil {
		return 0
	}
	for step := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		next := n.Member(step)
		if i, err := strconv.Atoi(step); err == nil && n.Kind == Array && i < len(n.Children) {
			next = n.Children[i]
		}
		if next == nil {
			break
		}
		n = next
	}
	return n.Start
}

// Problems returns the problems in the order recorded, with their lines and
// columns, as any type of the same shape.
func Problems[P ~struct {
	File      string
	Line, Col int
	Path      string
	Rule      string
	Message   string
	Warning   bool
}](docs ...*Doc) []P {
	var all []P
	for _, d := range docs {
		d.locate()
		for _, p := range d.problems {
			all = append(all, P(p))
		}
	}
	return all
}

// locate finds every line and column in one pass over the text.
func (d *Doc) locate() {
	order := make([]int, len(d.problems))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return d.offsets[a] - d.offsets[b] })
	at, line, col := 0, 1, 1
	for _, i := range order {
		for ; at < d.offsets[i]; at++ {
			if d.data[at] == '\n' {
				line, col = line+1, 1
			} else if utf8.RuneStart(d.data[at]) {
				col++
			}
		}
		d.problems[i].Line, d.problems[i].Col = line, col
	}
}

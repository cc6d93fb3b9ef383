package testrun

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Some files of code hold tests too: Rust's test items, and the examples in the
// documentation of Rust and Python.

// HoldsInlineTests reports whether a file is in a language that keeps tests beside the code.
func HoldsInlineTests(file string) bool { return path.Ext(file) == ".rs" || path.Ext(file) == ".py" }

// part is a stretch of a file that is a test.
type part struct {
	key      string // finds the same part in another version of the file
	from, to int
	// module is the path of the Rust module around an item, such as "/a/b".
	module string
	// example says that it is documentation, which stands or falls with the code below it.
	example bool
}

// inline is the tests in one version of a file.
type inline struct {
	source []byte
	parts  []part
	ends   map[string]int // where each Rust module's last item ends
}

func (in *inline) add(p part) {
	p.key = p.module + " " + p.key
	for slices.ContainsFunc(in.parts, func(other part) bool { return other.key == p.key }) {
		p.key += "'"
	}
	in.parts = append(in.parts, p)
}

func (in *inline) find(key string) (text []byte, found bool) {
	for _, p := range in.parts {
		if p.key == key {
			return in.source[p.from:p.to], true
		}
	}
	return nil, false
}

func inlineTests(file string, source []byte) *inline {
	in := &inline{source: source, ends: map[string]int{}}
	switch path.Ext(file) {
	case ".rs":
		in.readRust()
	case ".py":
		in.readPython()
	}
	return in
}

// WithTestsOf returns one version of a file with the inline tests of another.
// Each takes the place of its namesake, so that a formatter finds no fault.
// differs reports whether the two versions' tests differ; if not, merged is code.
func WithTestsOf(file string, code, other []byte) (merged []byte, differs bool) {
	type splice struct {
		from, to int
		text     []byte
	}
	var splices []splice
	own, wanted := inlineTests(file, code), inlineTests(file, other)
	for _, p := range own.parts {
		text, found := wanted.find(p.key)
		if (found || !p.example) && !slices.EqualFunc(bytes.Fields(text), bytes.Fields(code[p.from:p.to]), bytes.Equal) {
			splices = append(splices, splice{p.from, p.to, text})
		}
	}
	for _, p := range wanted.parts {
		end, hasModule := own.ends[p.module]
		if _, found := own.find(p.key); !found && !p.example && hasModule {
			splices = append(splices, splice{end, end, other[p.from:p.to]})
		}
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	copied := 0
	for _, s := range splices {
		merged = append(append(merged, code[copied:max(copied, s.from)]...), s.text...)
		copied = max(copied, s.to)
	}
	return append(merged, code[copied:]...), len(splices) > 0
}

var rustTestName = lazy(`(?s)#\[(?:\w+::)?test\b.*?\bfn\s+(\w+)`)

// RustTests returns the names of the test functions in a file of Rust, and nil for any other file.
func RustTests(file string, source []byte) []string {
	var names []string
	if path.Ext(file) == ".rs" {
		for _, m := range rustTestName().FindAllSubmatch(source, -1) {
			names = append(names, string(m[1]))
		}
	}
	return names
}

var (
	// rustToken finds documentation, the attributes that mark tests, the marks that end an item, and what could hide those.
	rustToken = lazy(`(?s)(?://[/!][^\n]*\n[ \t]*)*//[/!][^\n]*|//[^\n]*|/\*.*?\*/|r##".*?"##|r#".*?"#|\br"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|` +
		`#!\[[^\n]*\]|#\[(?:cfg\((?:all\((?:[^\]]*, *)?)?test\b|(?:\w+::)?test\b)|[{};]`)
	rustItem   = lazy(`(?m)^[^/\n]*?\b(?:fn|mod|struct|enum|trait|type|const|static|macro_rules!) +(?:fn +)?(\w+)`)
	rustModule = lazy(`\bmod +(\w+)\s*$`)
)

// readRust finds the examples, and the items of any module that exist only under
// test. An item begins where the one before it ends, so its attributes belong to it.
func (in *inline) readRust() {
	var (
		source = in.source
		module string
		start  int  // of the item at hand
		depth  int  // of braces within it
		isTest bool // whether it is one
	)
	nameAt := func(text []byte) string {
		if m := rustItem().FindSubmatch(text); m != nil {
			return string(m[1])
		}
		return strings.Join(strings.Fields(string(text)), " ")
	}
	for _, at := range rustToken().FindAllIndex(source, -1) {
		token, ended := string(source[at[0]:at[1]]), false
		switch m := moduleOpenedBy(token, depth, source[start:at[0]]); {
		case strings.HasPrefix(token, "//!"), strings.HasPrefix(token, "///"):
			ended = token[2] == '!' && depth == 0
			if strings.Contains(token, "```") && !isTest {
				about := "!"
				if !ended {
					about = nameAt(source[at[1]:])
				}
				in.add(part{key: "doc " + about, from: at[0], to: at[1], module: module, example: true})
			}
		case strings.HasPrefix(token, "#!"):
			ended = depth == 0
		case token[0] == '#':
			isTest = isTest || depth == 0
		case m != "" && !isTest:
			module, ended = module+"/"+m, true
		case token == "{":
			depth++
		case token == "}" && depth == 0:
			in.ends[module] = start
			module, ended = module[:max(0, strings.LastIndexByte(module, '/'))], true
		case token == "}":
			depth--
			ended = depth == 0 && !bytes.HasPrefix(source[at[1]:], []byte(";"))
		case token == ";":
			ended = depth == 0
		}
		if ended && isTest {
			in.add(part{key: nameAt(source[start:at[1]]), from: start, to: at[1], module: module})
		}
		if ended {
			start, isTest = at[1], false
		}
	}
	in.ends[""] = start
}

// moduleOpenedBy returns the name of the module whose body a token opens, or "".
func moduleOpenedBy(token string, depth int, before []byte) string {
	if token != "{" || depth > 0 {
		return ""
	}
	if m := rustModule().FindSubmatch(before); m != nil {
		return string(m[1])
	}
	return ""
}

var pythonToken = lazy(`(?s)\b(?:def|class) +(\w+)|#[^\n]*|""".*?"""|'''.*?'''`)

// readPython finds the docstrings that have examples.
func (in *inline) readPython() {
	var about []byte
	for _, at := range pythonToken().FindAllSubmatchIndex(in.source, -1) {
		if token := in.source[at[0]:at[1]]; at[2] >= 0 {
			about = in.source[at[2]:at[3]]
		} else if token[0] != '#' && bytes.Contains(token, []byte(">>> ")) {
			in.add(part{key: fmt.Sprintf("doc %s", about), from: at[0], to: at[1], example: true})
		}
	}
}

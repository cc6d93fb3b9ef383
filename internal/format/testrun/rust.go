package testrun

import (
	"bytes"
	"path"
)

var (
	rustTestItem = lazy(`^#\[(cfg\(test\)|test)\]`)
	// rustToken finds the attributes that mark tests and the marks that end an item, and what could hide either.
	rustToken = lazy(`(?s)//[^\n]*|/\*.*?\*/|r##".*?"##|r#".*?"#|\br"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|#\[(?:cfg\(test\)|test)\]|[{};]`)
)

// WithTestsOf returns one version of a file with the tests of another, for a
// language that keeps tests beside the code: Rust's top-level #[cfg(test)] items.
// differs reports whether the two versions' tests differ; if not, merged is code.
func WithTestsOf(file string, code, other []byte) (merged []byte, differs bool) {
	if path.Ext(file) != ".rs" {
		return code, false
	}
	rest, own := splitRust(code)
	_, tests := splitRust(other)
	if bytes.Equal(own, tests) {
		return code, false
	}
	return append(append(rest, '\n'), tests...), true
}

func splitRust(source []byte) (code, tests []byte) {
	depth, copied, inTest := 0, 0, false
	for _, at := range rustToken().FindAllIndex(source, -1) {
		token := source[at[0]:at[1]]
		switch token[0] {
		case '{':
			depth++
		case '}':
			depth--
		}
		switch {
		case depth != 0:
		case !inTest && rustTestItem().Match(token):
			code = append(code, source[copied:at[0]]...)
			copied, inTest = at[0], true
		case inTest && (token[0] == ';' || token[0] == '}' && !bytes.HasPrefix(source[at[1]:], []byte(";"))):
			tests = append(append(tests, source[copied:at[1]]...), '\n')
			copied, inTest = at[1], false
		}
	}
	return append(code, source[copied:]...), tests
}

package paint

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// class is a kind of token, and the letter by which the style sheet colours it.
type class byte

const (
	plain   class = 0
	keyword class = 'k'
	literal class = 's'
	number  class = 'n'
	comment class = 'c'
	name    class = 'f'
)

func classOf(token chroma.TokenType) class {
	switch {
	case token.InCategory(chroma.Comment):
		return comment
	case token.InSubCategory(chroma.LiteralString):
		return literal
	case token.InSubCategory(chroma.LiteralNumber), token == chroma.KeywordConstant:
		return number
	case token.InCategory(chroma.Keyword), token == chroma.GenericHeading, token == chroma.GenericSubheading:
		return keyword
	case slices.Contains([]chroma.TokenType{chroma.NameFunction, chroma.NameClass, chroma.NameBuiltin, chroma.NameTag}, token):
		return name
	}
	return plain
}

// memo remembers a bounded number of results, as a live page is drawn again at every change.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

// get calls compute for a key that is new, and keeps the result if compute says so.
func (m *memo[K, V]) get(key K, compute func() (value V, keep bool)) V {
	const most = 1000
	m.mu.Lock()
	value, known := m.values[key]
	m.mu.Unlock()
	if known {
		return value
	}
	value, keep := compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil || len(m.values) == most {
		m.values = map[K]V{}
	}
	if keep {
		m.values[key] = value
	}
	return value
}

type lexed struct{ language, text string }

var (
	lexersByPath  memo[string, chroma.Lexer]
	classesByText memo[lexed, []class]
)

// lexerFor returns nil for a file of no known language. A lexer reads its rules when it is first used.
func lexerFor(path string) chroma.Lexer {
	return lexersByPath.get(path, func() (chroma.Lexer, bool) { return lexers.Match(path), true })
}

// classify returns the class of each byte of each line, or nil for every line.
func (p Painter) classify(lexer chroma.Lexer, lines []string) [][]class {
	const largest = 256 << 10
	byLine, text := make([][]class, len(lines)), strings.Join(lines, "\n")+"\n"
	if lexer == nil || len(lines) == 0 || len(text) > largest || !utf8.ValidString(text) {
		return byLine
	}
	classes := classesByText.get(lexed{lexer.Config().Name, text}, func() ([]class, bool) {
		classes := p.lex(lexer, text)
		return classes, time.Now().Before(p.deadline)
	})
	if len(classes) != len(text) {
		return byLine
	}
	for i, line := range lines {
		byLine[i], classes = classes[:len(line)], classes[len(line)+1:]
	}
	return byLine
}

// lex returns the class of each byte, as far as the lexer got.
func (p Painter) lex(lexer chroma.Lexer, text string) (classes []class) {
	// Chroma reports a fault in a lexer's rules by panicking, and the gate must still be shown.
	defer func() { _ = recover() }()
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil
	}
	for token := range tokens {
		if time.Now().After(p.deadline) || !strings.HasPrefix(text[len(classes):], token.Value) {
			break
		}
		classes = append(classes, slices.Repeat([]class{classOf(token.Type)}, len(token.Value))...)
	}
	return classes
}

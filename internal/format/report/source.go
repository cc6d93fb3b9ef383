package report

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// source is a file's text with an index of its lines.
type source struct {
	path   string
	text   []byte
	starts []int // the offset of each line
	last   cursor
}

// cursor is a place on a line, in characters and in bytes.
type cursor struct{ line, char, offset int }

// seek returns the offset of a character within its line. It goes on from the
// last one sought, so that many findings on one long line take linear time.
func (s *source) seek(line, char int) int {
	text, c := s.line(line), &s.last
	if c.line != line {
		*c = cursor{line: line}
	}
	for ; c.char > char; c.char-- {
		_, size := utf8.DecodeLastRune(text[:c.offset])
		c.offset -= size
	}
	for ; c.char < char && c.offset < len(text); c.char++ {
		_, size := utf8.DecodeRune(text[c.offset:])
		c.offset += size
	}
	return c.offset
}

// sources holds the file last asked for. Findings come grouped by file, so one
// is enough, and memory does not grow with the number of files.
type sources struct {
	read func(path string) []byte
	last *source
}

func (s *sources) get(path string) *source {
	if s.last != nil && s.last.path == path {
		return s.last
	}
	file := &source{path: path, starts: []int{0}}
	if s.read != nil {
		file.text = bytes.TrimPrefix(s.read(path), []byte("\ufeff"))
	}
	at := 0
	for line := range bytes.Lines(file.text) {
		if at += len(line); line[len(line)-1] == '\n' {
			file.starts = append(file.starts, at)
		}
	}
	s.last = file
	return file
}

// line returns line n, counted from 1, or nil if there is none.
func (s *source) line(n int) []byte {
	if n < 1 || n > len(s.starts) {
		return nil
	}
	end := len(s.text)
	if n < len(s.starts) {
		end = s.starts[n]
	}
	return bytes.TrimRight(s.text[s.starts[n-1]:end], "\r\n")
}

// find returns the offset of text, preferring the first that reaches the given
// line, or -1.
func (s *source) find(text string, line int) int {
	if text == "" {
		return -1
	}
	if line >= 1 && line <= len(s.starts) {
		from := max(0, s.starts[line-1]-len(text)+1)
		if i := bytes.Index(s.text[from:], []byte(text)); i >= 0 {
			return from + i
		}
	}
	return bytes.Index(s.text, []byte(text))
}

// position turns an offset into a line and a column of code points, both from 1.
func (s *source) position(offset int) (line, col int) {
	line, _ = slices.BinarySearch(s.starts, offset+1)
	return line, utf8.RuneCount(s.text[s.starts[line-1]:offset]) + 1
}

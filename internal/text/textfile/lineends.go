package textfile

import (
	"bytes"
	"slices"
)

// lineEnd is one of the three ways to end a line.
type lineEnd byte

const (
	lf lineEnd = iota
	crlf
	cr
)

func (e lineEnd) String() string { return [...]string{"\n", "\r\n", "\r"}[e] }

// lineEnds remembers how a file ended its lines.
type lineEnds struct {
	commonest lineEnd

	// Only for a file that mixes them: its decoded text and each line's end.
	text []byte
	each []lineEnd
}

// splitEnds turns every line end into LF, and returns what they were.
func splitEnds(raw []byte) ([]byte, lineEnds) {
	if bytes.IndexByte(raw, '\r') < 0 {
		return raw, lineEnds{}
	}
	text := make([]byte, 0, len(raw))
	var each []lineEnd
	var counts [3]int
	for {
		i := bytes.IndexAny(raw, "\r\n")
		if i < 0 {
			break
		}
		end := lf
		if bytes.HasPrefix(raw[i:], []byte("\r\n")) {
			end = crlf
		} else if raw[i] == '\r' {
			end = cr
		}
		text = append(append(text, raw[:i]...), '\n')
		raw = raw[i+len(end.String()):]
		each = append(each, end)
		counts[end]++
	}
	text = append(text, raw...)

	ends := lineEnds{commonest: lineEnd(slices.Index(counts[:], slices.Max(counts[:])))}
	if counts[ends.commonest] < len(each) {
		ends.text, ends.each = bytes.Clone(text), each
	}
	return text, ends
}

func (e lineEnds) restore(text []byte) []byte {
	if e.each == nil {
		if e.commonest == lf {
			return text
		}
		return bytes.ReplaceAll(text, []byte("\n"), []byte(e.commonest.String()))
	}
	lines := bytes.Split(text, []byte("\n"))
	lines, rest := lines[:len(lines)-1], lines[len(lines)-1]
	raw := make([]byte, 0, len(text)+len(lines))
	for i, end := range e.match(lines) {
		if end == lf && len(lines[i]) == 0 && bytes.HasSuffix(raw, []byte("\r")) {
			end = cr // LF would join the CR before it, and a line would vanish.
		}
		raw = append(append(raw, lines[i]...), end.String()...)
	}
	return append(raw, rest...)
}

// match finds each line's former end: by position in the unchanged head and
// tail, and by content in between.
func (e lineEnds) match(lines [][]byte) []lineEnd {
	old := bytes.Split(e.text, []byte("\n"))[:len(e.each)]
	ends := make([]lineEnd, len(lines))

	head, oldTail, tail := 0, len(old), len(lines)
	for head < min(oldTail, tail) && bytes.Equal(old[head], lines[head]) {
		ends[head] = e.each[head]
		head++
	}
	for head < min(oldTail, tail) && bytes.Equal(old[oldTail-1], lines[tail-1]) {
		oldTail, tail = oldTail-1, tail-1
		ends[tail] = e.each[oldTail]
	}

	byContent := make(map[string][]lineEnd)
	for i := head; i < oldTail; i++ {
		byContent[string(old[i])] = append(byContent[string(old[i])], e.each[i])
	}
	for i := head; i < tail; i++ {
		switch queue := byContent[string(lines[i])]; {
		case len(queue) > 0:
			ends[i], byContent[string(lines[i])] = queue[0], queue[1:]
		case oldTail == tail: // No line came or went, so this one was rewritten.
			ends[i] = e.each[i]
		default:
			ends[i] = e.commonest
		}
	}
	return ends
}

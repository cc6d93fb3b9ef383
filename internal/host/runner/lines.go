package runner

import (
	"bytes"
	"strings"
)

const (
	maxLine = 4 << 20  // of one event, as of any JSON document
	maxText = 64 << 10 // of a return
)

// A lineWriter hands on a stream line by line and holds one line at most. Of a
// line above maxLine it hands on the start only, and says so.
type lineWriter struct {
	emit func(line []byte, cut bool)
	line []byte
	cut  bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		piece, ended := bytes.CutSuffix(piece, []byte("\n"))
		if room := maxLine - len(w.line); len(piece) > room {
			piece, w.cut = piece[:room], true
		}
		w.line = append(w.line, piece...)
		if ended {
			w.endLine()
		}
	}
	return len(p), nil
}

// flush hands on a last line that has no line break.
func (w *lineWriter) flush() {
	if len(w.line) > 0 {
		w.endLine()
	}
}

func (w *lineWriter) endLine() {
	w.emit(bytes.TrimSuffix(w.line, []byte("\r")), w.cut)
	w.line, w.cut = w.line[:0], false
}

// A tail keeps the last maxText bytes of a text, where an agent's return is.
type tail struct{ text []byte }

func (t *tail) add(text string) {
	t.text = append(t.text, text[max(0, len(text)-maxText):]...)
	if len(t.text) > 2*maxText {
		t.text = append(t.text[:0], t.text[len(t.text)-maxText:]...)
	}
}

func (t *tail) reset() { t.text = t.text[:0] }

func (t *tail) String() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(t.text[max(0, len(t.text)-maxText):]), ""))
}

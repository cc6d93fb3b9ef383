package lint

import (
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/text/textfile"
)

// maxPasses bounds Fix. One repair can uncover another, as when a heading moves
// to its level and its section is read for the first time.
const maxPasses = 8

// Fix repairs each slip that has exactly one meaning, and each breach of style
// that punctuation or layout mends. It changes only the bytes at fault, and keeps
// the file's line ends. With nothing to repair it returns raw itself. What it has
// repaired comes back as applied rewrites.
func (c Checker) Fix(file string, raw []byte) (fixed []byte, applied []agc.Finding) {
	return c.FixAs(KindOf(file), file, raw)
}

// FixAs is Fix for a kind that the path does not tell.
func (c Checker) FixAs(kind artifact.Kind, file string, raw []byte) (fixed []byte, applied []agc.Finding) {
	fixed = raw
	for range maxPasses {
		s := c.single(kind, file, fixed)
		if s == nil || s.doc == nil {
			break
		}
		breaches := separateEdits(s.judge())
		text, format, err := textfile.Decode(fixed)
		if len(breaches) == 0 || err != nil {
			break
		}
		for _, finding := range c.findings(s, breaches) {
			// Strings always encode.
			input, _ := json.Marshal(finding.Remedy.Edits[0])
			finding.ID, finding.Remedy = "", agc.Remedy{Kind: agc.RemedyRewrite, Applied: true, Input: input}
			applied = append(applied, finding)
		}
		fixed = format.Encode(s.edited(text, breaches))
	}
	return fixed, complete(applied)
}

// separateEdits picks the breaches that one pass can repair, in the order of
// the file. An edit that touches an earlier one waits for the next pass.
func separateEdits(breaches []breach) []breach {
	breaches = slices.DeleteFunc(breaches, func(f breach) bool { return f.edit == nil })
	slices.SortStableFunc(breaches, func(a, b breach) int { return a.edit.Start - b.edit.Start })
	var separate []breach
	for _, f := range breaches {
		if len(separate) == 0 || f.edit.Start > separate[len(separate)-1].edit.End {
			separate = append(separate, f)
		}
	}
	return separate
}

func (s *subject) edited(text []byte, breaches []breach) []byte {
	out, done := make([]byte, 0, len(text)+8*len(breaches)), 0
	for _, f := range breaches {
		edit := narrow(s.doc.Markdown.Source, *f.edit)
		span := s.doc.Markdown.Input(edit.Span)
		out = append(append(out, text[done:span.Start]...), edit.Text...)
		done = span.End
	}
	return append(out, text[done:]...)
}

// narrow drops from an edit the characters at either end that it leaves as they are.
func narrow(source string, e artifact.Edit) artifact.Edit {
	for e.Start < e.End && e.Text != "" {
		was, size := utf8.DecodeRuneInString(source[e.Start:e.End])
		if now, _ := utf8.DecodeRuneInString(e.Text); now != was {
			break
		}
		e.Start, e.Text = e.Start+size, e.Text[size:]
	}
	for e.Start < e.End && e.Text != "" {
		was, size := utf8.DecodeLastRuneInString(source[e.Start:e.End])
		if now, _ := utf8.DecodeLastRuneInString(e.Text); now != was {
			break
		}
		e.End, e.Text = e.End-size, e.Text[:len(e.Text)-size]
	}
	return e
}

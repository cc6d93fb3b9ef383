package terse

import (
	"strings"
	"sync"
)

// phraseWindow holds the last few fields, so that a phrase is found however it
// is spaced: "in order to", "inorderto" and "pro bably" alike.
type phraseWindow struct {
	// open lists the runs of fields that could still grow into a phrase.
	open []phraseRun
}

type phraseRun struct {
	fields [3]field
	count  int
	key    [len("itisimportant")]byte
	size   int
}

func (w *phraseWindow) reset() { w.open = w.open[:0] }

type phrase struct {
	text string
	size int // of its key: the text without spaces
	rule Rule
}

// phrases maps every start of a phrase's key to that phrase. No key starts
// another, so a start of the key's full size is a match.
var phrases = sync.OnceValue(func() map[string]*phrase {
	starts := map[string]*phrase{}
	for rule, texts := range map[Rule][]string{
		Filler: {"as requested", "based on", "i think", "in order to", "it is important", "it looks like", "let me", "note that", "please"},
		Hedge:  {"actually", "basically", "just", "might", "probably", "really", "seems", "simply"},
	} {
		for _, text := range texts {
			key := strings.ReplaceAll(text, " ", "")
			p := &phrase{text, len(key), rule}
			for n := range len(key) {
				starts[key[:n+1]] = p
			}
		}
	}
	return starts
})

// checkPhrases applies C2 and C3 to the runs of fields that end with f, whose key is s.key.
func (s *proseScan) checkPhrases(f *field) {
	w := &s.phrases
	if phrases()[string(s.key)] != nil {
		w.open = append(w.open, phraseRun{})
	}
	kept := 0
	for i := range w.open {
		if s.extend(&w.open[i], f) {
			w.open[kept] = w.open[i]
			kept++
		}
	}
	w.open = w.open[:kept]
}

// extend adds f to a run, and reports whether the run can grow further.
func (s *proseScan) extend(run *phraseRun, f *field) bool {
	if run.size+len(s.key) > len(run.key) {
		return false
	}
	run.size += copy(run.key[run.size:], s.key)
	p := phrases()[string(run.key[:run.size])]
	if p == nil {
		return false
	}
	run.fields[run.count] = *f
	run.count++
	if run.size < p.size {
		return run.count < len(run.fields)
	}
	for i := range run.count {
		if s.exempt(&run.fields[i]) {
			return false
		}
	}
	s.report(run.fields[0].Start, p.rule, p.text)
	return false
}

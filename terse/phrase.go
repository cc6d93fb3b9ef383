package terse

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
	key, text string
	rule      Rule
}

var phrases = [...]phrase{
	{"asrequested", "as requested", Filler},
	{"basedon", "based on", Filler},
	{"inorderto", "in order to", Filler},
	{"ithink", "i think", Filler},
	{"itisimportant", "it is important", Filler},
	{"itlookslike", "it looks like", Filler},
	{"letme", "let me", Filler},
	{"notethat", "note that", Filler},
	{"please", "please", Filler},
	{"actually", "actually", Hedge},
	{"basically", "basically", Hedge},
	{"just", "just", Hedge},
	{"might", "might", Hedge},
	{"probably", "probably", Hedge},
	{"really", "really", Hedge},
	{"seems", "seems", Hedge},
	{"simply", "simply", Hedge},
}

// phraseStarting returns a phrase whose key starts with key. No phrase starts
// another, so one of the same length is a match.
func phraseStarting(key []byte) *phrase {
	for i := range phrases {
		if p := &phrases[i]; p.key[0] == key[0] && len(p.key) >= len(key) && p.key[:len(key)] == string(key) {
			return p
		}
	}
	return nil
}

// checkPhrases applies C2 and C3 to the runs of fields that end with f, whose key is s.key.
func (s *proseScan) checkPhrases(f *field) {
	w := &s.phrases
	if phraseStarting(s.key) != nil {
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
	p := phraseStarting(run.key[:run.size])
	if p == nil {
		return false
	}
	run.fields[run.count] = *f
	run.count++
	if run.size < len(p.key) {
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

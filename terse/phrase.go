package terse

import "slices"

// phraseRun is a run of fields that spells the start of a phrase. Spacing does
// not count, so "in order to", "inorderto" and "pro bably" are all found.
type phraseRun struct {
	node   node
	fields [3]place
	count  int
}

// checkPhrases applies C2 and C3 to the runs of fields that end with f.
func (s *proseScan) checkPhrases(f *field) {
	kept := 0
	for i := range s.runs {
		if run := &s.runs[i]; s.extend(run, f, s.lexicon.follow(run.node, f.key)) {
			s.runs[kept] = *run
			kept++
		}
	}
	s.runs = s.runs[:kept]
	if run := (phraseRun{}); s.lexicon[f.node].inPhrase && s.extend(&run, f, f.node) {
		s.runs = append(s.runs, run)
	}
}

// extend adds f, which leads to n, to a run. It reports whether the run can grow further.
func (s *proseScan) extend(run *phraseRun, f *field, n node) bool {
	e := &s.lexicon[n]
	if !e.inPhrase {
		return false
	}
	run.node, run.fields[run.count] = n, f.place
	run.count++
	if e.phrase == "" {
		return run.count < len(run.fields)
	}
	if !slices.ContainsFunc(run.fields[:run.count], s.exempt) {
		s.report(run.fields[0].Start, e.rule, e.phrase)
	}
	return false
}

func (s *proseScan) interruptPhrases() { s.runs = s.runs[:0] }

package terse

import (
	"strings"
	"sync"
)

// phraseRun is a run of fields that spells the start of a phrase. Spacing does
// not count, so "in order to", "inorderto" and "pro bably" are all found.
type phraseRun struct {
	node   *phraseNode
	fields [3]field
	count  int
}

// phraseNode is a node of the trie of the phrases' letters. No phrase starts another.
type phraseNode struct {
	next [26]*phraseNode
	text string // the phrase that ends here, if any
	rule Rule
}

var phrases = sync.OnceValue(func() *phraseNode {
	root := &phraseNode{}
	for rule, texts := range map[Rule][]string{
		Filler: {"as requested", "based on", "i think", "in order to", "it is important", "it looks like", "let me", "note that", "please"},
		Hedge:  {"actually", "basically", "just", "might", "probably", "really", "seems", "simply"},
	} {
		for _, text := range texts {
			node := root
			for _, c := range []byte(strings.ReplaceAll(text, " ", "")) {
				if node.next[c-'a'] == nil {
					node.next[c-'a'] = &phraseNode{}
				}
				node = node.next[c-'a']
			}
			node.text, node.rule = text, rule
		}
	}
	return root
})

// follow returns the node that a key leads to, or nil.
func (n *phraseNode) follow(key []byte) *phraseNode {
	for _, c := range key {
		if c-'a' >= 26 {
			return nil
		}
		if n = n.next[c-'a']; n == nil {
			return nil
		}
	}
	return n
}

// checkPhrases applies C2 and C3 to the runs of fields that end with f, whose key is s.key.
func (s *proseScan) checkPhrases(f *field) {
	if s.phrases.follow(s.key) != nil {
		s.runs = append(s.runs, phraseRun{node: s.phrases})
	}
	kept := 0
	for i := range s.runs {
		if s.extend(&s.runs[i], f) {
			s.runs[kept] = s.runs[i]
			kept++
		}
	}
	s.runs = s.runs[:kept]
}

// extend adds f to a run, and reports whether the run can grow further.
func (s *proseScan) extend(run *phraseRun, f *field) bool {
	if run.node = run.node.follow(s.key); run.node == nil {
		return false
	}
	run.fields[run.count] = *f
	run.count++
	if run.node.text == "" {
		return run.count < len(run.fields)
	}
	for i := range run.count {
		if s.exempt(&run.fields[i]) {
			return false
		}
	}
	s.report(run.fields[0].Start, run.node.rule, run.node.text)
	return false
}

func (s *proseScan) interruptPhrases() { s.runs = s.runs[:0] }

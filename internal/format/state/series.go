package state

import (
	"bytes"
	"reflect"
	"slices"
	"sync/atomic"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/text/yamldoc"
)

// Series reads and writes one version of a state after another. Each repeats
// the ledger so far, so to parse all of it every time would make a run's cost
// quadratic in its jobs. A series remembers the closed entries at the ledger's
// head, and leaves them out while they stay the same, byte for byte.
//
// It changes no answer. The zero value is ready, and safe for concurrent use.
type Series struct{ past atomic.Pointer[pastJobs] }

// pastJobs is the head of a ledger, as text and as entries.
type pastJobs struct {
	text    []byte
	entries []Entry
}

// How Stile lays out a ledger. Any other layout is parsed whole.
const ledgerKey, entryMark = "\n  ledger:\n", "    - "

// Parse returns what [Parse] would.
func (s *Series) Parse(raw []byte) (*State, error) {
	if st, _ := s.parse(raw); st != nil {
		return st, nil
	}
	return Parse(raw)
}

// Splice returns what [Splice] would.
func (s *Series) Splice(raw []byte, after *State) ([]byte, error) {
	_, past := s.parse(raw)
	n := len(past.entries)
	if n == 0 || len(after.Budget.Ledger) <= n || !reflect.DeepEqual(past.entries, after.Budget.Ledger[:n]) {
		return Splice(raw, after)
	}
	recent := *after
	recent.Budget.Ledger = after.Budget.Ledger[n:]
	head, ledger, _ := cutAtLedger(raw)
	short, err := Splice(slices.Concat(head, ledger[len(past.text):]), &recent)
	head, ledger, ok := cutAtLedger(short)
	if err != nil || !ok {
		return Splice(raw, after)
	}
	raw = slices.Concat(head, past.text, ledger)
	return raw, checkSize(raw)
}

// cutAtLedger cuts a file before the first entry of what can only be its ledger.
func cutAtLedger(raw []byte) (head, ledger []byte, ok bool) {
	_, ledger, _ = bytes.Cut(raw, []byte(ledgerKey))
	return raw[:len(raw)-len(ledger)], ledger, bytes.HasPrefix(ledger, []byte(entryMark)) && !bytes.Contains(ledger, []byte(ledgerKey))
}

// parse returns the state and the past jobs that its ledger starts with, or no
// state if the file must be parsed whole.
func (s *Series) parse(raw []byte) (*State, pastJobs) {
	head, ledger, ok := cutAtLedger(raw)
	if !ok || checkSize(raw) != nil {
		return nil, pastJobs{}
	}
	var past pastJobs
	if known := s.past.Load(); known != nil && bytes.HasPrefix(ledger, known.text) && bytes.HasPrefix(ledger[len(known.text):], []byte(entryMark)) {
		past, ledger = *known, ledger[len(known.text):]
	}
	short := slices.Concat(head, ledger)
	root, err := parseText(short)
	if err != nil || bytes.ContainsAny(short, "\r\u0085\u2028\u2029") {
		return nil, pastJobs{}
	}
	st, err := read(root)
	// The parser must agree that the text was taken from the ledger, and not from a note.
	list, first := yamldoc.Get(yamldoc.Get(root, "budget"), "ledger"), bytes.Count(head, []byte("\n"))+1
	if err != nil || list == nil || len(list.Content) == 0 || list.Content[0].Line != first || len(list.Content) != len(st.Budget.Ledger) {
		return nil, pastJobs{}
	}
	recent, lines, n := st.Budget.Ledger, bytes.SplitAfter(ledger, []byte("\n")), 0
	for n+1 < len(recent) && !recent[n].Open() && standsAlone(list.Content[n]) && bytes.HasPrefix(lines[list.Content[n+1].Line-first], []byte(entryMark)) {
		n++
	}
	st.Budget.Ledger = slices.Concat(past.entries, recent)
	past = pastJobs{slices.Concat(past.text, slices.Concat(lines[:list.Content[n].Line-first]...)), slices.Concat(past.entries, recent[:n])}
	s.past.Store(&past)
	return st, past
}

// standsAlone rules out anchors, aliases and tags, whose meaning reaches across a file.
func standsAlone(n *yaml.Node) bool {
	return n.Anchor == "" && n.Kind != yaml.AliasNode && n.Style&yaml.TaggedStyle == 0 &&
		!slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !standsAlone(child) })
}

package agc

import (
	"strconv"

	"github.com/stile/stile/internal/text/jsondoc"
)

// History is what the rounds of a chain have said so far. The zero value is an
// empty chain.
type History struct {
	closed map[string]bool // has a key for each id ever raised
}

// Add takes in the next round.
func (h *History) Add(r Response) {
	if h.closed == nil {
		h.closed = map[string]bool{}
	}
	for _, id := range r.Carried {
		if h.raised(id) {
			h.closed[id] = true
		}
	}
	for _, f := range r.Findings {
		h.closed[f.ID] = false
	}
}

// raised reports whether any round had the finding.
func (h *History) raised(id string) bool {
	_, raised := h.closed[id]
	return raised
}

// Status returns the status that a finding would have in the next round.
func (h *History) Status(id string) Status {
	switch {
	case h.closed[id]:
		return StatusRegressed
	case h.raised(id):
		return StatusStillOpen
	}
	return StatusNew
}

// ValidateChain applies every rule, G1 to G25, to the rounds on one scope,
// given in order.
func ValidateChain(rounds []Document) Diagnostics {
	var history History
	responses := map[string]bool{}
	docs := make([]*jsondoc.Doc, len(rounds))
	for i, source := range rounds {
		r, doc := open(source)
		docs[i] = doc
		if r.Attempt.N != 0 && r.Attempt.N != i+1 {
			doc.Errorf("G19", "/attempt/n", "this is round %d of the chain, but it says %d", i+1, r.Attempt.N)
		}
		if r.ID != "" && responses[r.ID] {
			doc.Errorf("G20", "/id", "an earlier round has the id %q too", r.ID)
		}
		responses[r.ID] = true
		checkStatuses(doc, r, &history)
		history.Add(r)
	}
	return diagnostics(docs...)
}

func checkStatuses(doc *jsondoc.Doc, r Response, history *History) {
	present := map[string]bool{}
	for i, f := range r.Findings {
		present[f.ID] = true
		switch path := findingPath(i) + "/status"; {
		case f.Status == StatusStillOpen && !history.raised(f.ID):
			doc.Errorf("G21", path, "finding %q is still-open, but no earlier round raised it", f.ID)
		case f.Status == StatusRegressed && history.Status(f.ID) != StatusRegressed:
			doc.Errorf("G22", path, "finding %q has regressed, but it was not closed", f.ID)
		case f.Status == StatusNew && history.raised(f.ID):
			doc.Errorf("G23", path, "finding %q is new, but an earlier round raised it", f.ID)
		}
	}
	for i, id := range r.Carried {
		path := "/carried/" + strconv.Itoa(i)
		if !history.raised(id) {
			doc.Errorf("G24", path, "finding %q is carried, but no earlier round raised it", id)
		}
		if present[id] {
			doc.Errorf("G25", path, "finding %q is carried as closed and raised in the same round", id)
		}
	}
}

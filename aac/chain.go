package aac

import (
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/text/jsondoc"
)

// Split parts a folder's documents into contracts and rounds, keeping their order.
func Split(docs []agc.Document) (contracts, rounds []agc.Document) {
	for _, doc := range docs {
		if Is(doc.Data) {
			contracts = append(contracts, doc)
		} else {
			rounds = append(rounds, doc)
		}
	}
	return contracts, rounds
}

// ValidateChain applies every rule, A1 to A26, to a contract's revisions, in any
// order, and to the rounds judged against them, in order. AGC's own rules are
// left to [agc.ValidateChain].
func ValidateChain(contracts, rounds []agc.Document, read ReadFunc) agc.Diagnostics {
	if len(contracts) == 0 {
		missing := agc.Diagnostic{Path: "$", Rule: "A21", Message: "the chain has no contract"}
		if len(rounds) > 0 {
			missing.File = rounds[0].Name
		}
		return agc.Diagnostics{missing}
	}
	revisions, docs := openRevisions(contracts, read)
	if slices.ContainsFunc(docs, func(doc *jsondoc.Doc) bool { return !doc.Valid() }) {
		return diagnostics(docs...)
	}
	byFingerprint := map[string][]int{}
	for i, v := range revisions {
		byFingerprint[v.Fingerprint] = append(byFingerprint[v.Fingerprint], i)
		checkSuccession(docs[i], revisions, i)
	}
	current := 0
	for _, source := range rounds {
		r, doc := openResponse(source)
		docs = append(docs, doc)
		if !doc.Valid() {
			continue
		}
		matches := byFingerprint[r.Gate.Version]
		if len(matches) == 0 {
			doc.Errorf("A25", "/gate/version", "gate.version is %q, which is the fingerprint of no revision", r.Gate.Version)
			continue
		}
		// Criteria may return to an earlier form, so a fingerprint can name
		// several revisions: it means the first that is not behind us.
		next, _ := slices.BinarySearch(matches, current)
		judged := matches[min(next, len(matches)-1)]
		if judged < current {
			doc.Errorf("A26", "/gate/version", "the round judges revision %d after a round on revision %d", revisions[judged].Revision, revisions[current].Revision)
		}
		current = max(current, judged)
		revisions[judged].check(doc, r)
	}
	return diagnostics(docs...)
}

// openRevisions returns the contracts and their documents, sorted by revision.
func openRevisions(contracts []agc.Document, read ReadFunc) ([]*revision, []*jsondoc.Doc) {
	revisions := make([]*revision, len(contracts))
	sources := map[*revision]*jsondoc.Doc{}
	for i, source := range contracts {
		c, doc := open(source)
		revisions[i] = newRevision(c, read)
		sources[revisions[i]] = doc
	}
	slices.SortStableFunc(revisions, func(a, b *revision) int { return a.Revision - b.Revision })
	docs := make([]*jsondoc.Doc, len(revisions))
	for i, v := range revisions {
		docs[i] = sources[v]
	}
	return revisions, docs
}

func checkSuccession(doc *jsondoc.Doc, revisions []*revision, i int) {
	v := revisions[i]
	if v.Revision != i+1 {
		doc.Errorf("A22", "/contract/revision", "this is revision %d of the chain, but it says %d", i+1, v.Revision)
	}
	if i == 0 {
		return
	}
	previous := revisions[i-1]
	if v.ID != previous.ID {
		doc.Errorf("A23", "/contract/id", "the id %q differs from the previous revision's, %q", v.ID, previous.ID)
	}
	if v.Fingerprint == previous.Fingerprint {
		doc.Errorf("A24", "/contract/fingerprint", "the criteria are those of the previous revision")
	}
}

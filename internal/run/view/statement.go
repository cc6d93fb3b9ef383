package view

import (
	"slices"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/markdown"
)

// statement returns a criterion in the words that people are shown. A contract has
// a patch run's brief run into one line as its intent, lists and code too. People
// get the gist of that, and a packet shows them the brief as it was written.
func statement(s *snapshot.Snapshot, c aac.Criterion) string {
	if abridged(s, c) {
		return gist(s) + " (the brief has it in full)"
	}
	return c.Statement
}

// abridged reports whether a criterion is the brief's own text, and more than its gist.
func abridged(s *snapshot.Snapshot, c aac.Criterion) bool {
	restated := func(e acceptance.Entry) bool { return e.ID == c.ID && e.Statement != "" }
	return c.ID == acceptance.Intent && s.Docs.Brief != nil && c.Statement != gist(s) &&
		(s.Sources.File == nil || !slices.ContainsFunc(s.Sources.File.Entries, restated))
}

// gist is the brief's Problem if that is one paragraph, and else its title.
func gist(s *snapshot.Snapshot) string {
	problem := markdown.Parse(s.Docs.Brief.Body("Problem"))
	if len(problem.Blocks) == 1 && problem.Blocks[0].Kind == markdown.Paragraph {
		return problem.Joined(problem.Blocks[0].Lines)
	}
	return s.Title()
}

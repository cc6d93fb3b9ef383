package engine

import (
	"fmt"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/secret"
	"github.com/stile/stile/internal/run/snapshot"
)

// leaked returns a line that says which secret the job's work holds, or "". It
// adds a finding for each to the job's note, which the next attempt is given.
func (l *recording) leaked() (line string) {
	for _, leak := range slices.Backward(l.result.Leaks) {
		if !slices.ContainsFunc(l.taken, func(e git.Entry) bool { return e.Path == leak.Path }) {
			continue
		}
		line = fmt.Sprintf("%s holds a secret (%s)", leak.Path, leak.Name)
		l.note.Findings = append(l.note.Findings, agc.Finding{
			ID: fmt.Sprintf("S%d", len(l.note.Findings)+1), Class: "secret-in-diff", Location: leak.Path, Severity: agc.Blocking, Status: agc.StatusNew,
			What:   fmt.Sprintf("The file held a secret, which now reads %s%s. Read the value at run time, or use one that is no secret.", secret.Marker, leak.Name),
			Why:    "A secret must not be committed.",
			Remedy: agc.Remedy{Kind: agc.RemedyDelegate, Role: string(l.entry.Role)},
			Check:  agc.Check{Kind: agc.CheckCondition, Condition: "the file holds neither the secret nor its marker"},
		})
	}
	return line
}

// namedFiles returns the entries of a task's surface. One that names a file is taken even if git ignores it.
func namedFiles(unit *snapshot.Unit) []string {
	if unit == nil || unit.Item == nil {
		return nil
	}
	return surface.Surface(unit.Item.Surface).Names()
}

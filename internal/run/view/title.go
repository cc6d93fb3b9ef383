package view

import (
	"cmp"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/snapshot"
)

// title returns what a run is about, or else its slug. It reads the brief if
// the snapshot has not.
func (v *Viewer) title(s *snapshot.Snapshot) string {
	if s.Docs != nil {
		return s.Title()
	}
	raw, _ := v.loader.Read(s, snapshot.BriefFile) // a brief that cannot be read has no title
	return cmp.Or(artifact.ParseBrief(raw[snapshot.BriefFile]).Title, s.Run.Slug)
}

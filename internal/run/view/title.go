package view

import (
	"cmp"
	"context"

	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/run/snapshot"
)

// Titles returns what each of a few runs is about, in its brief's words. It
// reads only their briefs, and leaves out a run that has none.
func (v *Viewer) Titles(ctx context.Context, slugs []string) (map[string]string, error) {
	var found, names []string
	for _, slug := range slugs {
		if run, ok, err := v.store.Locate(ctx, slug); err != nil {
			return nil, err
		} else if ok {
			found, names = append(found, slug), append(names, run.Commit+":"+run.Path(snapshot.BriefFile))
		}
	}
	briefs, err := v.store.Repo.Objects(names)
	if err != nil {
		return nil, err
	}
	titles := map[string]string{}
	for i, brief := range briefs {
		if brief.ID != "" {
			titles[found[i]] = artifact.ParseBrief(brief.Data).Title
		}
	}
	return titles, nil
}

// title returns what a run is about, or else its slug. It reads the brief if
// the snapshot has not.
func (v *Viewer) title(s *snapshot.Snapshot) string {
	if s.Docs != nil {
		return s.Title()
	}
	raw, _ := v.loader.Read(s, snapshot.BriefFile) // a brief that cannot be read has no title
	return cmp.Or(artifact.ParseBrief(raw[snapshot.BriefFile]).Title, s.Run.Slug)
}

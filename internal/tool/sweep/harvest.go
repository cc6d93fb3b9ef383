package sweep

import (
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// Bounds on what the record keeps of a job.
const (
	maxEvidence = 128 << 10
	maxLeftOut  = 50
)

// harvest is a job's files, sorted by what becomes of them.
type harvest struct {
	taken     []git.Entry
	documents []string // those of taken that lie outside the sweep's folder
	leftOut   []string
	repairs   []string // what was mended in the artifact
}

// reap sorts a finished job's files. What a person has changed on the branch
// since the job began stays as they left it.
func (t *turn) reap(result job.Result) (harvest, error) {
	h := harvest{leftOut: slices.Clone(result.Nested)}
	changes, err := t.store.Repo.Diff(result.Base, result.Tree)
	if err != nil {
		return h, err
	}
	kept, err := t.store.Repo.Diff(result.Base, t.Place.Commit)
	if err != nil {
		return h, err
	}
	// Writing a document where a folder of code was, or below a file of code,
	// would delete that code.
	for _, change := range changes {
		if change.ID == "" && !t.inScope(change) {
			kept = append(kept, change)
		}
	}
	for _, change := range changes {
		if !t.inScope(change) || slices.ContainsFunc(kept, func(k git.Entry) bool { return record.Touches(k.Path, change.Path) }) {
			h.leftOut = append(h.leftOut, change.Path)
		} else if err := t.keep(change, &h); err != nil {
			return h, err
		}
	}
	return h, nil
}

func (t *turn) inScope(change git.Entry) bool {
	deleted := change.ID == ""
	switch {
	case !deleted && !change.Mode.Regular():
		return false
	case change.Path == t.Artifact() || strings.HasPrefix(change.Path, t.Place.Path(snapshot.EvidenceDir)):
		return !deleted
	}
	return t.Role == state.Historian && !t.store.Layout.Guards(change.Path) && isDocumentation(change.Path)
}

// keep adds a change to the harvest. Evidence is capped first, and the
// artifact's slips are repaired.
func (t *turn) keep(change git.Entry, h *harvest) error {
	if !t.store.Layout.InRuns(change.Path) {
		h.taken, h.documents = append(h.taken, change), append(h.documents, change.Path)
		return nil
	}
	objects, err := t.store.Repo.Objects([]string{change.ID})
	if err != nil {
		return err
	}
	content := objects[0].Data
	switch {
	case content == nil:
		h.leftOut = append(h.leftOut, change.Path)
		return nil
	case change.Path == t.Artifact():
		content, h.repairs = t.mend(content)
	default:
		content = []byte(evidence.Cap(string(content), maxEvidence))
	}
	change.ID, err = t.store.Repo.WriteBlob(content)
	h.taken = append(h.taken, change)
	return err
}

// mend returns the artifact with its slips repaired, and names the repairs.
func (t *turn) mend(raw []byte) (mended []byte, repairs []string) {
	mended, applied := t.checker.Fix(t.Artifact(), raw)
	if len(applied) > 0 {
		repairs = append(repairs, classes(applied))
	}
	if t.Role == state.Integrator {
		var reset bool
		if mended, reset = undecide(mended); reset {
			repairs = append(repairs, "gate GI, which only a person records")
		}
	}
	return mended, repairs
}

// undecide blanks the record of gate GI in an integration profile, so that no
// agent's word can be merged as a person's.
func undecide(profile []byte) (blanked []byte, changed bool) {
	const blank = "- approved: false\n- by:\n- at:\n- notes:"
	doc := artifact.ParseDocument(profile)
	if doc.Err != nil {
		return profile, false
	}
	text := doc.Markdown.Source
	for _, section := range slices.Backward(doc.Sections) {
		if section.Key == artifact.Key("Gate GI record") && section.Body != blank {
			before, after := strings.TrimRight(text[:section.Start], " \t\n"), strings.TrimLeft(text[section.End:], "\n")
			text, changed = before+"\n\n"+blank+"\n\n"+after, true
		}
	}
	if !changed {
		return profile, false
	}
	return []byte(strings.TrimRight(text, "\n") + "\n"), true
}

// classes lists the distinct classes of findings.
func classes(findings []agc.Finding) string {
	var list []string
	for _, f := range findings {
		if !slices.Contains(list, f.Class) {
			list = append(list, f.Class)
		}
	}
	return strings.Join(list, ", ")
}

package artifact

import (
	"maps"
	"slices"
)

// Run holds the artifacts of a run's folder, each parsed once. A missing one is nil.
type Run struct {
	Dir          string
	Brief        *Brief
	Spec         *Spec
	Plan         *Plan
	Items        []*WorkItem // by path
	Reviews      []*Review   // by path
	Verification *Verification
	Release      *Release
	Others       []*Document // those with no grammar beyond their template
}

// ParseRun parses the artifacts among files, whose keys are relative to the run's
// folder. It leaves state.yaml to package state.
func ParseRun(dir string, files map[string][]byte) *Run {
	run := &Run{Dir: dir}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		run.Add(KindOf(path), path, files[path])
	}
	return run
}

// Add parses one file as the given kind.
func (r *Run) Add(kind Kind, path string, raw []byte) {
	var doc *Document
	switch kind {
	case KindBrief:
		r.Brief = ParseBrief(raw)
		doc = r.Brief.Document
	case KindSpec:
		r.Spec = ParseSpec(raw)
		doc = r.Spec.Document
	case KindPlan:
		r.Plan = ParsePlan(raw)
		doc = r.Plan.Document
	case KindReview:
		review := ParseReview(raw)
		r.Reviews, doc = append(r.Reviews, review), review.Document
	case KindVerification:
		r.Verification = ParseVerification(raw)
		doc = r.Verification.Document
	case KindRelease:
		r.Release = ParseRelease(raw)
		doc = r.Release.Document
	case KindWorkItem:
		item := ParseWorkItem(raw)
		item.Path = path
		r.Items = append(r.Items, item)
		return
	case KindState, "":
		return
	default:
		doc = ParseDocument(raw)
		r.Others = append(r.Others, doc)
	}
	doc.Path, doc.Kind = path, kind
}

// Item returns the work item with an id, or nil.
func (r *Run) Item(id string) *WorkItem {
	if i := slices.IndexFunc(r.Items, func(w *WorkItem) bool { return w.ID == id }); i >= 0 {
		return r.Items[i]
	}
	return nil
}

// Review returns the last report whose title names the task, or nil.
func (r *Run) Review(task string) *Review {
	for _, review := range slices.Backward(r.Reviews) {
		if review.Task == task {
			return review
		}
	}
	return nil
}

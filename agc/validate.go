package agc

import (
	"strconv"

	"github.com/stile/stile/internal/text/jsondoc"
)

// Parse reads a response, and fails unless it is valid.
func Parse(data []byte) (Response, error) {
	r, doc := open(Document{Data: data})
	if err := diagnostics(doc).Err(); err != nil {
		return Response{}, err
	}
	return r, nil
}

// Validate applies rules G1 to G18 to one response. A document that is not
// JSON, is over 4 MiB or nests deeper than 100 breaks G1.
func Validate(response Document) Diagnostics {
	_, doc := open(response)
	return diagnostics(doc)
}

// Validate returns an error unless the response, once encoded, is valid.
func (r Response) Validate() error {
	data, err := jsondoc.Marshal(r)
	if err != nil {
		return err
	}
	return Validate(Document{Data: data}).Err()
}

func diagnostics(docs ...*jsondoc.Doc) Diagnostics { return jsondoc.Problems[Diagnostic](docs...) }

// open returns as much of a response as fits its shape, and its faults.
func open(source Document) (Response, *jsondoc.Doc) {
	var r Response
	doc := jsondoc.Open(source.Name, source.Data, "G1")
	doc.Decode(&r)
	checkShape(doc, r)
	if doc.Valid() {
		checkVerdict(doc, r)
		checkFindings(doc, r)
		checkAttempt(doc, r)
	}
	return r, doc
}

func findingPath(i int) string { return "/findings/" + strconv.Itoa(i) }

func checkShape(doc *jsondoc.Doc, r Response) {
	if r.Verdict != "" && r.Verdict != Allow && len(r.Findings) == 0 {
		path := ""
		if r.Findings != nil {
			path = "/findings"
		}
		doc.Errorf("G2", path, "the verdict is %s, but there is no finding", r.Verdict)
	}
	if r.AGC != Version02 && (doc.Root.Member("id") != nil || doc.Root.Member("related") != nil) {
		doc.Errorf("G3", "/agc", `id and related need "agc": %q`, Version02)
	}
	for i, f := range r.Findings {
		if r.AGC != Version02 && f.Criterion != "" {
			doc.Errorf("G3", findingPath(i)+"/criterion", `criterion needs "agc": %q`, Version02)
		}
		if key := f.Remedy.lacks(); key != "" {
			doc.Errorf("G5", findingPath(i)+"/remedy", "a %s remedy needs %q", f.Remedy.Kind, key)
		}
		if key := f.Check.Lacks(); key != "" {
			doc.Errorf("G6", findingPath(i)+"/check", "a %s check needs %q", f.Check.Kind, key)
		}
	}
}

// lacks returns a key that the remedy's kind needs and it does not have, or "".
func (r Remedy) lacks() string {
	switch {
	case r.Kind == RemedyRewrite && r.Input == nil:
		return "input"
	case r.Kind == RemedyGenerate && r.Tool == "":
		return "tool"
	case r.Kind == RemedyPatch && r.Edits == nil:
		return "edits"
	case r.Kind == RemedyCommand && r.Run == "":
		return "run"
	case r.Kind == RemedyDelegate && r.Role == "":
		return "role"
	case r.Kind == RemedyDecide && r.Ask == "":
		return "ask"
	case r.Kind == RemedyDecide && r.Options == nil:
		return "options"
	}
	return ""
}

// Lacks returns the key that the check's kind needs if it is missing, or "".
func (c Check) Lacks() string {
	switch {
	case c.Kind == CheckCommand && c.Run == "":
		return "run"
	case c.Kind == CheckCondition && c.Condition == "":
		return "condition"
	}
	return ""
}

func checkVerdict(doc *jsondoc.Doc, r Response) {
	var blocking, selfFix []int
	decides := false
	for i, f := range r.Findings {
		decides = decides || f.Remedy.Kind == RemedyDecide
		if f.Blocks() {
			blocking = append(blocking, i)
			if f.Remedy.SelfFix() {
				selfFix = append(selfFix, i)
			}
		}
	}
	switch {
	case r.Verdict == Allow && len(blocking) > 0:
		doc.Errorf("G7", "/verdict", "the verdict is allow, but finding %q blocks", r.Findings[blocking[0]].ID)
	case r.Verdict == Block && len(blocking) == 0:
		doc.Errorf("G8", "/verdict", "the verdict is block, but no finding blocks")
	case r.Verdict == Block && len(selfFix) == len(blocking):
		doc.Errorf("G9", "/verdict", "the verdict is block, but the gate can fix every blocking finding itself")
	case r.Verdict == Block:
		for _, i := range selfFix {
			doc.Errorf("G10", findingPath(i)+"/remedy", "the verdict is block, so the agent is left with a %s remedy that only the gate can apply", r.Findings[i].Remedy.Kind)
		}
	case r.Verdict == Repaired && len(blocking) == 0:
		doc.Errorf("G11", "/verdict", "the verdict is repaired, but no finding blocks")
	case r.Verdict == Repaired:
		for _, i := range blocking {
			if !r.Findings[i].repaired() {
				doc.Errorf("G12", findingPath(i)+"/remedy", "the verdict is repaired, but this is no applied rewrite or generate remedy")
			}
		}
	case r.Verdict == Escalate && !decides:
		doc.Errorf("G13", "/verdict", "the verdict is escalate, but no finding has a decide remedy")
	}
}

func checkFindings(doc *jsondoc.Doc, r Response) {
	covered, seen := setOf(r.Coverage.Classes), map[string]bool{}
	for i, f := range r.Findings {
		if seen[f.ID] {
			doc.Errorf("G14", findingPath(i)+"/id", "an earlier finding has the id %q too", f.ID)
		}
		seen[f.ID] = true
		if r.Gate.Kind == Deterministic && f.Check.Kind == CheckCondition {
			doc.Errorf("G15", findingPath(i)+"/check", "a deterministic gate gives a condition check")
		}
		if r.Coverage.Complete && !covered[f.Class] {
			doc.Errorf("G16", findingPath(i)+"/class", "coverage is complete, but does not list the class %q", f.Class)
		}
	}
}

func checkAttempt(doc *jsondoc.Doc, r Response) {
	switch n, budget := r.Attempt.N, r.Attempt.Budget; {
	case n > budget:
		doc.Errorf("G17", "/attempt", "round %d is over the budget of %d", n, budget)
	case n == budget && r.Verdict == Block:
		doc.Errorf("G18", "/verdict", "round %d spends the budget, so it must escalate instead of blocking", n)
	}
}

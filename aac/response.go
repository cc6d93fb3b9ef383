package aac

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/text/jsondoc"
)

// ValidateResponse applies rules A1 to A20 to a contract and to one judge's
// response against it. AGC's own rules are left to [agc.Validate].
func ValidateResponse(contract, response agc.Document, read ReadFunc) agc.Diagnostics {
	c, contractDoc := open(contract)
	if !contractDoc.Valid() {
		return diagnostics(contractDoc)
	}
	r, doc := openResponse(response)
	if doc.Valid() {
		newRevision(c, read).check(doc, r)
	}
	return diagnostics(contractDoc, doc)
}

// openResponse reads the little of a response that AAC depends on (rule A11).
func openResponse(source agc.Document) (agc.Response, *jsondoc.Doc) {
	var r agc.Response
	doc := jsondoc.Open(source.Name, source.Data, "A11")
	if doc.Root == nil {
		return r, doc
	}
	if doc.Root.Kind != jsondoc.Object {
		doc.Errorf("A11", "", "the response is %s, not an object", doc.Root.Kind)
		return r, doc
	}
	need := func(n *jsondoc.Node, path string, kind jsondoc.Kind, keys ...string) {
		for _, key := range keys {
			n, path = n.Member(key), path+"/"+key
		}
		if n == nil || n.Kind != kind {
			doc.Errorf("A11", path, "%s must be %s", path, kind)
		}
	}
	doc.Fill(&r)
	if r.AGC == "" {
		doc.Errorf("A11", "/agc", "/agc must be %q or %q", agc.Version01, agc.Version02)
	}
	need(doc.Root, "", jsondoc.Object, "gate")
	need(doc.Root, "", jsondoc.String, "verdict")
	need(doc.Root, "", jsondoc.Array, "coverage", "classes")
	if doc.Root.Member("findings") != nil {
		need(doc.Root, "", jsondoc.Array, "findings")
	}
	for i := range r.Findings {
		finding, path := doc.Root.Member("findings").Children[i], findingPath(i)
		for _, keys := range [][]string{{"id"}, {"class"}, {"location"}, {"severity"}, {"check", "kind"}, {"remedy", "kind"}} {
			need(finding, path, jsondoc.String, keys...)
		}
	}
	return r, doc
}

func findingPath(i int) string { return "/findings/" + strconv.Itoa(i) }

// revision is a contract and how many of its rounds have had an extension.
type revision struct {
	*Contract
	classifier *Classifier
	extended   int
}

func newRevision(c *Contract, read ReadFunc) *revision {
	return &revision{Contract: c, classifier: NewClassifier(c, read)}
}

// check applies rules A12 to A20 to the revision's next round.
func (v *revision) check(doc *jsondoc.Doc, r agc.Response) {
	extends := v.checkFindings(doc, r)
	covered := map[string]bool{}
	for _, class := range r.Coverage.Classes {
		covered[class] = true
	}
	for _, c := range v.Criteria {
		if !covered[c.Class] {
			doc.Warnf("A15", "/coverage/classes", "coverage leaves out %q, the class of criterion %q", c.Class, c.ID)
		}
	}
	if r.Gate.Version == "" {
		doc.Warnf("A16", "/gate/version", "the response does not say which revision it judged; this one is %s", v.Fingerprint)
	} else if r.Gate.Version != v.Fingerprint {
		doc.Errorf("A17", "/gate/version", "the response judged %q, but the contract is %s", r.Gate.Version, v.Fingerprint)
	}
	if !extends {
		return
	}
	v.extended++
	switch budget := v.Budget.Extensions; {
	case v.extended < budget:
	case v.extended > budget:
		doc.Errorf("A18", "/verdict", "this is extension round %d on revision %d, over its budget of %d", v.extended, v.Revision, budget)
	case r.Verdict != agc.Escalate:
		doc.Errorf("A19", "/verdict", "an extension spends the budget of %d, so the verdict must be escalate", budget)
	case !slices.ContainsFunc(r.Findings, offersAnswers):
		doc.Errorf("A20", "/findings", "no decide remedy offers all of grow, close and narrow")
	}
}

// checkFindings reports whether any finding is an extension.
func (v *revision) checkFindings(doc *jsondoc.Doc, r agc.Response) (extends bool) {
	for i, f := range r.Findings {
		c, path := v.classifier.Classify(f), findingPath(i)
		// An extension needs its probe too: if the contract grows, the probe becomes a case.
		if f.Blocks() && c.Criterion != nil && c.Criterion.Kind != Judgment && f.Check.Kind != agc.CheckCommand {
			doc.Errorf("A12", path+"/check", "the finding is against %s criterion %q, but has no command check", c.Criterion.Kind, c.Criterion.ID)
		}
		if c.Standing == Extension {
			extends = true
			if f.Remedy.SelfFix() || f.Remedy.Kind == agc.RemedyPatch || f.Remedy.Kind == agc.RemedyCommand {
				doc.Errorf("A13", path+"/remedy", "a %s remedy gives the builder an extension: %s", f.Remedy.Kind, c.Reason)
			}
			if f.Remedy.Kind == agc.RemedyDelegate && c.Criterion != nil && c.Criterion.Owner != "" && f.Remedy.Role != c.Criterion.Owner {
				doc.Warnf("A14", path+"/remedy/role", "the extension goes to %q, but the criterion's owner is %q", f.Remedy.Role, c.Criterion.Owner)
			}
		}
	}
	return extends
}

func offersAnswers(f agc.Finding) bool {
	offers := func(answer string) bool {
		return slices.ContainsFunc(f.Remedy.Options, func(option string) bool {
			return strings.HasPrefix(strings.ToLower(option), answer)
		})
	}
	return f.Remedy.Kind == agc.RemedyDecide && offers("grow") && offers("close") && offers("narrow")
}

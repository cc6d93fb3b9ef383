package aac

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/text/jsondoc"
)

// Is reports whether data claims to be a contract, valid or not.
func Is(data []byte) bool { return jsondoc.Declares(data, "aac") }

// Parse reads a contract, and fails unless it is valid.
func Parse(data []byte) (*Contract, error) {
	c, doc := open(agc.Document{Data: data})
	if err := diagnostics(doc).Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// Validate applies rules A1 to A10 to one contract. A document that is not
// JSON, is over 4 MiB or nests deeper than 100 breaks A1.
func Validate(contract agc.Document) agc.Diagnostics {
	_, doc := open(contract)
	return diagnostics(doc)
}

func diagnostics(docs ...*jsondoc.Doc) agc.Diagnostics {
	return jsondoc.Problems[agc.Diagnostic](docs...)
}

// open returns as much of a contract as fits its shape, and its faults.
func open(source agc.Document) (*Contract, *jsondoc.Doc) {
	c := new(Contract)
	doc := jsondoc.Open(source.Name, source.Data, "A1")
	doc.Decode(c)
	checkFingerprintForm(doc, "/contract", c.Fingerprint)
	for i := range c.Criteria {
		checkShape(doc, criterionPath(i), &c.Criteria[i])
	}
	if !doc.Valid() {
		return c, doc
	}
	if actual := fingerprintOf(doc.Root.Member("criteria")); actual != c.Fingerprint {
		doc.Errorf("A3", "/contract/fingerprint", "the contract declares %s, but its criteria have the fingerprint %s", c.Fingerprint, actual)
	}
	ids, classes := map[string]bool{}, map[string]bool{}
	for i, criterion := range c.Criteria {
		path := criterionPath(i)
		if ids[criterion.ID] {
			doc.Errorf("A4", path+"/id", "an earlier criterion has the id %q too", criterion.ID)
		}
		if classes[criterion.Class] {
			doc.Errorf("A5", path+"/class", "an earlier criterion has the class %q too", criterion.Class)
		}
		ids[criterion.ID], classes[criterion.Class] = true, true
		checkKind(doc, path, criterion)
	}
	return c, doc
}

func criterionPath(i int) string { return "/criteria/" + strconv.Itoa(i) }

func checkFingerprintForm(doc *jsondoc.Doc, parent, fingerprint string) {
	hex, ok := strings.CutPrefix(fingerprint, "sha256:")
	if fingerprint != "" && (!ok || len(hex) != 12 || strings.Trim(hex, "0123456789abcdef") != "") {
		doc.Errorf("A1", parent+"/fingerprint", "the fingerprint %.40q is not sha256: and 12 lower-case hex digits", fingerprint)
	}
}

// filePath returns the pointer, below its criterion, of what [Criterion.File] gives.
func (c *Criterion) filePath() string {
	switch {
	case c.Domain != nil:
		return "/domain"
	case c.Construction != nil:
		return "/construction/list"
	}
	return "/cases"
}

func checkShape(doc *jsondoc.Doc, path string, c *Criterion) {
	for j, check := range c.Checks {
		if key := check.Lacks(); key != "" {
			doc.Errorf("A1", path+"/checks/"+strconv.Itoa(j), "a %s check needs %q", check.Kind, key)
		}
	}
	if c.Cases != nil && (c.Cases.IDs == nil) == (c.Cases.File == File{}) {
		doc.Errorf("A1", path+"/cases", `cases are either "ids", or "artifact" with "fingerprint"`)
	} else if file := c.File(); file != nil {
		if file.Artifact == "" || file.Fingerprint == "" {
			doc.Errorf("A1", path+c.filePath(), `a pinned file needs both "artifact" and "fingerprint"`)
		}
		checkFingerprintForm(doc, path+c.filePath(), file.Fingerprint)
	}
	if c.Kind == "" {
		return
	}
	belongs := func(key string, kind Kind, present bool) {
		switch {
		case c.Kind == kind && !present:
			doc.Errorf("A2", path, "a criterion of kind %s needs %q", kind, key)
		case c.Kind != kind && present:
			doc.Errorf("A2", path, "%q belongs to kind %s, not %s", key, kind, c.Kind)
		}
	}
	belongs("cases", Enumerable, c.Cases != nil)
	belongs("domain", Bounded, c.Domain != nil)
	belongs("construction", Structural, c.Construction != nil)
}

func checkKind(doc *jsondoc.Doc, path string, c Criterion) {
	count := map[agc.CheckKind]int{}
	for j, check := range c.Checks {
		count[check.Kind]++
		switch at, condition := path+"/checks/"+strconv.Itoa(j), check.Kind == agc.CheckCondition; {
		case condition && (c.Kind == Enumerable || c.Kind == Bounded):
			doc.Errorf("A6", at, "criterion %q is %s, but has a condition check", c.ID, c.Kind)
		case !condition && c.Kind == Judgment:
			doc.Errorf("A10", at, "criterion %q is a judgment, but has a %s check", c.ID, check.Kind)
		}
	}
	if word := universalWord(c.Statement); c.Kind == Enumerable && word != "" {
		doc.Warnf("A7", path+"/statement", "criterion %q is enumerable, but its statement says %q", c.ID, word)
	}
	if c.Kind != Structural {
		return
	}
	if count[agc.CheckCommand] == 0 {
		doc.Errorf("A8", path+"/checks", "criterion %q is structural, but has no command check", c.ID)
	}
	if n := count[agc.CheckCondition]; n != 1 {
		doc.Errorf("A9", path+"/checks", "criterion %q is structural, but has %d condition checks", c.ID, n)
	}
}

// universalWord returns the first word that makes a statement a claim about all
// cases, or "".
func universalWord(statement string) string {
	separates := func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	for word := range strings.FieldsFuncSeq(statement, separates) {
		if slices.Contains([]string{"every", "all", "any", "no", "never", "always"}, strings.ToLower(word)) {
			return word
		}
	}
	return ""
}

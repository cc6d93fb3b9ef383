package aac

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/text/jsondoc"
)

// Fingerprint returns the fingerprint of a contract with these criteria.
func Fingerprint(criteria []Criterion) string { return fingerprintOf(jsondoc.Of(criteria)) }

func fingerprintOf(criteria *jsondoc.Node) string { return agc.Fingerprint(criteria.Canonical()) }

// Refresh returns a contract's text with its fingerprint brought up to date, and
// first that of each pinned file, unless read is nil. A fingerprint that is
// missing is added, and no other byte changes. The rest need not be valid.
func Refresh(data []byte, read ReadFunc) (refreshed []byte, fingerprint string, err error) {
	root, err := jsondoc.Parse(data)
	if err != nil {
		return nil, "", err
	}
	identity, criteria := root.Member("contract"), root.Member("criteria")
	if identity == nil || identity.Kind != jsondoc.Object || criteria == nil || criteria.Kind != jsondoc.Array {
		return nil, "", errors.New(`a contract needs a "contract" object and a "criteria" array`)
	}
	if read == nil {
		fingerprint = fingerprintOf(criteria)
		return splice(data, []edit{setFingerprint(identity, fingerprint)}), fingerprint, nil
	}
	var edits []edit
	for _, c := range criteria.Children {
		for _, file := range []*jsondoc.Node{c.Member("cases"), c.Member("domain"), c.Member("construction").Member("list")} {
			artifact := file.Member("artifact")
			if artifact == nil {
				continue
			}
			content, ok := read(artifact.Text)
			if !ok {
				return nil, "", fmt.Errorf("the pinned file %q cannot be read", artifact.Text)
			}
			edits = append(edits, setFingerprint(file, agc.Fingerprint(content)))
		}
	}
	return Refresh(splice(data, edits), nil)
}

// edit replaces a range of bytes.
type edit struct {
	start, end int
	text       string
}

func setFingerprint(object *jsondoc.Node, fingerprint string) edit {
	value := `"` + fingerprint + `"`
	if old := object.Member("fingerprint"); old != nil {
		return edit{old.Start, old.End, value}
	}
	if len(object.Children) == 0 {
		return edit{object.Start + 1, object.Start + 1, `"fingerprint": ` + value}
	}
	end := object.Children[len(object.Children)-1].End
	return edit{end, end, `, "fingerprint": ` + value}
}

func splice(data []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out []byte
	at := 0
	for _, e := range edits {
		out = append(append(out, data[at:e.start]...), e.text...)
		at = e.end
	}
	return append(out, data[at:]...)
}

package importer

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/artifact"
	"github.com/stile/stile/internal/format/template"
)

func TestRealSpecificationsLoseNothing(t *testing.T) {
	t.Parallel()
	table, err := os.ReadFile(testenv.Conformance(t, "import", "counts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(rows) == 0 {
		t.Fatal("no examples")
	}
	// What may differ from the original: a line's marker, its id's markup, and the labels and headings that only give structure.
	marker := regexp.MustCompile(`^\s*(?:[-*]|\d+\.)\s+(?:\*\*([A-Z]+-\d+)\*\*: )?|^#+ Requirement: |^#+ (Scenario: )`)
	structure := regexp.MustCompile(`^(?:#|---|\x60{3}|\*\*Acceptance Scenarios)`)
	for _, row := range rows {
		want := strings.Split(row, "\t")
		t.Run(want[0], func(t *testing.T) {
			t.Parallel()
			result, err := Import(testenv.Conformance(t, "import", want[0]), template.Set{})
			if err != nil {
				t.Fatal(err)
			}
			mustPass(t, result, template.Set{})
			requirements, criteria, tasks := result.Found[0].N, result.Found[1].N, result.Found[len(result.Found)-1].N
			got := []string{result.Layout.ID + "/" + result.Name, strconv.Itoa(requirements), strconv.Itoa(criteria), strconv.Itoa(tasks)}
			if !slices.Equal(got, want) || len(result.Remarks) > 0 {
				t.Errorf("got %v, want %v; remarks: %v", got, want, result.Remarks)
			}
			if spec := artifact.ParseSpec(result.Files[template.Spec]); len(spec.Requirements) < requirements || len(spec.Criteria) < criteria {
				t.Errorf("the spec has %d requirements and %d criteria", len(spec.Requirements), len(spec.Criteria))
			}

			written := string(result.Brief) + string(result.Files[template.Spec])
			for name, raw := range result.Files {
				if !slices.Contains(result.Layout.mains, strings.TrimPrefix(name, Folder+"/")) && path.Base(name) != "spec.md" {
					continue
				}
				for line := range strings.Lines(string(raw)) {
					line = strings.TrimSpace(marker.ReplaceAllStringFunc(line, func(m string) string {
						parts := marker.FindStringSubmatch(m)
						if parts[1] != "" {
							return "(" + parts[1] + ") "
						}
						return parts[2]
					}))
					if !structure.MatchString(line) && !strings.Contains(written, line) {
						t.Errorf("%s lost: %s", name, line)
					}
				}
			}
		})
	}
}

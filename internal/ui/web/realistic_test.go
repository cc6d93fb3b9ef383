package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testagent"
	"github.com/stile/stile/internal/dev/testenv"
)

// The realistic run has 3 tasks and 15 criteria, and changes 600 lines of Go.
var (
	layers   = []string{"store", "api", "export"}
	cases    = []string{"an empty list", "a list of exactly one page", "a last page that is short", "a cursor past the end", "a page size of zero"}
	entities = strings.Fields("Account Address Batch Coupon Credit Customer Dispute Event Invoice Ledger Mandate Order Payout Plan Price Product Quote Refund Review Transfer")
)

const unpaged = `
// List$E returns every $e of a tenant.
func (s *Service) List$E(ctx context.Context, tenant string) ([]$E, error) {
	ctx, done := s.trace(ctx, "$L.list_$e")
	defer done()
	rows, err := s.db.Query(ctx, "SELECT * FROM $e WHERE tenant = ?", tenant)
	if err != nil {
		return nil, fmt.Errorf("list $e: %w", err)
	}
	return collect[$E](rows)
}
`

const paged = `
// List$E returns one page of a tenant's $e rows.
func (s *Service) List$E(ctx context.Context, tenant string, page Cursor) ([]$E, error) {
	ctx, done := s.trace(ctx, "$L.list_$e")
	defer done()
	page = page.Clamp(1, 200)
	const query = "SELECT * FROM $e WHERE tenant = ? AND id > ? ORDER BY id LIMIT ?"
	rows, err := s.db.Query(ctx, query, tenant, page.After, page.Size)
	if err != nil {
		return nil, fmt.Errorf("list $e: %w", err)
	}
	return collectPage[$E](rows, page)
}
`

func layerSource(layer, function string) string {
	source := "package " + layer + "\n"
	for _, entity := range entities {
		source += strings.NewReplacer("$E", entity, "$e", strings.ToLower(entity), "$L", layer).Replace(function)
	}
	return source
}

// realistic returns a site whose agents can play that run. Asked for N1 and N2,
// the builders answer both, and the reviewers confirm only the second.
func realistic(tb testing.TB) *site {
	var tasks []testagent.Task
	base, written := map[string]string{}, map[string]string{}
	spec, checks := "", ""
	for i, layer := range layers {
		file := layer + "/list.go"
		tasks = append(tasks, testagent.Task{ID: fmt.Sprintf("0%d-%s", i+1, layer), Surface: []string{file}})
		base[file], written["code/"+tasks[i].ID] = layerSource(layer, unpaged), layerSource(layer, paged)
		spec += fmt.Sprintf("\n### R%d — Page the %s layer\n\n", i+1, layer)
		for j, c := range cases {
			spec += fmt.Sprintf("- AC%d.%d — Given %s, each list call of `%s` returns at most one page.\n", i+1, j+1, c, layer)
			checks += fmt.Sprintf("AC%d.%d:\n  kind: enumerable\n  cases: [first-call, next-call]\n  run: grep -q 'collectPage.%s' %s\n", i+1, j+1, entities[j], file)
		}
	}
	written["spec.md"] = "# Specification: Page every list\n\n## Context\n\nLarge tenants time out, because each list call returns all rows.\n\n## Requirements\n" + spec +
		"\n## Assumptions\n\n- **ASSUMPTION:** The brief gives no largest page → resolved as 200 rows, because the export uses that.\n\n## Out of scope\n\n- Sorting by any column but the id.\n"
	for name, text := range testagent.Plan(tasks) {
		for i, layer := range layers {
			text = strings.NewReplacer(
				fmt.Sprintf("[AC%d.1]", i+1), fmt.Sprintf("[AC%d.1, AC%[1]d.2, AC%[1]d.3, AC%[1]d.4, AC%[1]d.5]", i+1),
				fmt.Sprint("Write part ", i+1), "Page the "+layer+" layer",
			).Replace(text)
		}
		written["plan/"+name] = strings.ReplaceAll(text, "Write the file.", "Give each list call a cursor, and bound its page size.")
	}
	written["plan/acceptance.yaml"] = checks
	written["analyst.sh"] = `cp "$AGENT_DIR/spec.md" "$STILE_ARTIFACT"` + "\n"
	written["architect.sh"] = `cp -R "$AGENT_DIR/plan/." "$STILE_RUN_DIR"` + "\n"
	written["implementer.sh"] = `cp "$AGENT_DIR/code/$STILE_TASK" "${STILE_TASK#*-}/list.go"
test "$STILE_TASK" != 03-export && open=none || open='Refund rows have no index on id; not measured'
printf 'verdict: done\nchanged: see diff\nran: none\nevidence: none\nopen: %s\n' "$open"
`
	for i, answer := range []string{"N2: The bound is now 500.", "N1: The bound is checked first."} {
		written["implementer-"+tasks[i].ID+"-2.sh"] = fmt.Sprintf(`sed -i.old '7s/200/500/' %s/list.go; rm %[1]s/list.go.old
printf 'verdict: done\nchanged: see diff\nran: none\nevidence: none\nopen: none\n%s\n'
`, layers[i], answer)
	}
	written["reviewer-01-store-2.sh"] = `agent review approve; printf '\n## Verify round\n\n- **N2 — resolved** — The bound was read again.\n' >>"$STILE_ARTIFACT"` + "\n"
	// The export's reviewer first finds a case that no criterion lists, and then a fault that it never gives up.
	written["reviewer-03-export-1.sh"] = `mkdir -p "$STILE_RUN_DIR/probes"; echo 'grep -q page.Deleted export/list.go' >"$STILE_RUN_DIR/probes/deleted.sh"
agent review request-changes 'AC3.4|cursor-of-a-deleted-row|sh runs/paging/probes/deleted.sh|export/list.go:9' 'defect|||export/list.go:7'
sed -i.old 's/Fault number 1/A cursor of a deleted row starts again at the first page/
s/Input 1 gives a wrong result/An export reads page one, its last row is deleted, and the next call returns page one again/
s/Fault number 2/The export stops after 200 rows/
s/Input 2 gives a wrong result/A tenant with 201 accounts exports them, and the file lacks the last one without any error/' "$STILE_ARTIFACT"; rm "$STILE_ARTIFACT.old"
`
	for _, round := range []string{"2", "3"} {
		written["implementer-03-export-"+round+".sh"] = "sed -i.old '7s/20[0-9]/20" + round + "/' export/list.go; rm export/list.go.old\n" +
			`printf 'verdict: done\nchanged: see diff\nran: none\nevidence: none\nopen: F2 is no defect; the caller asks for the next page\n'` + "\n"
		written["reviewer-03-export-"+round+".sh"] = "agent review request-changes stands\n"
	}
	s := newSite(tb, written)
	testenv.Write(tb, s.dir, base)
	testenv.Git(tb, s.dir, "add", ".")
	testenv.Git(tb, s.dir, "commit", "-qm", "Add the service")
	return s
}

package template_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
	"github.com/stile/stile/internal/format/template"
)

// findings checks a text as the file of a run that the contract governs.
func findings(contract, text string) []agc.Finding {
	name := strings.NewReplacer(template.WorkItem, "tasks/01-accents.yaml", template.ReviewReport, "review-01.md").Replace(contract)
	return lint.Checker{Strict: true}.File("runs/accents/"+name, []byte(text))
}

func TestFilledExamplesPass(t *testing.T) {
	t.Parallel()
	for _, name := range template.Names() {
		filled, err := os.ReadFile("testdata/filled/" + name)
		if err != nil {
			t.Fatal(err)
		}
		// Agents often leave the template's guidance in place.
		guidance := strings.Join(regexp.MustCompile(`(?s)<!--.*?-->`).FindAllString(template.Set{}.Get(name).Text, -1), "\n\n")
		title, rest, _ := strings.Cut(string(filled), "\n")
		for _, text := range []string{string(filled), title + "\n\n" + guidance + "\n" + rest} {
			for _, f := range findings(name, text) {
				t.Errorf("%s", f.Text())
			}
		}
	}
}

func TestUnfilledTemplatesNeverPass(t *testing.T) {
	t.Parallel()
	for _, name := range template.Names() {
		text := template.Set{}.Get(name).Text
		title, rest, _ := strings.Cut(text, "\n")
		titled := regexp.MustCompile(`<.*>`).ReplaceAllString(title, "accents") + "\n" + rest
		for _, text := range []string{text, titled} {
			// A slip that the gate can repair would let the template through.
			blocked := false
			for _, f := range findings(name, text) {
				blocked = blocked || f.Severity == agc.Blocking && f.Remedy.Kind != agc.RemedyPatch
			}
			if !blocked {
				t.Errorf("%s passes unfilled", name)
			}
		}
	}
}

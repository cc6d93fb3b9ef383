package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
)

func TestCheckEdits(t *testing.T) {
	t.Parallel()
	sent := []source{{Path: "a.go", Editable: true, text: "old\naaa\n"}, {Path: "a_test.go", text: "test\n"}, {Path: "empty.go", Editable: true}}
	for _, c := range []struct {
		edits []edit
		want  string
	}{
		{[]edit{{"a.go", "old\r\n", "one\r\ntwo\r\n"}}, "one\ntwo\naaa\n"},
		{[]edit{{"a.go", "old", "new"}, {"a.go", "new\naaa", "newer"}}, "newer\n"},
		{[]edit{{"empty.go", "", "first\n"}}, "first\n"},
		{nil, "changes nothing"},
		{[]edit{{"a.go", "old", "old"}}, "changes nothing"},
		{[]edit{{"a.go", "old", "new"}, {"a_test.go", "test", ""}}, "not among the allowed"},
		{[]edit{{"../a.go", "old", "new"}}, "not among the allowed"},
		{[]edit{{"a.go", "gone", "new"}}, "does not have"},
		{[]edit{{"a.go", "aa", "b"}}, "more than once"},
		{[]edit{{"a.go", "", "b"}}, "more than once"},
		{[]edit{{"a.go", "old", "\x00"}}, "NUL"},
		{[]edit{{"a.go", "old", "STILE_MASKED_KEY"}}, "holds a secret"},
	} {
		changed, err := checkEdits(sent, c.edits)
		got := fmt.Sprint(err)
		if err == nil {
			got = changed[0].text
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.edits, got, c.want)
		}
	}
}

func TestTestsAndSettingsAreNeverEditable(t *testing.T) {
	t.Parallel()
	r := New(&record.Store{Manifest: manifest.Default()})
	r.Manifest.Repair.AllowedFiles = []string{"."}
	for want, files := range map[bool]string{
		true:  "a.go src/latest.js contest.py testing/fake.go Protest.java",
		false: "a_test.go a.test.ts a.spec.js test_a.py conftest.py test.js tests/a.rs x/testdata/a.txt src/ATest.java stile.yaml jest.config.js",
	} {
		for file := range strings.FieldsSeq(files) {
			if r.editable(file) != want {
				t.Errorf("editable(%s) is not %t", file, want)
			}
		}
	}
}

func TestOwnTextsPassTheLint(t *testing.T) {
	t.Parallel()
	m := manifest.Default()
	m.Register.Tasks["ci_debugging"] = manifest.TaskRow{Register: manifest.Internal, MaxTokens: 256}
	for _, label := range m.Routing.Labels() {
		v := validateRequest(m, label)
		if v.JobInstructions.Err() != nil || v.Prompt.Status != manifest.Pass || v.RequestInstructions.Status != manifest.Pass {
			t.Fatalf("%s:\n%v\n%v\n%v", label, v.JobInstructions.Err(), v.Prompt.Err(), v.RequestInstructions.Err())
		}
	}
}

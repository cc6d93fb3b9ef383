package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/host/manifest"
)

func TestCheckEdits(t *testing.T) {
	t.Parallel()
	sent := []source{{Path: "a.go", Digest: "1", Editable: true, Content: "old\n"}, {Path: "a_test.go", Digest: "2", Content: "test\n"}}
	for _, c := range []struct {
		edits []edit
		want  string
	}{
		{[]edit{{"a.go", "1", "one\r\ntwo"}}, "one\ntwo\n"},
		{nil, "changes nothing"},
		{[]edit{{"a.go", "1", "old"}}, "changes nothing"},
		{[]edit{{"a.go", "1", "new\n"}, {"a_test.go", "2", ""}}, "not among the allowed"},
		{[]edit{{"../a.go", "1", "new\n"}}, "not among the allowed"},
		{[]edit{{"a.go", "1", "new\n"}, {"a.go", "1", "newer\n"}}, "edited twice"},
		{[]edit{{"a.go", "9", "new\n"}}, "another version"},
		{[]edit{{"a.go", "1", "\x00"}}, "NUL"},
	} {
		changed, err := checkEdits(sent, c.edits)
		got := fmt.Sprint(err)
		if err == nil {
			got = changed[0].Content
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.edits, got, c.want)
		}
	}
}

func TestTestsAndSettingsAreNeverEditable(t *testing.T) {
	t.Parallel()
	r := &Repairer{Manifest: manifest.Default()}
	r.Manifest.Repair.AllowedFiles = []string{"."}
	for want, files := range map[bool]string{
		true:  "a.go src/latest.js contest.py testing/fake.go Protest.java",
		false: "a_test.go a.test.ts a.spec.js test_a.py conftest.py test.js tests/a.rs x/testdata/a.txt src/ATest.java stile.yaml",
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

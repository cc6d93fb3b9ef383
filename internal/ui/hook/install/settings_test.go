package install

import (
	"strings"
	"testing"
)

// Whatever can be added to has every hook afterwards, and loses them again with
// no other change, unless it had an empty list or object for them to go in.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{
		"", `{"a":1}`, "{\n\t\"a\": [1]\n}\n", "/* c */ {\"u\": \"http://x\" // d\n}", "{ // only\n}", `{"hooks": {"Stop": []}}`, `{"hooks": 3}`, "[", `{"a": "\`, "/*/",
		"{\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"command\": \"mine\"}]} // e\n        ]\n    },\n    \"z\": null\n}",
	} {
		f.Add(seed)
	}
	s, _ := settingsOf("claude")
	f.Fuzz(func(t *testing.T, before string) {
		added, err := s.add(before)
		if err != nil || strings.Contains(before, s.command()) || strings.Contains(before, "\r") {
			return
		}
		if again, err := s.add(added); err != nil || again != added || strings.Count(added, s.command()) != len(s.events) {
			t.Fatalf("added (%v):\n%s", err, added)
		}
		removed, err := s.remove(added)
		if err != nil || strings.Contains(removed, s.command()) {
			t.Fatalf("removed (%v):\n%s", err, removed)
		}
		dense := strings.Join(strings.Fields(withoutComments(before)), "")
		if removed != before && dense != "" && !strings.Contains(dense, "{}") && !strings.Contains(dense, "[]") {
			t.Errorf("was:\n%s\nis:\n%s", before, removed)
		}
	})
}

func TestRemoveKeepsWhatSharesAGroup(t *testing.T) {
	t.Parallel()
	s, _ := settingsOf("codex")
	got, err := s.remove(`{"hooks": {"Stop": [{"hooks": [{"command": "/opt/stile hook codex"}, /* why */ {"command": "mine"}]}]}}`)
	if want := `{"hooks": {"Stop": [{"hooks": [ /* why */ {"command": "mine"}]}]}}`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

package web

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/run/view"
)

func TestExcerpt(t *testing.T) {
	var got []string
	for _, b := range excerpt("--- a.txt\n@@ -4,2 +4,2 @@\n kept\n--- a note\n+new\n--- b.txt\n@@ -1,9 +0,0 @@\n-gone\n[8 more lines]") {
		for _, r := range b.Rows {
			got = append(got, fmt.Sprintf("%s %d %d %s", r.Kind, r.Old, r.New, r.HTML))
		}
	}
	want := []string{
		"hunk 0 0 a.txt", "hunk 0 0 @@ -4,2 +4,2 @@", "kept 4 4 kept", "deleted 5 0 -- a note", "added 0 5 new",
		"hunk 0 0 b.txt", "hunk 0 0 @@ -1,9 +0,0 @@", "deleted 1 0 gone", "hunk 0 0 [8 more lines]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDoubtShowsItsHunk(t *testing.T) {
	var page strings.Builder
	doubts := []view.Doubt{{Title: "altered", Points: []view.Point{{Patch: "--- a.txt\n@@ -1,1 +1,1 @@\n-want 3 <b>\n+want 4 <b>"}}}}
	err := templates().ExecuteTemplate(&page, "doubts", doubts)
	if want := `<div class="added" data-new="1"><code>want <mark>4</mark> &lt;b&gt;</code>`; err != nil || !strings.Contains(page.String(), want) {
		t.Errorf("%v: %s", err, &page)
	}
}

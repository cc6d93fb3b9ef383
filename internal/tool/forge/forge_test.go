package forge

import (
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/stile/stile/internal/tool/forge/api"
)

func TestLongBodyGivesWayToPeoplesWords(t *testing.T) {
	summary := "**Conclusion.**\n\n" + strings.Repeat("| a criterion ✓ |\n", 9000) + "\n" + endMark + "\n"
	for _, length := range []int{1, 30_000, 64_500, 200_000} {
		theirs := strings.Repeat("x", length)
		body := rewrite(rewrite(theirs, summary), summary)
		if !strings.HasPrefix(body, "**Conclusion.**\n") || !strings.HasSuffix(body, endMark+"\n\n"+theirs+"\n") || strings.Count(body, endMark) != 1 {
			t.Errorf("with %d bytes of people's, the body lost its conclusion, its mark or their words", length)
		}
		if length < api.MaxBody && (len(body) > api.MaxBody || len(body) < api.MaxBody-100) {
			t.Errorf("with %d bytes of people's, the body has %d", length, len(body))
		}
	}
}

func TestCommentFollowsItsLine(t *testing.T) {
	// Two lines come in after line 1, line 3 is rewritten, and lines 5 and 6 go.
	hunks := []*gitdiff.TextFragment{
		{OldPosition: 1, NewPosition: 2, NewLines: 2},
		{OldPosition: 3, OldLines: 1, NewPosition: 5, NewLines: 1},
		{OldPosition: 5, OldLines: 2, NewPosition: 6},
	}
	for line, want := range map[int]int{1: 1, 2: 4, 3: 5, 4: 6, 5: 6, 6: 6, 7: 7} {
		if got := follow(hunks, line); got != want {
			t.Errorf("line %d went to %d, want %d", line, got, want)
		}
	}
}

func TestQuotedReplyIsAComment(t *testing.T) {
	const mark = replyMark + "N1 resolved -->"
	for body, want := range map[string]string{"Done.\r\n\r\n" + mark + "\r\n": mark, "No.\n\n> " + mark: "", mark + "\n\nNo.": ""} {
		if got := markOf(api.Comment{Body: body}); got != want {
			t.Errorf("the mark of %q is %q", body, got)
		}
	}
}

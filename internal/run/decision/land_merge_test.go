package decision

import (
	"testing"

	"github.com/stile/stile/internal/run/record"
)

func TestJoinProse(t *testing.T) {
	t.Parallel()
	for _, tt := range [][3]string{
		{"- a\n", "- b\n", "- a\n- b\n"},
		{"\nOne.\n", "\nTwo.\n", "\nOne.\n\nTwo.\n"},
		{"## Next\n\n- a\n\n", "## Next\n\n- b\n\n", "## Next\n\n- a\n- b\n\n"},
		{"## Next\r\n- a\r\n\r\n", "## Next\r\n- b\r\n\r\n", "## Next\r\n- a\r\n- b\r\n\r\n"},
		{"## Next\n\n### Added\n- a\n\n", "## Next\n\n### Fixed\n- b\n\n", "## Next\n\n### Added\n- a\n\n### Fixed\n- b\n\n"},
		{"```sh\na\n```\n", "```sh\nb\n```\n", "```sh\na\n```\n```sh\nb\n```\n"},
	} {
		if got := joinProse(tt[0], tt[1]); got != tt[2] {
			t.Errorf("%q and %q give %q, want %q", tt[0], tt[1], got, tt[2])
		}
	}
}

func TestKeepNeighbours(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		record.Conflict
		want string // "" if it stays a conflict
	}{
		{record.Conflict{Fork: "b\n", Ours: "a\nb\nc\n"}, "a\nc\n"},
		{record.Conflict{Fork: "b\n", Ours: "b\nc\n"}, "c\n"},
		{record.Conflict{Fork: "b\n", Ours: "ab\nc\n"}, ""},
		{record.Conflict{Fork: "b\n", Ours: "b\nc\n", Theirs: "was\n"}, ""},
	} {
		if got, ok := keepNeighbours(tt.Conflict); ok != (tt.want != "") || ok && got != tt.want {
			t.Errorf("%q gives %q (%t), want %q", tt.Conflict, got, ok, tt.want)
		}
	}
}

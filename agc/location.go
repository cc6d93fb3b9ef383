package agc

import (
	"strconv"
	"strings"
)

// Location is a finding's place in the form path:line:col#anchor. AGC allows
// any string; this is the form that Stile writes. Zero fields are left out.
type Location struct {
	Path      string
	Line, Col int    // from 1
	Anchor    string // a section, an id or a case
}

func (l Location) String() string {
	s := l.Path
	if l.Line > 0 {
		s += ":" + strconv.Itoa(l.Line)
		if l.Col > 0 {
			s += ":" + strconv.Itoa(l.Col)
		}
	}
	if l.Anchor != "" {
		s += "#" + l.Anchor
	}
	return s
}

// ParseLocation splits any string into a location. A path may itself hold "#"
// when a line number follows it.
func ParseLocation(s string) Location {
	const pinLength = len("@sha256:") + 12
	for end := range len(s) + 1 {
		if end < len(s) && s[end] != '#' {
			continue
		}
		if end >= pinLength && strings.HasPrefix(s[end-pinLength:], "@sha256:") {
			break // a row of a pinned file, whose numbers are no line
		}
		path, last := cutNumber(s[:end])
		if last == 0 {
			continue
		}
		l := Location{Path: path, Line: last, Anchor: strings.TrimPrefix(s[end:], "#")}
		if path, line := cutNumber(path); line > 0 {
			l.Path, l.Line, l.Col = path, line, last
		}
		return l
	}
	path, anchor, _ := strings.Cut(s, "#")
	return Location{Path: path, Anchor: anchor}
}

// cutNumber removes a final ":<n>". It returns 0 when there is none.
func cutNumber(s string) (string, int) {
	head := strings.TrimRight(s, "0123456789")
	n, err := strconv.Atoi(s[len(head):])
	if err != nil || n == 0 || !strings.HasSuffix(head, ":") {
		return s, 0
	}
	return head[:len(head)-1], n
}

// FindingID returns the recommended id of a finding. It leaves out line and
// column, so that the id survives edits elsewhere in the file.
func FindingID(gate, class string, at Location) string {
	return gate + "/" + class + "/" + Location{Path: at.Path, Anchor: at.Anchor}.String()
}

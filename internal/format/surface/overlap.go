package surface

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Overlaps reports whether one file could lie in both surfaces. It never says no
// when one could; with globs it may say yes when none can. An empty surface
// declares nothing, so it overlaps every other.
func (s Surface) Overlaps(other Surface) bool {
	if len(s) == 0 || len(other) == 0 {
		return true
	}
	for _, a := range s {
		for _, b := range other {
			if entriesOverlap(clean(a), clean(b)) {
				return true
			}
		}
	}
	return false
}

// entriesOverlap walks both entries a segment at a time. When one runs out, it
// may be a folder that holds the rest of the other.
func entriesOverlap(a, b string) bool {
	if a == "." || b == "." {
		return true
	}
	for a != "" && b != "" {
		var x, y string
		x, a, _ = strings.Cut(a, "/")
		y, b, _ = strings.Cut(b, "/")
		if spansFolders(x) || spansFolders(y) {
			return true
		}
		if !segmentsOverlap(x, y) {
			return false
		}
	}
	return true
}

// spansFolders is true of "**", and of a group or class that was cut at a slash inside it.
func spansFolders(segment string) bool {
	return strings.Contains(segment, "**") || !doublestar.ValidatePattern(segment)
}

func segmentsOverlap(x, y string) bool {
	xGlob, yGlob := strings.ContainsAny(x, globMeta), strings.ContainsAny(y, globMeta)
	switch {
	case x == y:
		return true
	case xGlob && yGlob:
		xHead, xTail := literalEnds(x)
		yHead, yTail := literalEnds(y)
		return (strings.HasPrefix(xHead, yHead) || strings.HasPrefix(yHead, xHead)) &&
			(strings.HasSuffix(xTail, yTail) || strings.HasSuffix(yTail, xTail))
	case xGlob:
		return doublestar.MatchUnvalidated(x, y)
	case yGlob:
		return doublestar.MatchUnvalidated(y, x)
	}
	return false
}

// literalEnds returns the text that every match of a glob starts and ends with.
func literalEnds(glob string) (head, tail string) {
	return glob[:strings.IndexAny(glob, globMeta)], glob[strings.LastIndexAny(glob, globMeta)+1:]
}

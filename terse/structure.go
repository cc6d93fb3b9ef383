package terse

import "strings"

// structure recognises the lines of a paragraph that a program wrote in a fixed
// form. Any other line has the class of its block.
func structure(markers, text string, block class) class {
	switch {
	case strings.HasPrefix(text, "|"):
		return table
	case isLedgerRow(markers, text):
		return ledger
	case isProtocol(text):
		return protocol
	case isPointer(text):
		return pointer
	default:
		return block
	}
}

func isLedgerRow(markers, text string) bool {
	rest, ok := strings.CutPrefix(text, "**")
	if !ok || !strings.ContainsAny(markers, "-*") {
		return false
	}
	_, rest, _ = strings.Cut(rest, "**")
	_, next, _ := strings.Cut(rest, "|")
	return strings.HasPrefix(rest, ":") && strings.HasPrefix(strings.TrimSpace(next), "**")
}

func isProtocol(text string) bool {
	rest, ok := strings.CutPrefix(text, "PRAETOR_")
	name, value, _ := strings.Cut(rest, "=")
	return ok && name != "" && strings.Trim(name, capitals+digits+"_") == "" && !strings.ContainsAny(value, " \t")
}

func isPointer(text string) bool {
	_, ok := pointerPath(text)
	return ok
}

// pointerPath returns the path of a line that is exactly an evidence pointer.
func pointerPath(text string) (path string, ok bool) {
	rest, ok := strings.CutPrefix(text, "evidence: ")
	if !ok {
		return "", false
	}
	path, rest, _ = strings.Cut(rest, " sha256:")
	digest, count, _ := strings.Cut(rest, " lines:")
	return path, strings.TrimSpace(path) != "" && len(digest) == 12 && strings.Trim(digest, digits+"abcdef") == "" && isDigits(count)
}

// offMarker returns "off" or "on" for a line that is such a marker, else "".
func offMarker(text string) string {
	inner, ok := strings.CutPrefix(text, "<!--")
	if !ok || !strings.HasSuffix(inner, "-->") {
		return ""
	}
	name, state, _ := strings.Cut(strings.TrimSpace(strings.TrimSuffix(inner, "-->")), ":")
	if (name == "terse" || name == "caveman") && (state == "off" || state == "on") {
		return state
	}
	return ""
}

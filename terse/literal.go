package terse

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isLiteral reports whether a field is a URL, a mail address, a path or a flag,
// whose parts are not words. Punctuation around it does not count.
func isLiteral(field string) bool {
	const layers = 4
	for range layers + 1 {
		if isURL(field) || isMail(field) || isPath(field) || isFlag(field) {
			return true
		}
		inner := peel(field)
		if inner == field {
			break
		}
		field = inner
	}
	return false
}

// peel removes one layer of brackets, quotes or sentence punctuation.
func peel(field string) string {
	if r, size := utf8.DecodeRuneInString(field); strings.ContainsRune("([{<\"'`“‘*,;", r) {
		field = field[size:]
	}
	if r, size := utf8.DecodeLastRuneInString(field); strings.ContainsRune(")]}>\"'`”’*,;.!?:", r) {
		field = field[:len(field)-size]
	}
	return field
}

// indexURL returns where the first HTTP or HTTPS URL in text starts, or -1.
func indexURL(text string) int {
	for at := 0; ; at += len("://") {
		n := strings.Index(text[at:], "://")
		if n < 0 {
			return -1
		}
		at += n
		host, _ := utf8.DecodeRuneInString(text[at+len("://"):])
		for _, scheme := range []string{"https", "http"} {
			if start := at - len(scheme); start >= 0 && strings.EqualFold(text[start:at], scheme) && (isAlnum(host) || host == '[') {
				return start
			}
		}
	}
}

func isURL(field string) bool { return indexURL(field) == 0 }

func isMail(field string) bool {
	user, domain, ok := strings.Cut(field, "@")
	return ok && isSegment(user) && isSegment(domain) && strings.Contains(strings.Trim(domain, "."), ".")
}

func isPath(field string) bool {
	if !strings.ContainsAny(field, `/\`) {
		return false
	}
	for range 2 { // :line and :column
		if i := strings.LastIndexByte(field, ':'); i >= 0 && isDigits(field[i+1:]) {
			field = field[:i]
		}
	}
	path := strings.ReplaceAll(field, `\`, "/")
	drive := len(path) > 2 && isLetter(path[0]) && path[1:3] == ":/"
	if drive {
		path = path[2:]
	}
	count, first, last := 0, "", ""
	for segment := range strings.SplitSeq(strings.Trim(path, "/"), "/") {
		if !isSegment(segment) {
			return false
		}
		if count++; count == 1 {
			first = segment
		}
		last = segment
	}
	rooted := path[0] == '/' || first == "." || first == ".." || first == "~"
	hasExtension := strings.Contains(strings.TrimRight(last, "."), ".")
	return drive || count >= 2 && (rooted || hasExtension || strings.HasSuffix(path, "/"))
}

func isSegment(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !isAlnum(r) && !unicode.IsMark(r) && !strings.ContainsRune("_~+().@-$", r)
	})
}

func isFlag(field string) bool {
	if len(field) < 2 || field[0] != '-' && field[0] != '/' {
		return false
	}
	if rest := field[2:]; isLetter(field[1]) && (rest == "" || rest[0] == '=' || isPath(rest)) {
		return true
	}
	name, _, _ := strings.Cut(field[1:], "=")
	if field[0] == '/' {
		return len(name) > 1 && name[0] == 'D' && strings.Trim(name, capitals+digits+"_") == ""
	}
	name = strings.TrimPrefix(name, "-")
	return isSegment(name) && isLetter(name[0]) && theLexicon().grammar(keyOf(name)) == ""
}

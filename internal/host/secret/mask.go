package secret

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// hit is where a secret, or a part of one, stands in a text.
type hit struct {
	start, end int
	name       string
	whole      string // the secret itself
}

// Mask returns text with a [Marker] in place of each secret.
func (s *Set) Mask(text string) string {
	masked, _ := s.Find(text)
	return masked
}

// Find is [Set.Mask] that also returns the names of the secrets, sorted.
func (s *Set) Find(text string) (masked string, names []string) {
	hits := slices.Concat(s.valuesIn(text), s.remnantsIn(text), tokensIn(text))
	if len(hits) == 0 {
		return text, nil
	}
	var texts []string
	for _, h := range hits {
		texts = append(texts, h.whole, text[h.start:h.end])
	}
	s.lookUp(texts)
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, h := range hits {
		if s.public(h.whole) || s.public(text[h.start:h.end]) {
			continue
		}
		if h.start >= done {
			out.WriteString(text[done:h.start] + Marker + h.name)
			names = append(names, h.name)
		}
		done = max(done, h.end)
	}
	slices.Sort(names)
	return out.String() + text[done:], slices.Compact(names)
}

var marked = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(Marker + `([A-Z0-9_]*)`) })

// Masked returns the name after each [Marker] in a text.
func Masked(text string) (names []string) {
	for _, match := range marked().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// MaskFields masks every string that a pointer leads to through exported
// fields, slices, maps and pointers, so that a field added later is covered too.
func (s *Set) MaskFields(pointer any) { s.maskValue(reflect.ValueOf(pointer)) }

func (s *Set) maskValue(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() {
			v.SetString(s.Mask(v.String()))
		}
	case reflect.Pointer:
		s.maskValue(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			s.maskValue(v.Index(i))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			if v.CanSet() {
				own := reflect.New(value.Type()).Elem()
				own.Set(value)
				s.maskValue(own)
				v.SetMapIndex(key, own)
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			s.maskValue(v.Field(i))
		}
	default:
	}
}

func (s *Set) valuesIn(text string) (hits []hit) {
	for _, v := range s.values {
		// A short word or number counts only where it stands alone.
		alone := len(v.text) < minLine && (only(v.text, unicode.IsLetter) || only(v.text, unicode.IsDigit))
		for _, form := range v.forms {
			for end := 0; ; {
				at := strings.Index(text[end:], form)
				if at < 0 {
					break
				}
				start := end + at
				end = start + len(form)
				if !alone || form != v.text || !alphanumeric(text, start-1) && !alphanumeric(text, end) {
					hits = append(hits, hit{start, end, v.name, v.text})
				}
			}
		}
	}
	return hits
}

// cut matches what Stile and test runners put where they shorten a text.
var cut = sync.OnceValues(func() (*regexp.Regexp, *regexp.Regexp) {
	return regexp.MustCompile(`…`), regexp.MustCompile(`\.\.\.(?: \d+ bytes left out \.\.\.\]\n)?`)
})

// remnantsIn finds the start of a value before a cut, and its end after one.
func (s *Set) remnantsIn(text string) (hits []hit) {
	ellipsis, dots := cut()
	for _, at := range append(ellipsis.FindAllStringIndex(text, -1), dots.FindAllStringIndex(text, -1)...) {
		before, after := strings.TrimSuffix(text[:at[0]], "\n["), text[at[1]:]
		for _, v := range s.values {
			for n := len(v.text) - 1; n >= minNamed; n-- {
				if start := v.text[:n]; strings.HasSuffix(before, start) && !commonplace(start) {
					hits = append(hits, hit{len(before) - n, len(before), v.name, v.text})
				}
				if end := v.text[len(v.text)-n:]; strings.HasPrefix(after, end) && !commonplace(end) {
					hits = append(hits, hit{at[1], at[1] + n, v.name, v.text})
				}
			}
		}
	}
	return hits
}

// commonplace reports whether a part of a secret could as well be any text, as "https://" or "server" could.
func commonplace(part string) bool {
	return len(part) < minLine && only(part, func(r rune) bool { return unicode.IsLower(r) || r == ':' || r == '/' })
}

func tokensIn(text string) (hits []hit) {
	for _, shape := range shapes() {
		for _, at := range shape.pattern.FindAllStringIndex(text, -1) {
			// The "n" of an escaped line break and the "m" of a colour code are no part of a word.
			inWord := alphanumeric(text, at[0]-1) && !strings.HasSuffix(text[:at[0]], `\n`) && text[at[0]-1] != 'm'
			if token := text[at[0]:at[1]]; !inWord && !sample(token) {
				hits = append(hits, hit{at[0], at[1], shape.name, token})
			}
		}
	}
	return hits
}

func only(text string, is func(rune) bool) bool { return strings.TrimFunc(text, is) == "" }

func alphanumeric(text string, at int) bool {
	return at >= 0 && at < len(text) && text[at] < unicode.MaxASCII && (unicode.IsLetter(rune(text[at])) || unicode.IsDigit(rune(text[at])))
}

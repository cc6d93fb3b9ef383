package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// abbreviated reports whether a full stop right after the last word belongs to that word.
func (r *reader) abbreviated() bool {
	w := r.words[len(r.words)-1]
	if w.Code || len(w.Text) > len("einschließl") {
		return false
	}
	text := strings.ToLower(norm.NFC.String(w.Text))
	if strings.Trim(text, "0123456789") == "" {
		return len(text) <= 2 && len(r.words) > 1 && precedesOrdinal(strings.ToLower(r.words[len(r.words)-2].Text))
	}
	return isInitials(text) || isAbbreviation(text)
}

// isInitials recognises "J", "e.g" and "z.B".
func isInitials(word string) bool {
	for part := range strings.SplitSeq(word, ".") {
		if c, size := utf8.DecodeRuneInString(part); size != len(part) || !unicode.IsLetter(c) {
			return false
		}
	}
	return true
}

// isAbbreviation knows the usual ones of English, German, Spanish and French.
func isAbbreviation(word string) bool {
	switch word {
	case "vs", "etc", "cf", "eg", "ie", "al", "approx", "incl", "excl", "resp", "fig", "sec", "ch", "vol", "pp", "viz",
		"mr", "mrs", "dr", "prof", "st", "jr", "inc", "ltd", "corp", "ph.d", "dept", "ver", "rev", "ref", "min", "max",
		"jan", "feb", "apr", "aug", "sep", "sept", "oct", "okt", "nov", "dec", "dez",
		"bzw", "usw", "ca", "nr", "vgl", "ggf", "evtl", "inkl", "exkl", "zzgl", "bspw", "sog", "abs", "abb", "bzgl",
		"gem", "mind", "kap", "tab", "std", "mio", "mrd", "einschl", "einschließl", "entspr", "allg", "lt", "hr", "fr",
		"ej", "p.ej", "sr", "sra", "srta", "dra", "ud", "uds", "núm", "pág", "págs", "aprox", "art", "cap", "ee", "uu", "ee.uu",
		"máx", "mín", "p.ex", "env", "mme":
		return true
	}
	return false
}

// precedesOrdinal knows the German words after which "3." means "third".
func precedesOrdinal(word string) bool {
	switch word {
	case "der", "die", "das", "dem", "den", "des", "am", "im", "vom", "zum", "zur", "beim", "bis", "ab", "seit",
		"ein", "eine", "einem", "einen", "einer", "jede", "jeder", "jedem", "jeden", "jedes", "und":
		return true
	}
	return false
}

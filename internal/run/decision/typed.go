package decision

import (
	"regexp"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

// uncoloured drops the codes with which a terminal's text was coloured, so that
// pasted output reads as it did on the screen, and a secret that a colour had
// split is found. Other escape codes can swallow text, so they stay, to be spelled out.
func uncoloured(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return regexp.MustCompile(`\x1b(\[[0-9;:]*[mK]|\(B)`).ReplaceAllString(text, "")
}

// typed tidies words that a person typed or pasted.
func typed(text string) string { return strings.TrimSpace(uncoloured(text)) }

// required tidies a text that a decision cannot do without.
func required(flag string, text *string) error {
	if *text = typed(*text); *text == "" {
		return fault.Usagef("%s needs a text", flag)
	}
	return nil
}

// plainText returns a person's file as UTF-8 with LF line ends, which agents and
// diffs can read. What is no text is left for the gate to refuse.
func plainText(raw []byte) []byte {
	if text, _, err := textfile.Decode(raw); err == nil {
		return text
	}
	return raw
}

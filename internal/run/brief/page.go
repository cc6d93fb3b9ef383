package brief

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/format/report"
)

// page builds Markdown from blocks, a blank line between each two.
type page struct{ strings.Builder }

// text adds Stile's own words.
func (p *page) text(block string) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.WriteString(strings.TrimRight(block, "\n") + "\n")
}

// fence adds someone else's words. The fence is longer than any run of backticks
// in them, so nothing they hold can close it.
func (p *page) fence(language, content string) {
	content = strings.TrimRight(visible(content), "\n")
	longest, run := 2, 0
	for _, c := range []byte(content) {
		run++
		if c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	marker := strings.Repeat("`", longest+1)
	p.text(marker + language + "\n" + content + "\n" + marker)
}

// visible spells out every character that a model reads and a person cannot see.
func visible(text string) string {
	var b strings.Builder
	for _, r := range report.Safe(text) {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

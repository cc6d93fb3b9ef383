package acceptance

import (
	"bytes"
	"slices"
	"strings"

	"github.com/stile/stile/internal/format/artifact"
)

// exclude returns the text of doc with a last item in its Out of scope section.
// The item takes the place of a bare "None".
func exclude(text []byte, doc *artifact.Document, note string) []byte {
	section := doc.Section(outOfScope)
	if section == nil {
		return slices.Concat(bytes.TrimRight(text, "\n"), []byte("\n\n## "+outOfScope+"\n\n- "+note+"\n"))
	}
	body := doc.Markdown.Input(section.Span)
	head, tail := text[:body.End], bytes.TrimLeft(text[body.End:], " \t\n")
	gap, bullet := "\n\n", "- "
	if artifact.SaysNothing(section.Body) {
		head = text[:body.Start]
	} else if final := last(section.Passages); final != nil && final.Item != nil && !final.Ordered {
		gap = "\n"
		if marker := doc.Markdown.Source[final.Start:]; strings.HasPrefix(marker, "* ") {
			bullet = "* "
		}
	}
	end := "\n"
	if len(tail) > 0 {
		end = "\n\n"
	}
	return slices.Concat(bytes.TrimRight(head, " \t\n"), []byte(gap+bullet+note+end), tail)
}

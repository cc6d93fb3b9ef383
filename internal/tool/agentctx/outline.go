package agentctx

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/markdown"
)

// outline is a context file as lines, with the few that give it structure.
// Lines are known by their index. What stands in a code block is only an example.
type outline struct {
	lines    []string // without line ends; the last is empty if the text ends in one
	comments []int    // the lines that are one HTML comment
	headings []heading
}

// heading is an H1 or an H2.
type heading struct {
	line, level int
	title       string
}

func parseOutline(text string) (*outline, error) {
	doc := markdown.Parse(text)
	if doc.Err != nil {
		return nil, doc.Err
	}
	o := &outline{lines: strings.Split(text, "\n")}
	index := func(offset int) int {
		line, _ := doc.Position(offset)
		return line - 1
	}
	for _, b := range doc.Blocks {
		if b.Kind == markdown.Heading && b.Level <= 2 {
			o.headings = append(o.headings, heading{index(b.Start), b.Level, doc.Plain(b.Lines)})
		}
	}
	for b := range markdown.Walk(doc.Blocks) {
		if b.Kind != markdown.HTMLBlock {
			continue
		}
		for _, line := range b.Lines {
			if strings.HasSuffix(doc.Text(line), "-->") {
				o.comments = append(o.comments, index(line.Start))
			}
		}
	}
	return o, nil
}

// find returns the lines that are one of the markers and nothing else.
func (o *outline) find(markers ...string) []int {
	return slices.DeleteFunc(slices.Clone(o.comments), func(i int) bool {
		return !slices.Contains(markers, strings.TrimSpace(o.lines[i]))
	})
}

func (o *outline) layout() layout {
	stile, praetor := stileLayout(), praetorLayout()
	if len(o.find(stile.start)) == 0 && len(o.find(praetor.start, praetor.end, harnessEnd)) > 0 {
		return praetor
	}
	return stile
}

// badMarker is a register marker that has no partner, or is one too many.
type badMarker struct {
	line int // from 1
	what string
}

// block returns the lines of the register block, markers included, as the
// range from:to. It is empty if there is no block.
func (o *outline) block() (from, to int, bad *badMarker) {
	stile, praetor, own := stileLayout(), praetorLayout(), o.layout()
	found := o.find(stile.start, stile.end, praetor.start, praetor.end)
	marker := func(n int) string { return strings.TrimSpace(o.lines[found[n]]) }
	switch {
	case len(found) == 0:
		return 0, 0, nil
	case marker(0) != own.start:
		return 0, 0, &badMarker{found[0] + 1, marker(0) + " has no " + own.start + " before it"}
	case len(found) == 1 || marker(1) != own.end:
		return 0, 0, &badMarker{found[0] + 1, own.start + " has no " + own.end + " after it"}
	case len(found) > 2:
		return 0, 0, &badMarker{found[2] + 1, marker(2) + " follows a complete register block"}
	default:
		return found[0], found[1] + 1, nil
	}
}

// addedToBlock returns the lines of Stile's register block that no manifest could have put there.
func (o *outline) addedToBlock() []string {
	from, to, _ := o.block()
	if from == to || o.layout().start != stileLayout().start {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.lines[from+1:to-1]), isBlockLine)
}

// privateTo returns the vendor that alone gets the heading's section, if there is one.
func (h heading) privateTo(all []vendor) (vendor, bool) {
	at := slices.IndexFunc(all, func(v vendor) bool { return strings.EqualFold(v.section, h.title) })
	if h.level != 2 || at < 0 {
		return vendor{}, false
	}
	return all[at], true
}

// forVendor returns the text without the sections that are private to the other vendors.
func (o *outline) forVendor(v vendor, all []vendor) string {
	var kept []string
	from, skipping := 0, false
	for _, h := range o.headings {
		if !skipping {
			kept = append(kept, o.lines[from:h.line]...)
		}
		from = h.line
		owner, private := h.privateTo(all)
		skipping = private && owner != v
	}
	if !skipping {
		kept = append(kept, o.lines[from:]...)
	}
	return strings.Trim(strings.Join(kept, "\n"), "\n") + "\n"
}

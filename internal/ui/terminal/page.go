package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/stile/stile/internal/text/words"
)

// The choice that turns a page. The space bar stands for it.
const (
	more    = "[m]ore"
	moreKey = 'm'
)

// Page shows what a function prints, a screen at a time, and then returns the
// choice that is made. The choices are on offer below every screen, beside how
// much is still unread. With none, it returns [Quit] after the last screen.
func (a Asker) Page(show func(Printer), choices ...string) (byte, error) {
	var text strings.Builder
	p := a.Printer
	p.W = &text
	show(p)
	for lines := slices.Collect(strings.Lines(text.String())); ; {
		n := a.fitting(lines)
		fmt.Fprint(a.W, strings.Join(lines[:n], ""))
		lines = lines[n:]
		if len(lines) == 0 {
			break
		}
		remark := "… " + words.Count(len(lines), "more line") + "  "
		key, err := a.prompt(remark, append([]string{more}, choices...))
		if key != moreKey || err != nil {
			fmt.Fprintf(a.W, "%c\n", key)
			return key, err
		}
		fmt.Fprint(a.W, "\r"+ansi.EraseEntireLine)
	}
	if len(choices) == 0 {
		return Quit, nil
	}
	return a.Key(choices...)
}

// fitting returns how many lines fill a screen, with room for a question below.
func (a Asker) fitting(lines []string) int {
	const question = 2
	width, height, err := term.GetSize(int(a.In.Fd()))
	if err != nil || width == 0 || height == 0 {
		return len(lines)
	}
	rows := 0
	for i, line := range lines {
		rows += max(1, (ansi.StringWidth(strings.TrimSuffix(line, "\n"))+width-1)/width)
		if i > 0 && rows > height-question {
			return i
		}
	}
	return len(lines)
}

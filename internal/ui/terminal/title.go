package terminal

import (
	"fmt"
	"os"

	"github.com/charmbracelet/x/ansi"
)

// A terminal keeps a stack of titles, so that a program can leave it as it was.
const (
	saveTitle    = "\x1b[22;2t"
	restoreTitle = "\x1b[23;2t"
	bell         = "\a"
)

// title returns the code that names a run, and what it does, in the title bar.
func title(slug, doing string) string {
	const longest = 80
	return ansi.SetWindowTitle(clip(slug+": "+doing, longest))
}

// Title keeps what a run waits for in the title bar, until the function that it
// returns is called.
func (a Asker) Title(slug, waiting string) (restore func()) {
	if os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	fmt.Fprint(a.W, saveTitle+title(slug, waiting))
	return func() { fmt.Fprint(a.W, restoreTitle) }
}

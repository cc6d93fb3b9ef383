package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// discardInput drops what has been typed and not yet read.
func discardInput(in *os.File) { _ = windows.FlushConsoleInputBuffer(windows.Handle(in.Fd())) }

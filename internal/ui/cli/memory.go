package cli

import (
	"os"
	"runtime/debug"
)

// TuneMemory sets the garbage collector for a process of Stile's, unless the
// environment does. Most commands parse much and keep little, so collecting
// less often saves a fifth of their time; the limit makes it eager again for a
// document near Stile's size limits.
func TuneMemory() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(256 << 20)
	}
}

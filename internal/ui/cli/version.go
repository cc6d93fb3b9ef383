package cli

import (
	"cmp"
	"runtime/debug"
)

// version returns what Go recorded of the source at build time: its tag, or a
// pseudo-version that ends in its commit, with "+dirty" for uncommitted changes.
// No flag of the build can make it say anything else.
func version() string {
	const unknown = "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(info.Main.Version, unknown)
	}
	return unknown
}

package record

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/manifest"
)

// Guards reports whether a path is, holds or lies in something that governs
// runs: their records, the contracts or the manifest. No job may change those
// as code.
func (l Layout) Guards(path string) bool {
	guarded := []string{l.RunsDir, l.ContractsDir, manifest.LockFile, manifest.File, manifest.LocalFile, manifest.StandardsFile, manifest.RoutingFile}
	return slices.ContainsFunc(guarded, func(g string) bool { return Touches(path, g) })
}

// Touches reports whether writing one path can change another: they are the
// same, or one is a folder of the other. Case is ignored, as some file systems do.
func Touches(a, b string) bool {
	a, b = strings.ToLower(a)+"/", strings.ToLower(b)+"/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

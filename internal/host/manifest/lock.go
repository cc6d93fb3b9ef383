package manifest

import (
	"encoding/json"
	"io/fs"
	"path"
)

// Gateline keeps its own files in a folder, among them the lock that says how a
// repository is laid out.
const (
	GatelineDir = ".gateline"
	LockFile    = GatelineDir + "/framework-lock.json"
)

// LayoutRoot returns the folder under which a lock puts runs and contracts, or
// "" for the top of the repository, which a missing or broken lock means too.
func LayoutRoot(lock []byte) string {
	var says struct{ Layout, Prefix string }
	if json.Unmarshal(lock, &says) != nil || says.Layout != "prefixed" {
		return ""
	}
	if root := path.Clean(says.Prefix); root != "." && fs.ValidPath(root) {
		return root
	}
	return GatelineDir
}

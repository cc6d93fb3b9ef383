//go:build unix

package proc

// KeepWithoutAdopting keeps a command as on macOS, where orphans go to init, and
// reports whether it left children.
func KeepWithoutAdopting(argv []string) bool {
	return keeper{tag: "none"}.keep(argv, 0, nil).LeftChildren
}

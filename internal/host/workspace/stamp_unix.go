//go:build unix

package workspace

import "golang.org/x/sys/unix"

func stampOf(path string) (stamp, error) {
	var s unix.Stat_t
	if err := unix.Lstat(path, &s); err != nil || s.Mode&unix.S_IFMT == unix.S_IFDIR {
		return stamp{}, err
	}
	// The change time cannot be set back, but it also moves whenever a package
	// manager links one more copy to the same file in its store.
	changed := s.Ctim
	if s.Nlink > 1 {
		changed = s.Mtim
	}
	return stamp{Inode: s.Ino, Size: s.Size, Time: changed.Nano()}, nil
}

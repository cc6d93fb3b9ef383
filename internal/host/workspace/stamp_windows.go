package workspace

import "os"

func stampOf(path string) (stamp, error) {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return stamp{}, err
	}
	return stamp{Size: info.Size(), Time: info.ModTime().UnixNano()}, nil
}

package runner

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// A usageFile is the path at which an agent leaves its usage, as JSON.
type usageFile string

func newUsageFile(req Request) (usageFile, error) {
	path, err := scratchFile(req, "usage.json")
	return usageFile(path), err
}

// readUsage reports whether the agent left a report. A bad one is logged and
// ignored: the work stands, and its cost is estimated.
func readUsage[Report any](t *transcript, file usageFile) (Report, bool) {
	var report Report
	data, err := file.read()
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return report, false
	}
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		t.warn("usage file ignored: " + err.Error())
	}
	return report, err == nil
}

func (f usageFile) read() ([]byte, error) {
	info, err := os.Lstat(string(f))
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return nil, errors.New("not a regular file")
	case info.Size() > maxLine:
		return nil, fmt.Errorf("above the limit of %d MiB", maxLine>>20)
	}
	return os.ReadFile(string(f))
}

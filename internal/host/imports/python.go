package imports

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

//go:embed sitecustomize.py
var pythonHook string

// writePythonHook returns a folder for the front of PYTHONPATH. A hook works for
// whichever Python a command ends up running, which cannot be known beforehand.
func (r Redirect) writePythonHook() (string, error) {
	// JSON's strings and lists are Python's too.
	arguments, err := json.Marshal(append([]string{r.workspace, r.pool()}, r.checkouts...))
	if err != nil {
		return "", err
	}
	dir := filepath.Join(r.scratch, "python")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, "sitecustomize.py"), []byte(strings.Replace(pythonHook, "ARGUMENTS", string(arguments), 1)), 0o600)
}

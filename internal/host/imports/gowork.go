package imports

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// goWork returns GOWORK, if the go.work in force uses modules of another copy of the project.
func (r Redirect) goWork() ([]string, error) {
	file := cmp.Or(os.Getenv("GOWORK"), filepath.Join(r.workspace, "go.work"))
	if own, ok := r.counterpart(file); ok && exists(own) {
		file = own
	}
	text, err := os.ReadFile(file)
	if err != nil || !filepath.IsAbs(file) {
		return nil, nil //nolint:nilerr // there is none, it is "off", or go will say what is wrong
	}
	// This matches the folder in a use or replace line, and what stands before and after it.
	goWorkPath := regexp.MustCompile(`(?m)(^\s*(?:use\s+)?|=>\s*)("[^"]+"|/?[^\s/()"][^\s()]*)(\s*(?://.*)?$)`)
	moved := false
	rewritten := goWorkPath.ReplaceAllStringFunc(string(text), func(line string) string {
		m := goWorkPath.FindStringSubmatch(line)
		dir := strings.Trim(m[2], `"`)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(filepath.Dir(file), dir)
		}
		own, _ := r.counterpart(dir)
		moved = moved || own != dir
		return m[1] + strconv.Quote(own) + m[3]
	})
	if !moved && os.Getenv("GOWORK") == "" {
		return nil, nil
	}
	if moved {
		sums, _ := os.ReadFile(file + ".sum") // go adds what is missing
		file = filepath.Join(r.scratch, "go.work")
		if err := os.WriteFile(file+".sum", sums, 0o600); err != nil {
			return nil, err
		}
		err = os.WriteFile(file, []byte(rewritten), 0o600)
	}
	return []string{"GOWORK=" + file}, err
}

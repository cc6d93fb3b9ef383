package imports

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Refusal says why a command would load another copy's code whatever
// [Redirect.Env] does, and how to mend that. It returns "" if no reason is seen.
func (r Redirect) Refusal(command string) string {
	scripts := command
	for _, word := range regexp.MustCompile(`[\s;&|()'"=:<>]+`).Split(command, -1) {
		if own, ok := r.counterpart(word); ok && own != word && isDir(own) && isDir(word) {
			return fmt.Sprintf("it names %s, outside the workspace, and would test the code there; name the folder relative to the top of the repository", word)
		}
		if word == "make" {
			word = "Makefile"
		}
		if file := filepath.Join(r.workspace, word); filepath.IsLocal(word) && isScript(file) {
			text, _ := os.ReadFile(file) // what cannot be read will not run
			scripts += "\n" + string(text)
		}
	}
	return r.pythonRefusal(scripts)
}

// pythonRefusal looks for a line that drops the hook from PYTHONPATH, while an
// editable install has a folder that the line does not list itself.
func (r Redirect) pythonRefusal(scripts string) string {
	var (
		pythonPath  = regexp.MustCompile(`\bPYTHONPATH\s*:?=\s*(\S*)`)
		pythonAlone = regexp.MustCompile(`\bpython[\d.]*(?: -\w+)*? -[a-zA-Z]*[IE]\b`)
		hereAgain   = strings.NewReplacer("${PWD}", ".", "$(PWD)", ".", "$PWD", ".", "$(pwd)", ".", "$(CURDIR)", ".", `"`, "", "'", "", ";", "")
		lists       [][]string
	)
	if pythonAlone.MatchString(scripts) {
		lists = append(lists, nil)
	}
	for _, m := range pythonPath.FindAllStringSubmatch(scripts, -1) {
		if !strings.Contains(m[1], "PYTHONPATH") {
			lists = append(lists, filepath.SplitList(hereAgain.Replace(m[1])))
		}
	}
	for _, list := range lists {
		for _, dir := range r.editableInstalls() {
			own, _ := r.counterpart(dir)
			if !slices.ContainsFunc(list, func(listed string) bool { return filepath.Join(r.workspace, listed) == own }) {
				return fmt.Sprintf("it replaces or ignores PYTHONPATH, so Python would import the editable install in %s, outside the workspace; "+
					"extend the variable instead, as in PYTHONPATH=src:$PYTHONPATH", dir)
			}
		}
	}
	return ""
}

// editableInstalls returns the folders of other copies that the active Python
// environment, or one in the workspace, imports from.
func (r Redirect) editableInstalls() []string {
	var dirs []string
	quotedPath := regexp.MustCompile(`'(/[^']+)'`)
	for _, pattern := range []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), filepath.Join(r.workspace, "*")} {
		paths, _ := filepath.Glob(pattern + "/lib/python*/site-packages/*.pth") // a bad pattern finds nothing
		finders, _ := filepath.Glob(pattern + "/lib/python*/site-packages/__editable__*.py")
		for _, file := range append(paths, finders...) {
			text, _ := os.ReadFile(file)
			found := strings.Split(string(text), "\n")
			for _, m := range quotedPath.FindAllStringSubmatch(string(text), -1) {
				found = append(found, filepath.Dir(m[1]))
			}
			for _, dir := range found {
				if own, ok := r.counterpart(dir); ok && own != dir {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return dirs
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isScript reports whether a path is a file small enough to be a script.
func isScript(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() < 256<<10
}

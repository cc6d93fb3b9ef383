package proc

import (
	"os"
	"strings"
)

// originVariable holds the git directory of the repository whose job a process belongs to.
const originVariable = "STILE_JOB_OF"

// Origin returns the variable that marks a command as a job of the repository
// with that git directory.
func Origin(gitDir string) string { return originVariable + "=" + gitDir }

// Origins returns the git directories of the repositories whose jobs this process
// descends from. Its ancestors tell what a cleared environment does not.
func Origins() []string {
	var dirs []string
	for _, variable := range append(os.Environ(), ancestorsEnvironments()...) {
		if dir, ok := strings.CutPrefix(variable, originVariable+"="); ok {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// InJobOf reports whether this process descends from a job of the repository with that git directory.
func InJobOf(gitDir string) bool {
	own, _ := os.Stat(gitDir)
	for _, dir := range Origins() {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, own) {
			return true
		}
	}
	return branded(gitDir)
}

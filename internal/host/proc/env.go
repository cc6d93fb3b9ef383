package proc

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// environment returns all the variables of a command. Where a name repeats, the last counts.
func environment(c Command, ownTag string) []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return withheld(name) || c.Sandbox.forgeToken(name) || slices.Contains(c.Sandbox.Withheld, name)
	})
	if dir, err := filepath.Abs(c.Dir); err == nil {
		env = append(env, "PWD="+dir)
	}
	env = append(append(env, c.Env...), mark(ownTag))
	if c.Tag != "" {
		env = append(env, mark(c.Tag))
	}
	return env
}

// mark is the variable that stands for a tag. Each tag has a name of its own, so
// that a Stile which runs inside a job adds to the marks and replaces none.
func mark(tag string) string {
	sum := sha256.Sum256([]byte(tag))
	return fmt.Sprintf("STILE_MARK_%X=1", sum[:10])
}

// withheld reports whether a variable would let a program sign as the user, point
// its git at the real repository, or act as Stile.
func withheld(name string) bool {
	name = strings.ToUpper(name)
	switch name {
	case "SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO",
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
		"GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "OLDPWD":
		return true
	}
	if own, ok := strings.CutPrefix(name, "STILE_"); ok {
		return slices.ContainsFunc(strings.Split(own, "_"), func(word string) bool {
			return word == "TOKEN" || word == "KEY" || word == "SECRET" || word == "PASSWORD"
		})
	}
	return strings.HasPrefix(name, "TEMPORAL_")
}

// lookPath finds a program as the command itself would: on its PATH, and from its folder.
func lookPath(name, dir string, env []string) (string, error) {
	folders := []string{""}
	if filepath.Base(name) == name {
		folders = searchPath(env)
	}
	failure := fs.ErrNotExist
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if !filepath.IsAbs(path) {
			var err error
			if path, err = filepath.Abs(filepath.Join(dir, path)); err != nil {
				return "", err
			}
		}
		program, err := exec.LookPath(path)
		if err == nil {
			return program, nil
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, exec.ErrNotFound) {
			failure = errors.Unwrap(err)
		}
	}
	return "", failure
}

// searchPath returns the absolute folders of PATH. A relative one would let a
// file in the workspace stand in for the program that was asked for.
func searchPath(env []string) []string {
	for _, variable := range slices.Backward(env) {
		if name, value, _ := strings.Cut(variable, "="); strings.EqualFold(name, "PATH") {
			return slices.DeleteFunc(filepath.SplitList(value), func(folder string) bool { return !filepath.IsAbs(folder) })
		}
	}
	return nil
}

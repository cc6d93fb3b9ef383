package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mounts returns the sandbox's paths as options of bwrap.
func (s Sandbox) mounts(dir string) []string {
	type mount struct{ option, from, to string }
	var list []mount
	readOnly := existing(slices.Concat(trustedFiles(), s.ReadOnly))
	for _, path := range readOnly {
		list = append(list, mount{"--ro-bind", path, path})
	}
	// A repository may hold the user's home or a cache, as in CI or with dotfiles.
	open := slices.DeleteFunc(existing(toolFolders()), func(path string) bool {
		return !slices.ContainsFunc(readOnly, func(outer string) bool { return strings.HasPrefix(path+"/", outer+"/") })
	})
	for _, path := range existing(slices.Concat(open, s.Writable, []string{dir})) {
		list = append(list, mount{"--bind", path, path})
	}
	for _, path := range existing(devices()) {
		list = append(list, mount{"--dev-bind", path, path})
	}
	// A later mount covers an earlier one.
	slices.SortStableFunc(list, func(a, b mount) int { return len(a.to) - len(b.to) })
	var args []string
	for _, m := range list {
		args = append(args, m.option, m.from, m.to)
	}
	for _, path := range existing(slices.Concat(s.Hidden, keyStores(), s.forgeLogins())) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			args = append(args, "--tmpfs", path)
		} else {
			args = append(args, "--ro-bind", os.DevNull, path)
		}
	}
	return args
}

// toolFolders are where toolchains and agents keep their caches and logins.
func toolFolders() (paths []string) {
	for name := range strings.FieldsSeq(`HOME TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
		GOCACHE GOMODCACHE CARGO_HOME CARGO_TARGET_DIR GRADLE_USER_HOME PIP_CACHE_DIR UV_CACHE_DIR npm_config_cache
		CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME`) {
		paths = append(paths, os.Getenv(name))
	}
	return paths
}

// devices are those that tests use, beyond the few that bwrap provides.
func devices() []string {
	gpus, _ := filepath.Glob("/dev/nvidia*")
	return append(gpus, "/dev/shm", "/dev/kvm", "/dev/dri", "/dev/kfd", "/dev/dxg")
}

// trustedFiles decide what runs outside the sandbox the next time Stile starts or calls git.
func trustedFiles() []string {
	self, _ := os.Executable()
	return slices.Concat([]string{self, os.Getenv("GIT_CONFIG_GLOBAL")},
		below("HOME", ".gitconfig", ".config/git"), below("XDG_CONFIG_HOME", "git"))
}

func keyStores() []string {
	return slices.Concat([]string{os.Getenv("SSH_AUTH_SOCK"), os.Getenv("GNUPGHOME")},
		below("HOME", ".ssh", ".gnupg"),
		below("XDG_RUNTIME_DIR", "gnupg", "gcr", "keyring/ssh", "openssh_agent", "ssh-agent.socket"))
}

// below returns paths inside the folder that a variable names, if it is set.
func below(variable string, names ...string) []string {
	var paths []string
	if folder := os.Getenv(variable); folder != "" {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// existing returns the real names of those paths that exist, as a mount cannot
// be placed on a symbolic link.
func existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		if path == "" {
			continue
		}
		path, err := filepath.Abs(path)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}

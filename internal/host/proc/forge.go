package proc

import (
	"os"
	"slices"
	"strings"
)

// forgeToken reports whether a variable would let the command push, review or merge as the user.
func (s Sandbox) forgeToken(name string) bool {
	switch strings.ToUpper(name) {
	case "GH_TOKEN", "GITHUB_TOKEN":
		return !s.GitHubLogin
	case "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "GITEA_TOKEN":
		return true
	}
	return false
}

// forgeLogins are the folders in which the forges' command lines keep such tokens.
func (s Sandbox) forgeLogins() []string {
	paths := slices.Concat(below("HOME", ".config/glab-cli", ".config/tea"), below("XDG_CONFIG_HOME", "glab-cli", "tea"))
	if s.GitHubLogin {
		return paths
	}
	return slices.Concat(paths, below("HOME", ".config/gh"), below("XDG_CONFIG_HOME", "gh"), []string{os.Getenv("GH_CONFIG_DIR")})
}

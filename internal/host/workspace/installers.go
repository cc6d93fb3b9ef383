package workspace

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/git"
)

// setupInputs returns the committed files that the setup command depends on. Any
// command may build or generate from any file, and a stale result would falsify
// the checks. Only one that does nothing but install dependencies is taken to
// read no more than their declarations.
func (w *Workspace) setupInputs() []git.Entry {
	command, record := strings.TrimSpace(w.request.Setup), w.request.RunsDir+"/"
	if command == "" {
		return nil
	}
	narrow := !strings.ContainsAny(command, "\n;|$`<>()*?'\"\\")
	var named []string
	for step := range strings.SplitSeq(command, "&&") {
		words := strings.Fields(step)
		narrow = narrow && !strings.Contains(step, "&") && installs(words)
		for _, word := range words {
			named = append(named, path.Clean(word))
		}
	}
	narrow = narrow && !slices.ContainsFunc(w.top.entries, w.hasInstallScript)
	return slices.DeleteFunc(slices.Clone(w.top.entries), func(e git.Entry) bool {
		return strings.HasPrefix(e.Path, record) ||
			narrow && e.Mode != git.ModeSubmodule && !declaresDependencies(e.Path) && !slices.Contains(named, e.Path)
	})
}

// hasInstallScript reports whether installing may run a script of the project's own.
func (w *Workspace) hasInstallScript(entry git.Entry) bool {
	if path.Base(entry.Path) != "package.json" {
		return false
	}
	var manifest struct {
		Scripts struct{ Preinstall, Install, Postinstall, Prepare string }
	}
	blob, err := w.repo.Object(entry.ID)
	if err != nil || json.Unmarshal(blob.Data, &manifest) != nil {
		return true
	}
	scripts := manifest.Scripts
	return scripts.Preinstall+scripts.Install+scripts.Postinstall+scripts.Prepare != ""
}

// installs reports whether words are one call of a package manager that fetches
// dependencies and leaves the project's own code where it is.
func installs(words []string) bool {
	line := strings.Join(words, " ") + " "
	if list, ok := strings.CutPrefix(line, "pip install -r "); ok {
		return len(strings.Fields(list)) == 1
	}
	return slices.ContainsFunc([]string{
		"npm ci", "npm install", "pnpm install", "yarn install", "bun install", "go mod download", "cargo fetch",
		"uv sync", "poetry install", "bundle install", "composer install", "mix deps.get", "dotnet restore",
	}, func(call string) bool { return strings.HasPrefix(line, call+" ") })
}

func declaresDependencies(file string) bool {
	name := path.Base(file)
	switch name {
	case "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml",
		".npmrc", ".yarnrc", ".yarnrc.yml", ".nvmrc", ".python-version", ".ruby-version", ".tool-versions",
		"go.mod", "go.sum", "go.work", "setup.py", "setup.cfg", "Gemfile", "composer.json", "mix.exs",
		"packages.lock.json", "global.json":
		return true
	}
	switch path.Ext(name) {
	case ".lock", ".lockb", ".toml", ".gemspec", ".patch", ".csproj", ".fsproj", ".props", ".sln":
		return true
	case ".txt":
		return strings.Contains(file, "requirements") || strings.Contains(file, "constraints")
	}
	return false
}

package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/git"
)

// setupReads returns a test for the files that a setup command depends on. Any
// command may build or generate from any file, and a stale result would falsify
// the checks. Only one that does nothing but install dependencies is taken to
// read no more than their declarations.
func setupReads(command string) func(git.Entry) bool {
	var named []string
	for step := range strings.SplitSeq(command, "&&") {
		words := strings.Fields(step)
		if !installs(words) {
			return func(git.Entry) bool { return true }
		}
		for _, word := range words {
			named = append(named, path.Clean(word))
		}
	}
	return func(entry git.Entry) bool {
		return entry.Mode == git.ModeSubmodule || declaresDependencies(entry.Path) || slices.Contains(named, entry.Path)
	}
}

// installs reports whether words are one plain call of a package manager that
// fetches dependencies and leaves the project's own code where it is.
func installs(words []string) bool {
	line := strings.Join(words, " ") + " "
	if strings.ContainsAny(line, ";|&$`<>()*?'\"\\") {
		return false
	}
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

package setup

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"github.com/stile/stile/internal/text/textfile"
)

// Toolchain is how one kind of project is prepared and tested.
type Toolchain struct {
	// Marker is the file that gave the project away.
	Marker string
	// Setup is empty where the test command fetches what it needs.
	Setup, Test string
}

// project reads the top folder of a repository.
type project struct{ fs.FS }

// first returns the first file that matches one of the patterns, or "".
func (p project) first(patterns ...string) string {
	for _, pattern := range patterns {
		if matches, _ := fs.Glob(p, pattern); len(matches) > 0 {
			return matches[0]
		}
	}
	return ""
}

func (p project) has(patterns ...string) bool { return p.first(patterns...) != "" }

// text returns "" for a file that cannot be read: detection is only a guess.
func (p project) text(name string) string {
	raw, _ := fs.ReadFile(p, name)
	text, _, _ := textfile.Decode(raw)
	return string(text)
}

// detect returns the toolchains of a folder, the likeliest first. It only
// reads files.
func detect(root fs.FS) []Toolchain {
	p := project{root}
	found := []Toolchain{
		{Marker: p.first("go.mod"), Test: "go test ./..."},
		{Marker: p.first("Cargo.toml"), Test: "cargo test"},
		p.python(),
		{Marker: p.first("pom.xml"), Test: p.wrapped("mvnw", "mvn") + " -B test"},
		{Marker: p.first("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"), Test: p.wrapped("gradlew", "gradle") + " test"},
		{Marker: p.first("*.sln", "*.slnx", "*.csproj", "*.fsproj"), Test: "dotnet test"},
		{Marker: p.first("mix.exs"), Setup: "mix deps.get", Test: "mix test"},
		{Marker: p.first("Package.swift"), Test: "swift test"},
		{Marker: p.first("phpunit.xml", "phpunit.xml.dist"), Setup: "composer install", Test: "vendor/bin/phpunit"},
		p.ruby(),
		p.node(),
		{Marker: p.first("deno.json", "deno.jsonc"), Test: "deno test"},
		p.makefile(),
	}
	return slices.DeleteFunc(found, func(t Toolchain) bool { return t.Marker == "" })
}

// wrapped prefers the script by which a project pins its build tool.
func (p project) wrapped(script, tool string) string {
	if p.has(script) {
		return "./" + script
	}
	return tool
}

func (p project) node() Toolchain {
	var pkg struct {
		Scripts                       struct{ Test string }
		Dependencies, DevDependencies map[string]json.RawMessage
	}
	// npm init writes a test script that only fails.
	if json.Unmarshal([]byte(p.text("package.json")), &pkg) != nil || pkg.Scripts.Test == "" || strings.Contains(pkg.Scripts.Test, "no test specified") {
		return Toolchain{}
	}
	t := Toolchain{Marker: "package.json", Test: "npm test"}
	switch {
	case p.has("pnpm-lock.yaml"):
		t.Setup, t.Test = "pnpm install --frozen-lockfile", "pnpm test"
	case p.has("yarn.lock") && p.has(".yarnrc.yml"):
		t.Setup, t.Test = "yarn install --immutable", "yarn test"
	case p.has("yarn.lock"):
		t.Setup, t.Test = "yarn install --frozen-lockfile", "yarn test"
	case p.has("bun.lock", "bun.lockb"):
		t.Setup, t.Test = "bun install --frozen-lockfile", "bun run test"
	case p.has("package-lock.json", "npm-shrinkwrap.json"):
		t.Setup = "npm ci"
	case len(pkg.Dependencies)+len(pkg.DevDependencies) > 0:
		// A new lock file would be taken for the agent's work.
		t.Setup = "npm install --no-package-lock"
	}
	return t
}

func (p project) python() Toolchain {
	t := Toolchain{Marker: p.first("pyproject.toml", "pytest.ini", "setup.py"), Test: "python3 -m pytest"}
	if t.Marker == "" && p.has("test_*.py", "tests/*.py") {
		t.Marker = p.first("requirements.txt", "test_*.py", "tests/*.py")
	}
	switch {
	case p.has("uv.lock"):
		t.Setup, t.Test = "uv sync --locked", "uv run pytest"
	case p.has("poetry.lock"):
		t.Setup, t.Test = "poetry install", "poetry run pytest"
	}
	return t
}

func (p project) ruby() Toolchain {
	t := Toolchain{Marker: p.first("Gemfile"), Setup: "bundle install"}
	switch {
	case p.has(".rspec", "spec"):
		t.Test = "bundle exec rspec"
	case p.has("Rakefile"):
		t.Test = "bundle exec rake test"
	default:
		return Toolchain{}
	}
	return t
}

func (p project) makefile() Toolchain {
	name := p.first("GNUmakefile", "Makefile", "makefile")
	for line := range strings.Lines(p.text(name)) {
		targets, rest, ok := strings.Cut(line, ":")
		if ok && line[0] != '\t' && !strings.ContainsAny(targets, "#=") && !strings.HasPrefix(rest, "=") && slices.Contains(strings.Fields(targets), "test") {
			return Toolchain{Marker: name, Test: "make test"}
		}
	}
	return Toolchain{}
}

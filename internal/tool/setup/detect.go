package setup

import (
	"io/fs"
	"slices"
	"strings"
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
		if matches, _ := fs.Glob(p.FS, pattern); len(matches) > 0 {
			return matches[0]
		}
	}
	return ""
}

func (p project) has(patterns ...string) bool { return p.first(patterns...) != "" }

// text returns "" for a file that cannot be read: detection is only a guess.
func (p project) text(name string) string {
	raw, _ := fs.ReadFile(p.FS, name)
	return strings.TrimPrefix(string(raw), "\ufeff")
}

// detect returns the toolchains of a folder that have a test command.
func detect(root fs.FS) []Toolchain {
	return slices.DeleteFunc(toolchains(root), func(t Toolchain) bool { return t.Test == "" })
}

// toolchains returns those of a folder, the likeliest first. It only reads files.
// A test command must leave no daemon, and should go on past a failing part, so
// that one red test does not hide the others.
func toolchains(root fs.FS) []Toolchain {
	p := project{root}
	found := []Toolchain{
		p.golang(),
		p.cargo(),
		p.python(),
		{Marker: p.first("pom.xml"), Test: p.wrapped("mvnw", "mvn") + " -B test"},
		p.gradle(),
		{Marker: p.first("*.sln", "*.slnx", "*.csproj", "*.fsproj"), Test: "dotnet test --disable-build-servers"},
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

func (p project) golang() Toolchain {
	if p.has("go.work") {
		// "./..." stops at the border of a module.
		return Toolchain{Marker: "go.work", Test: "go test $(go list -m -f '{{.Path}}/...')"}
	}
	return Toolchain{Marker: p.first("go.mod"), Test: "go test ./..."}
}

func (p project) cargo() Toolchain {
	t := Toolchain{Marker: p.first("Cargo.toml"), Test: "cargo test --no-fail-fast"}
	if strings.Contains(p.text("Cargo.toml"), "[workspace") {
		t.Test += " --workspace"
	}
	return t
}

func (p project) gradle() Toolchain {
	// Without cleanTest, a task that is up to date would run and report nothing.
	t := Toolchain{
		Marker: p.first("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
		Test:   p.wrapped("gradlew", "gradle") + " --no-daemon --continue cleanTest test",
	}
	if p.has("src/*/kotlin", "*/src/*/kotlin") {
		t.Test += " -Pkotlin.compiler.execution.strategy=in-process"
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
	case p.has("src/*.py", "src/*/*.py", "src/*/*/*.py"):
		t.Test = "PYTHONPATH=src:$PYTHONPATH " + t.Test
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

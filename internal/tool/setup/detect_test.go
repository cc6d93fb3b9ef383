package setup

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stile/stile/internal/host/manifest"
)

// The commands are read back from the draft, so each must also be valid YAML.
func TestDetect(t *testing.T) {
	t.Parallel()
	const node = `package.json={"scripts":{"test":"jest"}}`
	for files, want := range map[string]string{
		"README.md":                           "|",
		"go.mod;" + node:                      "|go test ./...",
		"Cargo.toml":                          "|cargo test --no-fail-fast",
		"Cargo.toml=[package]\n[workspace]\n": "|cargo test --no-fail-fast --workspace",
		"go.mod;go.work":                      "|go test $(go list -m -f '{{.Path}}/...')",
		"build.gradle;gradlew":                "|./gradlew --no-daemon --continue cleanTest test",
		"pyproject.toml;src/calc/__init__.py": "|PYTHONPATH=src:$PYTHONPATH python3 -m pytest",
		`package.json={"workspaces":["p/*"],"scripts":{"test":"jest","build":"tsc -b"}};package-lock.json`:      "npm ci|npm run build && npm test",
		`package.json={"workspaces":["p/*"],"scripts":{"test":"jest","pretest":"npm run build","build":"tsc"}}`: "npm install --no-package-lock|npm test",
		`package.json={"workspaces":["p/*"]};p/a/package.json={"scripts":{"test":"jest","build":"tsc"}}`:        "npm install --no-package-lock|npm run --workspaces --if-present build && npm run --workspaces --if-present test",
		node + `;pnpm-lock.yaml;pnpm-workspace.yaml;libs/a/package.json={"scripts":{"build":"tsc"}}`:            "pnpm install --frozen-lockfile|pnpm --recursive --if-present run build && pnpm test",
		`package.json={"scripts":{"test":"jest","build":"vite build"}}`:                                         "|npm test",
		"Makefile=# caf\xe9\ntest:\n":   "|make test",
		node:                            "|npm test",
		node + ";package-lock.json":     "npm ci|npm test",
		node + ";pnpm-lock.yaml":        "pnpm install --frozen-lockfile|pnpm test",
		node + ";yarn.lock;.yarnrc.yml": "yarn install --immutable|yarn test",
		"package.json=\ufeff" + `{"scripts":{"test":"x"},"devDependencies":{"x":"1"}}`: "npm install --no-package-lock|npm test",
		`package.json={"scripts":{"test":"echo no test specified && exit 1"}}`:         "|",
		"package.json={":                       "|",
		"pyproject.toml;uv.lock":               "uv sync --locked|uv run pytest",
		"tests/test_a.py":                      "|python3 -m pytest",
		"requirements.txt":                     "|",
		"pom.xml;mvnw":                         "|./mvnw -B test",
		"App.sln":                              "|dotnet test --disable-build-servers",
		"Gemfile;.rspec":                       "bundle install|bundle exec rspec",
		"Makefile=all:\r\ncheck test: all\r\n": "|make test",
		"Makefile=test := 1\n# test: later\n":  "|",
	} {
		root := fstest.MapFS{}
		for file := range strings.SplitSeq(files, ";") {
			name, content, _ := strings.Cut(file, "=")
			root[name] = &fstest.MapFile{Data: []byte(content)}
		}
		written := fstest.MapFS{manifest.File: {Data: []byte((&Draft{Toolchains: detect(root), Found: []string{"codex"}}).Text())}}
		m, err := manifest.Load(func(name string) ([]byte, error) { return fs.ReadFile(written, name) })
		if err != nil {
			t.Fatalf("%q: %v", files, err)
		}
		if got := m.Setup + "|" + m.Test; got != want || m.Runner != "" || m.Land.Record != manifest.RecordOnBranch {
			t.Errorf("%q: got %q and runner %q, want %q and none", files, got, m.Runner, want)
		}
	}
}

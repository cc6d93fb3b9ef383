package setup

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
)

// nodePackage is what matters of a package.json.
type nodePackage struct {
	Scripts                       map[string]string
	Workspaces                    json.RawMessage
	Dependencies, DevDependencies map[string]json.RawMessage
}

func (p project) nodePackage(file string) (pkg nodePackage, ok bool) {
	ok = json.Unmarshal([]byte(p.text(file)), &pkg) == nil
	// npm init writes a test script that only fails.
	if strings.Contains(pkg.Scripts["test"], "no test specified") {
		delete(pkg.Scripts, "test")
	}
	return pkg, ok
}

// nodeManager is how one package manager installs, and runs a script at the top or in every member of a monorepo.
type nodeManager struct{ install, test, run, runAll string }

func (p project) nodeManager(hasDependencies bool) nodeManager {
	npm := nodeManager{"", "npm test", "npm run", "npm run --workspaces --if-present"}
	switch {
	case p.has("pnpm-lock.yaml"):
		return nodeManager{"pnpm install --frozen-lockfile", "pnpm test", "pnpm run", "pnpm --recursive --if-present run"}
	case p.has("yarn.lock") && p.has(".yarnrc.yml"):
		return nodeManager{"yarn install --immutable", "yarn test", "yarn run", "yarn workspaces foreach --all --topological run"}
	case p.has("yarn.lock"):
		return nodeManager{"yarn install --frozen-lockfile", "yarn test", "yarn run", "yarn workspaces run"}
	case p.has("bun.lock", "bun.lockb"):
		return nodeManager{"bun install --frozen-lockfile", "bun run test", "bun run", "bun run --filter '*'"}
	case p.has("package-lock.json", "npm-shrinkwrap.json"):
		npm.install = "npm ci"
	case hasDependencies:
		// A new lock file would be taken for the agent's work.
		npm.install = "npm install --no-package-lock"
	}
	return npm
}

func (p project) node() Toolchain {
	top, ok := p.nodePackage("package.json")
	if !ok {
		return Toolchain{}
	}
	monorepo := top.Workspaces != nil || p.has("pnpm-workspace.yaml")
	manager := p.nodeManager(monorepo || len(top.Dependencies)+len(top.DevDependencies) > 0)
	t := Toolchain{Marker: "package.json", Setup: manager.install}
	if top.Scripts["test"] != "" {
		t.Test = manager.test
	} else if monorepo && p.membersHave("test") {
		t.Test = manager.runAll + " test"
	}
	// Members import each other's built files. The build belongs in test, where it
	// follows each change; in setup it would have each change install afresh.
	builds := slices.ContainsFunc([]string{"build", "turbo ", "nx "}, func(word string) bool {
		return strings.Contains(top.Scripts["pretest"]+" "+top.Scripts["test"], word)
	})
	switch {
	case !monorepo || builds || t.Test == "":
	case top.Scripts["build"] != "":
		t.Test = manager.run + " build && " + t.Test
	case p.membersHave("build"):
		t.Test = manager.runAll + " build && " + t.Test
	}
	return t
}

// membersHave reports whether a package one or two folders down has a script.
func (p project) membersHave(script string) bool {
	near, _ := fs.Glob(p.FS, "*/package.json") // the patterns are valid
	far, _ := fs.Glob(p.FS, "*/*/package.json")
	return slices.ContainsFunc(append(near, far...), func(file string) bool {
		pkg, _ := p.nodePackage(file)
		return !strings.HasPrefix(file, "node_modules/") && pkg.Scripts[script] != ""
	})
}

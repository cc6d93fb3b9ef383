//go:build unix

package job_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
)

// finder has the shape of what setuptools installs for a package at the top of a project.
const finder = `import sys, importlib.util
MAPPING = {'calc': 'CHECKOUT/src/calc'}
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
`

// In each case the commit's code prints "committed", and the checkout's prints "stale".
func TestChecksLoadTheWorkspacesCode(t *testing.T) {
	const (
		venv     = `python3 -m venv --without-pip .venv; site=$(echo .venv/lib/python3*/site-packages); `
		editable = venv + `echo "$PWD/src" >$site/calc.pth`
		python   = `python3 -B -c "import calc"`
		active   = "VIRTUAL_ENV=CHECKOUT/.venv PATH=CHECKOUT/.venv/bin:$PATH"
		refused  = "was not run"
	)
	for name, tc := range map[string]struct{ needs, prepare, env, copy, setup, run, want string }{
		"editable install, activated":  {needs: "python3", prepare: editable, env: active, run: python},
		"editable install, copied":     {needs: "python3", prepare: editable, copy: ".venv", run: ".venv/bin/" + python},
		"editable install by a finder": {needs: "python3", prepare: venv + `cp finder.py $site/__editable___calc.py; echo "import __editable___calc" >$site/calc.pth`, env: active, run: python},
		"the user's own sitecustomize": {needs: "python3", prepare: `mkdir ../site; echo "import calc" >../site/sitecustomize.py`, env: "PYTHONPATH=CHECKOUT/../site:CHECKOUT/src", run: "python3 -B -c pass"},
		"PYTHONPATH":                   {needs: "python3", env: "PYTHONPATH=CHECKOUT/src", run: python},
		"PYTHONPATH that is enough":    {needs: "python3", prepare: editable, env: active, run: "PYTHONPATH=$PWD/src " + python},
		"PYTHONPATH that is not":       {needs: "python3", prepare: editable, env: active, run: "PYTHONPATH=. " + python, want: refused},
		"PYTHONPATH in a Makefile":     {needs: "python3", prepare: editable, env: active, run: "make test", want: refused},
		"isolated Python":              {needs: "python3", prepare: editable, env: active, run: `python3 -I -c "import calc"`, want: refused},
		"npm link under copy":          {needs: "node", prepare: `mkdir -p node_modules ../global; ln -s "$PWD/js" ../global/calc; ln -s "$PWD/../global/calc" node_modules/calc`, copy: "node_modules", run: `node -r calc -e 0`},
		"NODE_PATH":                    {needs: "node", prepare: `mkdir -p ../global/@a; ln -s "$PWD/js" ../global/@a/calc`, env: "NODE_PATH=CHECKOUT/../global", run: `node -r @a/calc -e 0`},
		"a link under copy":            {prepare: `mkdir deps; ln -s "$PWD/bin" deps/calc`, copy: "deps", run: "deps/calc/calc"},
		"a link to data":               {prepare: `mkdir deps; echo committed >data; ln -s "$PWD/data" deps/data`, copy: "deps", run: "cat deps/data"},
		"a linked node_modules":        {prepare: `mkdir node_modules; ln -s ../js node_modules/calc`, setup: "ln -s CHECKOUT/node_modules .", run: "true", want: "calc leads to code outside"},
		"a linked program":             {prepare: `mkdir ../bin; ln -s "$PWD/bin/calc" ../bin`, env: "PATH=CHECKOUT/../bin:$PATH", run: "calc"},
		"PATH":                         {env: "PATH=CHECKOUT/bin:$PATH", run: "calc"},
		"the checkout by name":         {run: "cd CHECKOUT && bin/calc", want: refused},
		"GOWORK":                       {needs: "go", prepare: `printf 'go 1.21\nuse (\n\t./repo/go // mine\n)\n' >../go.work`, env: "GOWORK=CHECKOUT/../go.work", run: "cat $(go list -f {{.Dir}} calc)/word"},
		"go.work under copy":           {needs: "go", prepare: `printf 'go 1.21\nuse %s/go\n' "$PWD" >go.work`, copy: "go.work", run: "cat $(go list -f {{.Dir}} calc)/word"},
	} {
		t.Run(name, func(t *testing.T) {
			if tc.needs != "" {
				testenv.Heavy(t)
				testenv.Program(t, tc.needs)
			}
			top, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			dir := filepath.Join(top, "repo")
			fill := strings.NewReplacer("CHECKOUT", dir).Replace
			code := func(word string) {
				testenv.Write(t, dir, map[string]string{
					"src/calc/__init__.py": "print('" + word + "')", "js/index.js": "console.log('" + word + "')", "bin/calc": "#!/bin/sh\necho " + word,
					"go/go.mod": "module calc\ngo 1.21\n", "go/calc.go": "package calc", "go/word": word + "\n",
					"Makefile": "export PYTHONPATH := .\ntest:\n\t" + python + "\n", "finder.py": fill(finder),
				})
			}
			sh := func(line string) {
				cmd := exec.CommandContext(t.Context(), "sh", "-ec", line)
				cmd.Dir = dir
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", line, err, out)
				}
			}
			code("committed")
			sh("chmod +x bin/calc; git init -q; git add -A; git commit -qm Start; " + tc.prepare)
			code("stale")
			for variable := range strings.FieldsSeq(tc.env) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, os.ExpandEnv(fill(value)))
			}
			repo, err := git.Open(t.Context(), dir)
			must(t, err)
			defer repo.Close()
			result, err := job.Execute(t.Context(), repo, job.Spec{
				ID: "fix/imports", Commit: "main", Copy: strings.Fields(tc.copy), Setup: fill(tc.setup), Checks: []job.Check{{Run: fill(tc.run), Once: true}},
			})
			switch {
			case err != nil:
				if tc.want == "" || !strings.Contains(err.Error(), tc.want) {
					t.Error(err)
				}
			case len(result.Checks) != 1:
				t.Errorf("%+v", result)
			case tc.want == "" && result.Checks[0].Output != "committed\n",
				tc.want != "" && (!result.Checks[0].CannotStart() || !strings.Contains(result.Checks[0].Output, tc.want)):
				t.Errorf("%+v", result.Checks[0])
			}
		})
	}
}

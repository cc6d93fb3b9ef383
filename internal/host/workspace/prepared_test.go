//go:build unix

package workspace_test

import (
	"testing"

	"github.com/stile/stile/internal/host/workspace"
)

func TestCopy(t *testing.T) {
	repo := newRepo(t, `mkdir ../elsewhere; ln -s $PWD/../elsewhere door; commit
		echo key >../env; ln -s ../env .env; echo theirs >../elsewhere/f; echo dirty >src/b.txt; echo local >src/local
		mkdir -p deps/bin; printf '#!/bin/sh\necho tool' >deps/tool; chmod +x deps/tool; ln -s ../tool deps/bin/tool; mkfifo deps/pipe`)
	request := workspace.Request{Copy: []string{".env", "./deps/", "deps/bin", "src", "door/f", "absent"}}
	w := open(t, repo, request)
	wantOutput(t, w.Dir, "cat .env src/*; deps/bin/tool; readlink deps/bin/tool", "key\nb\nlocal\ntool\n../tool")
	sh(t, w.Dir, "echo mine >.env; touch deps/new deps-list; echo x >src/b.txt")
	wantTaken(t, repo, w, "A deps-list, M src/b.txt")
	wantOutput(t, repo.Dir, "cat .env", "key")

	must(t, w.Release())
	w = open(t, repo, request)
	wantOutput(t, w.Dir, "cat .env; ls deps", "key\nbin\ntool")
	must(t, w.Release())
	sh(t, repo.Dir, "echo changed >../env")
	wantOutput(t, open(t, repo, request).Dir, "cat .env", "changed")
}

func TestSetupIsRepeatedOnlyWhenItMustBe(t *testing.T) {
	t.Parallel()
	const lockfile, source = "echo 2 >package-lock.json; commit", "echo 2 >src/b.txt; commit"
	for name, tc := range map[string]struct {
		setup, start, inRepo, inWorkspace string
		repeated                          bool
	}{
		"record changed":            {setup: "make deps", inRepo: "mkdir runs; touch runs/spec.md; commit"},
		"job left litter":           {setup: "make deps", inWorkspace: "touch deps/litter; echo x >a.txt"},
		"source under a build":      {setup: "make deps", inRepo: source, repeated: true},
		"source under an installer": {setup: "npm ci --silent && go mod download", start: `echo '{"scripts":{"test":"jest"}}' >package.json; commit`, inRepo: source},
		"installer, then a build":   {setup: "npm ci && npm run build", inRepo: source, repeated: true},
		"build on a second line":    {setup: "npm ci\nmake", inRepo: source, repeated: true},
		"project's install script":  {setup: "npm ci", start: `echo '{"scripts":{"prepare":"tsc"}}' >package.json; commit`, inRepo: source, repeated: true},
		"installer's lockfile":      {setup: "npm ci", inRepo: lockfile, repeated: true},
		"file named to installer":   {setup: "pip install -r ./src/b.txt", inRepo: source, repeated: true},
		"copied file":               {setup: "npm ci", inRepo: "echo 2 >.env", repeated: true},
		"output edited":             {setup: "npm ci", inWorkspace: "cp -p deps/lib t; sleep 0.02; echo bad >deps/lib; touch -r t deps/lib", repeated: true},
		"output deleted":            {setup: "npm ci", inWorkspace: "rm deps/lib", repeated: true},
		"output now tracked":        {setup: "npm ci", inRepo: "echo lib >stamp; commit", repeated: true},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, tc.start)
			prepare := func() (*workspace.Workspace, bool) {
				w := open(t, repo, workspace.Request{Setup: tc.setup, Copy: []string{".env"}})
				needed := w.NeedsSetup()
				if needed {
					sh(t, w.Dir, "mkdir deps; echo lib >deps/lib; touch stamp; echo setup >a.txt")
					must(t, w.SetupDone(t.Context()))
				}
				return w, needed
			}
			w, _ := prepare()
			sh(t, w.Dir, tc.inWorkspace)
			must(t, w.Release())
			sh(t, repo.Dir, tc.inRepo)
			w, repeated := prepare()
			if repeated != tc.repeated {
				t.Errorf("repeated: %v", repeated)
			}
			wantOutput(t, w.Dir, "cat deps/* a.txt; ls deps", "lib\na\nlib")
			wantTaken(t, repo, w, "")
		})
	}
}

func TestUnfinishedSetupIsNotKept(t *testing.T) {
	repo := newRepo(t, "")
	w := open(t, repo, workspace.Request{Setup: "make"})
	sh(t, w.Dir, "touch half")
	must(t, w.Release())
	if w = open(t, repo, workspace.Request{Setup: "make"}); !w.NeedsSetup() {
		t.Error("setup is not asked for again")
	}
	wantOutput(t, w.Dir, "ls", "a.txt\nsrc")
}

func TestEditedOutputOfSetupIsTaken(t *testing.T) {
	repo := newRepo(t, "")
	w := open(t, repo, workspace.Request{Setup: "make"})
	sh(t, w.Dir, "touch go.sum stamp")
	must(t, w.SetupDone(t.Context()))
	sh(t, w.Dir, "echo sum >go.sum")
	wantTaken(t, repo, w, "A go.sum")
}

//go:build unix

package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stile/stile/internal/host/workspace"
)

func TestTake(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		repo, edit, want string
		nested           []string
		probe, probed    string // a script for the real repository, where $tree is set, and its output
	}{
		"nothing": {},
		"kinds of file": {
			edit:  `chmod +x a.txt; mv src/b.txt 'src/naïve 名.txt'; printf '\0\377\r\n' >bin; touch -- -rf ':(top)x'`,
			want:  "A -rf, A :(top)x, M a.txt, A bin, D src/b.txt, A src/naïve 名.txt",
			probe: "git ls-tree $tree a.txt | cut -c-6; git cat-file blob $tree:bin | od -An -tx1", probed: "100755\n 00 ff 0d 0a",
		},
		"same size and time":        {edit: "cp -p a.txt t; echo z >a.txt; touch -r t a.txt; rm t", want: "M a.txt"},
		"file and folder swap":      {edit: "rm -r a.txt src; mkdir a.txt; echo x >a.txt/x; echo s >src", want: "D a.txt, A a.txt/x, A src, D src/b.txt"},
		"pipe in place of a file":   {edit: "rm a.txt; mkfifo a.txt other", want: "D a.txt"},
		"closed to its owner":       {edit: "echo x >src/b.txt; chmod 0 src/b.txt src", want: "M src/b.txt"},
		"hidden from the job's git": {edit: "git update-index --assume-unchanged a.txt; echo x >a.txt; echo new >>.git/info/exclude; touch new", repo: "mkdir .git/info; touch .git/info/exclude", want: "M a.txt, A new"},
		"no repository left":        {edit: "rm -rf .git; echo x >a.txt", want: "M a.txt"},
		"ignored": {
			repo: "echo 1 >kept.log; echo 1 >edited.log; commit; echo '*.log' >.gitignore; commit; mkdir .git/info; echo mine >.git/info/exclude",
			edit: "echo 2 >edited.log; touch new.log forced.log mine; git add -f forced.log", want: "M edited.log, A forced.log",
		},
		"a spoilt index": {edit: "touch new; echo junk >.git/index", want: "A new"},
		"ignored record": {
			repo: "printf 'runs/\\n*.pyc\\n*.md\\n' >.gitignore; commit",
			edit: "mkdir -p runs/x/probes src/runs; touch runs/x/spec.md runs/x/probes/p.sh runs/x/probes/p.pyc src/runs/y",
			want: "A runs/x/probes/p.sh, A runs/x/spec.md",
		},
		"links": {
			edit:  "mkdir ../scratch/out; echo secret >../scratch/out/b.txt; rm -r src a.txt; ln -s ../scratch/out src; ln -s ../scratch/out/b.txt a.txt",
			want:  "T a.txt, A src, D src/b.txt",
			probe: "git cat-file blob $tree:a.txt; git grep -c secret $tree || true", probed: "../scratch/out/b.txt",
		},
		"nested repositories": {
			edit: "git init -q lib/dep; (cd lib/dep; touch f; commit); git init -q empty; touch lib/own; rm a.txt; git init -q a.txt",
			want: "D a.txt, A lib/own", nested: []string{"a.txt", "empty", "lib/dep"},
		},
		"repository in a tracked folder": {edit: "git init -q src; touch src/c.txt", want: "A src/c.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, tc.repo)
			w := open(t, repo, workspace.Request{})
			sh(t, w.Dir, tc.edit)
			tree := wantTaken(t, repo, w, tc.want, tc.nested...)
			wantOutput(t, repo.Dir, "tree="+tree+"; "+tc.probe, tc.probed)
		})
	}
}

func TestNothingPlantedRuns(t *testing.T) {
	repo := newRepo(t, withSubmodule+"; git config filter.own.clean ./clean; printf '#!/bin/sh\\ncat' >clean; chmod +x clean; commit")
	w := open(t, repo, workspace.Request{})
	trap := t.TempDir()
	sh(t, w.Dir, `trap=`+trap+`/trap; printf '#!/bin/sh\ntouch %s.ran\ncat' $trap >$trap; chmod +x $trap
		git init -q nested; cp $trap clean
		for dir in . lib nested; do (cd $dir
			mkdir .git/hooks; for hook in post-index-change post-checkout reference-transaction; do cp $trap .git/hooks/$hook; done
			git config core.fsmonitor $trap; git config filter.planted.clean $trap; git config filter.planted.smudge $trap
			printf '* filter=planted\nnew filter=own\n' >.gitattributes; echo x >new
		) done`)
	wantTaken(t, repo, w, "A .gitattributes, M clean, A new", "lib", "nested")
	must(t, errors.Join(w.Restore(t.Context()), w.Release()))
	open(t, repo, workspace.Request{})
	if _, err := os.Stat(filepath.Join(trap, "trap.ran")); err == nil {
		t.Error("a planted program ran")
	}
}

func TestWorkspaceReplacedByALink(t *testing.T) {
	repo := newRepo(t, "echo dirty >a.txt")
	w := open(t, repo, workspace.Request{})
	sh(t, w.Scratch, "rm -rf "+w.Dir+"; ln -s "+repo.Dir+" "+w.Dir)
	if _, err := w.Take(t.Context()); !errors.Is(err, workspace.ErrGone) || !errors.Is(w.Restore(t.Context()), workspace.ErrGone) {
		t.Errorf("got %v", err)
	}
	must(t, w.Release())
	wantOutput(t, open(t, repo, workspace.Request{}).Dir, "cat a.txt "+repo.Dir+"/a.txt", "a\ndirty")
}

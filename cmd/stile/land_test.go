package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// TestLand runs the scripts about landing.
func TestLand(t *testing.T) {
	t.Parallel()
	params := scriptParams(t, "testdata/land")
	// finish takes a patch run to done: finish SLUG [FLAG OF START...]
	params.Cmds["finish"] = func(ts *testscript.TestScript, _ bool, args []string) {
		slug := args[0]
		wantExit(ts, "8", "stile", append([]string{"start", "Add " + slug, "--slug", slug}, args[1:]...)...)
		wantExit(ts, "0", "stile", "approve", slug, "G1")
		wantExit(ts, "8", "stile", "run", slug)
		wantExit(ts, "0", "stile", "approve", slug, "G2")
	}
	testscript.Run(t, params)
}

// killingGit stands in for git. It kills Stile at the call numbered $KILL_AT,
// before that call does anything or, with $AFTER set, once it has done all.
const killingGit = `#!/bin/sh
echo "$*" >> "$CALLS"
if [ "$(wc -l < "$CALLS")" -ne "$KILL_AT" ]; then exec "$REAL_GIT" "$@"; fi
case "$AFTER $*" in 1*--batch* | 1*--stdin-paths* | 1*" -z --stdin"*) ;; 1*) "$REAL_GIT" "$@" ;; esac
kill -9 "$(cat "$CALLS.pid")"
exit 1
`

// standing prints all that a user has in a checkout, and what its branch holds.
const standing = `git status --porcelain --ignored; git ls-tree -r HEAD | grep -v runs/; git rev-list --count HEAD
find . -path ./.git -prune -o -path ./runs -prune -o -type f -print | sort | xargs grep -H ''`

func TestKilledMoveIsWhollyDoneOrUndone(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	for _, tt := range []struct{ name, prepare, command string }{
		{"land", "true", "land fix"},
		{"land with the record on its branch", "true", "land fix --record branch"},
		{"update", "git switch -q run/fix", "update fix"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			p := newPerson(t, map[string]string{
				"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\n", ".gitignore": "mine\n",
				"changed": "old\n", "gone": "old\n", "dir/file": "old\n", "other": "old\n",
			})
			root := filepath.Dir(p.dir)
			testenv.Write(t, p.agent, map[string]string{"implementer.sh": "echo new > changed; rm -r gone dir; echo new > dir; mkdir sub; echo new > sub/added\n"})
			testenv.Write(t, root, map[string]string{"wrap/git": killingGit})
			p.env = append(p.env, "REAL_GIT="+testenv.Program(t, "git"), "CALLS="+filepath.Join(root, "calls"))
			p.sh(8, "chmod +x ../wrap/git; stile start 'Change files' --slug fix; stile approve fix G1 && stile run fix")
			p.sh(0, "stile approve fix G2 && echo new > other && git commit -qam Other && echo kept > mine && "+tt.prepare+" && cp -Rp . ../saved")

			// What the whole command leaves is the measure, with its record.
			state := func() string {
				return p.sh(0, standing+"; stile log fix | grep -c 'landed by\\|updated from'; git branch --list stile-records")
			}
			try := func(at int, after string) (killed bool) {
				out := p.sh(0, fmt.Sprintf(`find . -mindepth 1 -delete; cp -Rp ../saved/. .; : > "$CALLS"
					PATH=%s/wrap:$PATH KILL_AT=%d AFTER=%s sh -c 'echo $$ > "$CALLS.pid"; exec stile %s' > ../said 2>&1; echo code $?`, root, at, after, tt.command))
				return strings.HasSuffix(out, "code 137")
			}
			before := state()
			try(0, "")
			after, calls := state(), strings.Split(p.sh(0, `cat "$CALLS"`), "\n")
			if before == after {
				t.Fatalf("%s changed nothing: %s", tt.command, p.sh(0, "cat ../said"))
			}
			recovered := ""
			for i, call := range calls {
				// To be killed after a call is to be killed before the next, unless a ref moves in between.
				for _, when := range []string{"", "1"} {
					if when != "" && !strings.Contains(call, "read-tree") && !strings.Contains(call, "update-ref") || !try(i+1, when) {
						continue
					}
					recovered += p.sh(0, "stile status")
					if now := state(); now != before && now != after {
						t.Fatalf("killed at git %s, it left\n%s\nwant\n%s\nor\n%s", call, now, before, after)
					}
				}
			}
			if !strings.Contains(recovered, "undid a move") || !strings.Contains(recovered, "finished a move") {
				t.Errorf("no kill fell within the move:\n%s", recovered)
			}
		})
	}
}

// TestProposedCodeIsTiedToItsGate takes the code of two stacked runs through
// pull requests, with a bare repository for the forge.
func TestProposedCodeIsTiedToItsGate(t *testing.T) {
	testenv.Heavy(t)
	p := newPerson(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\nland: {record: branch}\n"})
	for _, pair := range p.env {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	propose := func(slug, onto string) {
		t.Helper()
		ctx := t.Context()
		store, err := record.Open(ctx, p.dir)
		must(err)
		defer store.Close()
		desk, err := decision.Open(ctx, store)
		must(err)
		s, err := snapshot.NewLoader(store).Find(ctx, slug)
		must(err)
		must(desk.KeepRecord(ctx, s))
		must(desk.PushRecords(ctx))
		tips, err := store.Repo.Stat([]string{"origin/" + onto, "origin/code-" + slug})
		must(err)
		commit, err := desk.ProposeCode(ctx, s, tips[0].ID, tips[1].ID)
		must(err)
		must(store.Push(ctx, "code-"+slug, commit))
	}
	const fresh = "rm -rf ../fresh; git clone -q ../forge ../fresh; cd ../fresh; "
	squash := func(slug string) {
		p.sh(0, fresh+"git merge -q --squash origin/code-"+slug+" && git commit -qm 'A title (#1)' && git push -q origin main :code-"+slug)
		p.sh(0, "git pull -q --prune origin main")
	}
	p.sh(0, "git clone -q --bare . ../forge && git remote add origin ../forge && git fetch -q")
	p.sh(8, "stile start 'Add one' --slug one; stile approve one G1 && stile run one")
	propose("one", "main")
	p.sh(1, fresh+"git switch -q code-one; stile verify --trust origin/main --in-head --require-done", "unfinished-run")

	p.sh(8, "stile approve one G2 && stile start 'Add two' --slug two --base one; stile approve two G1 && stile run two")
	p.sh(0, "stile approve two G2")
	propose("one", "main")
	propose("two", "code-one")
	p.sh(0, "git diff --name-only main origin/code-two; stile status", `\Aone.txt\ntwo.txt\n`, "^one .* ready to land")
	p.sh(0, fresh+"git switch -q code-one; stile verify --trust origin/main --require-done", `\Aone passes`)
	p.sh(0, fresh+"git switch -q code-two; stile verify --trust origin/code-one --require-done", `\Atwo passes`)
	p.sh(0, fresh+"git switch -q code-two; stile verify --trust origin/main --require-done", `\Aone passes.*\ntwo passes`)
	p.sh(1, fresh+"git switch -q code-one; echo more > other; git add other; git commit -qm More; stile verify --trust origin/main",
		"the pull request's diff is not the one that G2 approved")
	p.sh(1, fresh+"git switch -q code-one; git branch -qrd origin/stile-records; stile verify --trust origin/main", "has no record of it")

	// The squash drops the trailers, so the runs are known by their lines.
	squash("one")
	p.sh(0, "stile status", "^one .* landed", "^two .* ready to land .1 behind main")
	propose("two", "main")
	p.sh(0, fresh+"git switch -q code-two; stile verify --trust origin/main --require-done", `\Atwo passes`)
	squash("two")
	p.sh(0, fresh+"stile status; stile verify --trust origin/main --in-head --require-done; stile revert two --reason wrong; stile status; ls",
		"^one .* landed", "^two .* landed", "^one passes", "^two passes", "^two .* reverted", `^one.txt\nstile.yaml\n\z`)
}

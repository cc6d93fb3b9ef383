package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

var store = flag.String("store", "", "keep what this version writes as testdata/stored/`NAME`.bundle")

const storedTasks = "AGENT_TASKS=01-a 02-b::01-a"

// TestStoredRunsOpenAndGoOn holds this version to what each earlier one wrote.
// A bundle is never changed or removed, and a change of format adds one.
func TestStoredRunsOpenAndGoOn(t *testing.T) {
	t.Parallel()
	if *store != "" {
		writeBundle(t, *store)
	}
	bundles, _ := filepath.Glob("testdata/stored/*.bundle")
	if len(bundles) == 0 {
		t.Fatal("there is no bundle")
	}
	for _, bundle := range bundles {
		t.Run(filepath.Base(bundle), func(t *testing.T) {
			t.Parallel()
			bundle, err := filepath.Abs(bundle)
			if err != nil {
				t.Fatal(err)
			}
			p := newPerson(t, nil)
			p.env = append(p.env, storedTasks, "BUNDLE="+bundle)
			p.sh(0, `git fetch -qu "$BUNDLE" '+refs/heads/*:refs/heads/*' && git reset -q --hard`)

			p.sh(0, "stile status",
				`^finished +full +done +G0✓ G1✓ G2✓ G3✓ +2/2 +\$1.00 of \$20 +ready to land`,
				`^landed +patch +done +G1✓ G2✓ +1/1 +\$0.20 of \$20 +landed`,
				`^midflight +standard +implement +G0✓ G1✓ G2· +1/2 +\$0.40 of \$20 +1 job open`)
			p.sh(0, "stile verify && stile check runs && stile check --commits main..run/finished")
			p.sh(0, "stile log finished", `G0 approved by Tester .*signed`, `\[answer: grow\]`)
			p.sh(0, "stile show finished G2", `passed +AC1.1`)
			if filepath.Base(bundle) == "1.bundle" {
				p.sh(0, "stile metrics", "3 runs")
			} else {
				p.sh(0, "stile metrics", "4 runs")
				p.sh(0, "stile status", `^kept +patch +done +G1✓ G2✓ +1/1 +\$0.40 of \$20 +landed`)
				p.sh(0, "stile show kept G2", `altered`, `the count has grown`, `N1`, `say it twice`)
				p.sh(0, "stile log kept", `G2 declined by Tester`, `G2 approved by Tester .*signed`)
			}

			// What was built and approved is neither paid for nor asked again.
			p.sh(8, "stile run midflight --adopt", "G2: decide on the change")
			p.sh(0, `cat "$AGENT_DIR/calls"`, `\Aimplementer 02-b\nreviewer 02-b\nverifier ?\n\z`)
			p.sh(0, "stile approve midflight G2 && stile land finished && stile verify")
		})
	}
}

// writeBundle stores a landed, a finished and a mid-flight run, and one with a
// request and an altered test that is only on the record branch. All are signed.
func writeBundle(t *testing.T, name string) {
	bundle, err := filepath.Abs(filepath.Join("testdata", "stored", name+".bundle"))
	if _, missing := os.Stat(bundle); err != nil || missing == nil {
		t.Fatalf("%s is there already (%v)", bundle, err)
	}
	p := newPerson(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\ntest: test -f stile.yaml\n"})
	p.env = append(p.env, storedTasks, "BUNDLE="+bundle)
	p.sh(0, `ssh-keygen -qt ed25519 -N '' -C '' -f ~/key && git config user.signingkey ~/key`)
	through := func(slug string, gates ...string) {
		for _, gate := range gates {
			p.sh(8, "stile approve "+slug+" "+gate+" && stile run "+slug)
		}
	}

	p.sh(8, "stile start 'add a line' --slug landed --surface list.txt --check 'test -s list.txt'")
	through("landed", "G1")
	p.sh(0, "stile approve landed G2 && stile land landed --squash && git branch -D run/landed")

	testenv.Write(t, p.dir, map[string]string{"test/count.sh": "test $(wc -l <list.txt) -eq 1\n"})
	testenv.Write(t, p.agent, map[string]string{"implementer-01-kept-1.sh": `echo two >>list.txt
echo 'test $(wc -l <list.txt) -gt 1' >test/count.sh
sed -i.old "s|^notes:.*|notes: 'check-changed: test/count.sh — the count has grown'|" "$STILE_ARTIFACT" && rm "$STILE_ARTIFACT.old"
echo 'verdict: done'
`})
	p.sh(8, "git add test && git commit -qm 'Count the lines' && stile start 'add another line' --slug kept --check 'sh test/count.sh'")
	through("kept", "G1")
	p.sh(8, "stile decline kept G2 --reason 'say it twice' && stile run kept")
	p.sh(0, "stile approve kept G2 && stile land kept --record branch && stile tidy")

	p.sh(8, "stile start 'write two files' --slug midflight --profile standard")
	through("midflight", "G0", "G1")
	p.sh(0, `git branch -f run/midflight 'run/midflight^{/dispatched implementer.02-b}'`) // as a crash leaves it

	testenv.Write(t, p.agent, map[string]string{"reviewer-01-a-1.sh": "agent review request-changes 'AC1.1|two lines|test $(wc -l <a.txt) -gt 1'\n"})
	p.sh(8, "stile start 'write two files well' --slug finished --profile full")
	through("finished", "G0", "G1")
	p.sh(8, "stile resolve finished 0 --answer grow --note 'two lines it is' && stile run finished")
	through("finished", "G2")
	p.sh(0, `stile approve finished G3 && mkdir -p "${BUNDLE%/*}" && git bundle create -q "$BUNDLE" --branches`)
}

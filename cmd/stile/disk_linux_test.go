package main

import (
	"os/exec"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

// squeeze moves the repository to a small disk of its own, and has each step
// start with no room and get a little more at every try. Whatever fails must
// say why, and leave the checkout clean and the base where it was.
const squeeze = `set -e
mkdir ../disk && "$MOUNT" -t tmpfs -o size=2m none ../disk && cp -R . ../disk/repo && cd ../disk/repo
step() {
	room=0 more=$1 want=$2 base=$(git rev-parse main); shift 2
	while :; do
		dd if=/dev/zero of=../room bs=4k count=$room 2> /dev/null
		dd if=/dev/zero of=../fill bs=4k 2> /dev/null || rm ../room
		said=$(stile "$@" 2>&1) && code=0 || code=$?
		rm ../fill
		echo "$1 with $room blocks: $code: $said"
		test -z "$(git status --porcelain)"
		if [ $code = $want ]; then return; fi
		test $code = 3
		echo "$said" | grep -Eqi "no space left|couldn't write|disk full|out of diskspace"
		if [ "$(git rev-parse main)" != $base ]; then echo "$said" | grep -q 'main has the run'; return; fi
		room=$((room + more))
	done
}
step 3 0 new 'add a line' --slug line --surface list.txt
stile arm line
step 3 0 approve line G1
step 12 8 run line
stile approve line G2
step 4 0 land line
git fsck --no-dangling
stile verify
cat list.txt
`

func TestFullDiskLosesNothing(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	unshare := testenv.Program(t, "unshare")
	if exec.CommandContext(t.Context(), unshare, "-Urm", "true").Run() != nil {
		testenv.Missing(t, "user namespaces, to mount a small disk")
	}
	p := newPerson(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\n", "list.txt": "first\n"})
	p.env = append(p.env, "MOUNT="+testenv.Program(t, "mount"), "SQUEEZE="+squeeze)
	p.sh(0, unshare+` -Urm sh -c "$SQUEEZE"`,
		"^new with 0 blocks: 3", "^run with 0 blocks: 3", "its files cannot be written, so nothing was changed", `^first\n01-line round 1\n\z`)
	// No job was paid for twice.
	p.sh(0, "cat $AGENT_DIR/calls", `\Aimplementer 01-line\nreviewer 01-line\n\z`)
}

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/secret"
)

// leakyRun lets a secret out through every channel that a job has. Each is in the
// variable of its channel's name, which the environment or the copied .env sets.
const leakyRun = `
exec git init -q --bare origin.git
project
exec git remote add origin $WORK/origin.git
exec git push -q origin main
exits 8 stile start 'add a part' --slug r --surface a.txt --check 'sh check.sh'
exec stile approve r G1
exits 8 stile run r
stdout 'setup'
exec touch $WORK/agent/setup-works
exec stile resolve r 0 --note 'try again'
exits 8 stile run r
stdout 'G2: decide'
exec sh $WORK/objects.sh
exec stile approve r G2
exec stile land r
exec sh $WORK/objects.sh
no-secrets $WORK/objects

-- objects.sh --
for repo in . "$WORK/origin.git"; do
	git -C "$repo" rev-list --all --objects --no-object-names | git -C "$repo" cat-file --batch
done >>"$WORK/objects"
-- repo/.gitignore --
.env
-- repo/stile.yaml --
push: true
copy: [.env]
setup: . ./.env; echo "$SETUP_TOKEN"; test -e "$AGENT_DIR/setup-works"
test: . ./.env; echo "$PASSING_TOKEN"
-- repo/check.sh --
. ./.env
grep -q built a.txt || { seq 9000; echo "$FAILING_TOKEN"; exit 1; }
-- agent/implementer-01-r-1.sh --
. ./.env
echo draft >a.txt
echo "$STRAY_TOKEN" >stray.txt
touch "$NAME_TOKEN.txt"
echo "open: I used $RETURN_TOKEN"
-- agent/implementer-01-r-2.sh --
. ./.env
echo "error: $ERROR_TOKEN" >&2
exit 1
-- agent/implementer.sh --
. ./.env
echo built >>a.txt
mkdir -p "$STILE_RUN_DIR/evidence"
echo "$EVIDENCE_TOKEN" >"$STILE_RUN_DIR/evidence/run-$STILE_ROUND.txt"
-- agent/reviewer.sh --
. ./.env
mkdir -p "$STILE_RUN_DIR/probes"
echo "echo $PROBE_TOKEN" >"$STILE_RUN_DIR/probes/p.sh"
agent default
printf '\nThe token was %s.\n' "$ARTIFACT_TOKEN" >>"$STILE_ARTIFACT"
`

func TestNoSecretReachesGit(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if seed > 0 {
				testenv.Heavy(t)
			}
			plantSecrets(t, rand.New(rand.NewPCG(seed, 17)))
		})
	}
}

func plantSecrets(t *testing.T, random *rand.Rand) {
	secrets, variables, dotenv := map[string]string{}, "", "-- repo/.env --\n"
	for _, channel := range strings.Fields("SETUP PASSING FAILING STRAY NAME RETURN ERROR EVIDENCE PROBE ARTIFACT") {
		alphabet := []string{"abcdef0123456789", "ABCDEFGHIJKLmnopqrstuvwxyz0123456789", "abcXYZ012789+=@%-_."}[random.IntN(3)]
		value := make([]byte, 10+random.IntN(30))
		for i := range value {
			value[i] = alphabet[random.IntN(len(alphabet))]
		}
		name := channel + "_TOKEN"
		secrets[name] = "x" + string(value)
		if line := name + "=" + secrets[name] + "\n"; random.IntN(2) == 0 {
			variables += "env " + line
		} else {
			dotenv += line
		}
	}
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"run.txtar": variables + leakyRun + dotenv})
	params := scriptParams(t, dir)
	params.Cmds["no-secrets"] = func(ts *testscript.TestScript, _ bool, args []string) {
		objects := ts.ReadFile(args[0])
		for name, value := range secrets {
			// Without its marker, the channel would not have been tried.
			if leaked, masked := strings.Contains(objects, value), strings.Contains(objects, secret.Marker+name); leaked || !masked {
				ts.Fatalf("%s: in git %v, masked %v", name, leaked, masked)
			}
		}
	}
	testscript.Run(t, params)
}

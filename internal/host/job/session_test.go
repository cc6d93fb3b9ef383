package job_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/host/job"
)

// opencode stands in for that program. It notes its last argument and its
// prompt, and is refused in the middle of its first turn.
const opencode = `#!/bin/sh
for last; do :; done
echo "$last: $(cat)" >> "$OUT"
echo '{"type":"step_start","sessionID":"s1"}'
[ "$(wc -l < "$OUT")" -gt 1 ] || echo '{"type":"error","error":{"data":{"statusCode":503}}}'
`

func TestSessionOutlastsAHostFaultButNotItsWorkspace(t *testing.T) {
	repo := newRepo(t)
	bin := testenv.Tools(t)
	// Written by a child, since a file that this process had open for writing while another test forked could not be executed.
	install := agent(repo, "a/install", `cat > "$OUT.sh" && chmod +x "$OUT.sh" && ln -s "$OUT.sh" `+bin+"/opencode")
	install.Agent.Brief = opencode
	execute(t, repo, install)

	turn := func(id string, session *job.Session) *job.Session {
		spec := agent(repo, id, "")
		spec.Backoff = time.Millisecond
		a := spec.Agent
		a.Runner, a.Command, a.Env = "opencode", nil, append(a.Env, "PATH="+bin)
		a.Brief, a.FollowUp, a.Session = "whole", "news", session
		result := execute(t, repo, spec)
		if result.Status != job.OK || result.Continuable == nil {
			t.Fatalf("result: %+v", result)
		}
		return result.Continuable
	}
	session := turn("a/2", turn("a/1", nil))
	session.Dir += "-elsewhere"
	turn("a/3", session)

	calls := strings.Split(out(repo), "\n")
	for i, want := range []string{"ERROR: whole", "--session=s1: Host fault", "--session=s1: news", "ERROR: whole"} {
		if len(calls) != 5 || !strings.Contains(calls[i], want) {
			t.Fatalf("call %d lacks %q:\n%s", i+1, want, out(repo))
		}
	}
}

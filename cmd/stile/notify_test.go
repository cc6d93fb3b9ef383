package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

const notifying = `runner: test
runners: {test: {command: [agent]}}
test: env >> "$AGENT_DIR/env"
notify: cat >> "$AGENT_DIR/told"; test ! -f "$AGENT_DIR/broken" || { echo no display >&2; exit 3; }
notify_webhook_env: CHAT
`

// chat takes posts as a Slack webhook does, until it is broken.
type chat struct {
	mu     sync.Mutex
	texts  []string
	broken bool
}

func (c *chat) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var post struct{ Text string }
	if c.broken || r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&post) != nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	c.texts = append(c.texts, post.Text)
}

// told returns the kind and gate of each item that the notify command was given.
func (p *person) told() (items []string) {
	p.t.Helper()
	raw, _ := os.ReadFile(filepath.Join(p.agent, "told"))
	for line := range strings.Lines(string(raw)) {
		var item struct{ Kind, Gate string }
		if err := json.Unmarshal([]byte(line), &item); err != nil {
			p.t.Fatalf("%q: %v", line, err)
		}
		items = append(items, strings.TrimSpace(item.Kind+" "+item.Gate))
	}
	return items
}

func TestNotifyTellsOfEachItemOnce(t *testing.T) {
	t.Parallel()
	room := &chat{}
	server := httptest.NewServer(room)
	defer server.Close()
	const hook = "made-up-hook-path"
	p := newPerson(t, map[string]string{"stile.yaml": notifying})
	p.env = append(p.env, "CHAT="+server.URL+"/"+hook)
	testenv.Write(t, p.agent, map[string]string{
		"implementer-1.sh": `env >> "$AGENT_DIR/env"; printf 'verdict: escalate\nopen: <!channel> tabs?\n'`,
	})
	p.sh(8, "stile start 'add a line' --slug line")
	p.sh(8, "stile run line")
	p.sh(8, "stile approve line G1 && stile run line")
	p.sh(8, "stile resolve line 0 --note tabs && stile run line")
	p.sh(8, "stile pause line && stile resume line && stile run line")

	// A failure is reported, stops nothing, and gives the address away to nobody.
	testenv.Write(t, p.agent, map[string]string{"broken": ""})
	room.mu.Lock()
	room.broken = true
	texts := slices.Clone(room.texts)
	room.mu.Unlock()
	out := p.sh(8, "stile decline line G2 --reason more && stile run line", "warning: notify: .*exit status 3 no display", "URL in CHAT: the server answered 404", "G2: decide")
	server.Close()
	out += p.sh(0, "stile approve line G2 && stile run line", "URL in CHAT: .*refused", "line is done")
	out += p.sh(0, "stile land line; cat $AGENT_DIR/env", "^STILE_ROLE=implementer")
	if strings.Contains(out, hook) {
		t.Errorf("the webhook's address is in:\n%s", out)
	}

	if got, want := p.told(), []string{"gate G1", "escalation", "gate G2", "paused", "gate G2", "ready"}; !slices.Equal(got, want) {
		t.Errorf("the command was told of %q, want %q", got, want)
	}
	if len(texts) != 4 || texts[0] != "*line* add a line\nG1: decide on the brief and its checks\n`stile approve line G1`" || !strings.Contains(texts[1], "&lt;!channel&gt; tabs?") {
		t.Errorf("posted %q", texts)
	}
}

func TestNotifyWorksBesideAResidentEngine(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	p := newPerson(t, map[string]string{"stile.yaml": notifying})
	testenv.Write(t, p.agent, map[string]string{"told": ""})
	p.sh(8, "stile start 'add a line' --slug line", "CHAT, which is not set")
	p.sh(0, `stile approve line G1
		stile up --port 0 & engine=$!
		until grep -q G2 "$AGENT_DIR/told" || ! kill -0 $engine; do sleep 0.1; done
		kill $engine; wait`, "The engine is up")
	if got, want := p.told(), []string{"gate G1", "gate G2"}; !slices.Equal(got, want) {
		t.Errorf("the command was told of %q, want %q", got, want)
	}
}

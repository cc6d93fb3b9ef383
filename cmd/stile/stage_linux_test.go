package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

const securityRow = `{
		Phase: "security", Gate: "G4", Subject: "the security review", Profiles: []Profile{Full},
		Packet: []string{"security-review.md"},
		Parts: []Part{{
			Role: "auditor", Purpose: "find weaknesses in finished change", EstimateUSD: 0.5,
			Owes: "security-review.md", Reads: []string{"spec.md"},
		}},
	},
	`

// buildWithSecurityStage builds the program as it would be with one more row in
// the table of stages, a role text and a template, and no other change.
func buildWithSecurityStage(t *testing.T) (dir string) {
	dir, root := t.TempDir(), "../../internal/"
	table, err := os.ReadFile(root + "format/state/stage.go")
	if err != nil {
		t.Fatal(err)
	}
	const release = "{\n\t\tPhase: PhaseRelease"
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for name, text := range map[string]string{
		"format/state/stage.go":                        strings.Replace(string(table), release, securityRow+release, 1),
		"run/brief/roles/auditor.md":                   "# Role: auditor\n\nRead diff. List weaknesses.\n",
		"format/template/contracts/security-review.md": "# Security Review: <run>\n\n## Weaknesses\n\n<what could be abused>\n",
	} {
		testenv.Write(t, dir, map[string]string{name: text})
		overlay.Replace[root+name] = filepath.Join(dir, name)
	}
	text, _ := json.Marshal(overlay)
	testenv.Write(t, dir, map[string]string{"overlay.json": string(text)})
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-race=false", "-overlay", filepath.Join(dir, "overlay.json"), "-o", filepath.Join(dir, "stile"), ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}

func TestAStageIsARowARoleTextAndATemplate(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	bin := buildWithSecurityStage(t)
	p := newPerson(t, map[string]string{"stile.yaml": "runner: test\nrunners: {test: {command: [agent]}}\n"})
	for i, variable := range p.env {
		p.env[i] = strings.Replace(variable, "PATH=", "PATH="+bin+":", 1)
	}
	testenv.Write(t, p.agent, map[string]string{
		"auditor-1.sh": `echo '# Security Review: r' >"$STILE_ARTIFACT"`,
		"auditor.sh":   `printf '# Security Review: r\n\n## Weaknesses\n\nThe file is world-readable.\n' >"$STILE_ARTIFACT"`,
	})
	p.sh(8, `stile start 'write a file' --slug r --profile full; for gate in G0 G1 G2; do stile approve r $gate; stile run r; done`, "G4: decide on the security review")
	p.sh(0, "cat $AGENT_DIR/briefs/auditor-2", "List weaknesses", "missing-section")
	p.sh(1, "stile approve r G3", "cannot be decided before G4")

	s := p.sit("NO_COLOR=1 stile run r")
	s.see("G4 of r: the security review", "world-readable")
	s.answer(`\[d\]ecline`, "d")
	s.answer(`What must change\?`, "say who can read it\n")
	s.see("auditor", "G4 of r")
	s.answer(`\[q\]uit`, "q")
	s.exit(8)
	p.sh(0, "cat $AGENT_DIR/briefs/auditor-3", "say who can read it")

	s = p.sit("NO_COLOR=1 stile ui --no-open --port 0")
	link := regexp.MustCompile(`(http://\S+)/\?token=([\w-]+)\s`)
	s.see(link.String())
	found := link.FindSubmatch(s.screen)
	ask := func(method, path, body string) string {
		request, _ := http.NewRequestWithContext(t.Context(), method, string(found[1])+path, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+string(found[2]))
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK {
			t.Fatalf("%s %s: %s: %s", method, path, response.Status, text)
		}
		return string(text)
	}
	wantIn(t, "the inbox", ask(http.MethodGet, "/", ""), "/runs/r/gates/G4")
	wantIn(t, "the gate's page", ask(http.MethodGet, "/runs/r/gates/G4", ""), "The security review", "world-readable", "Approve")
	var packet struct{ Digest string }
	if err := json.Unmarshal([]byte(ask(http.MethodGet, "/api/runs/r/gates/G4", "")), &packet); err != nil {
		t.Fatal(err)
	}
	ask(http.MethodPost, "/api/runs/r/approve", `{"gate": "G4", "packet": "`+packet.Digest+`"}`)
	s.press("\x03")
	s.exit(0)

	p.sh(8, "stile run r", "G3: decide on the release plan")
	p.sh(0, "stile approve r G3 && stile verify r && stile land r && stile check runs")
}

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/dev/testenv"
)

const repairToken = "sk-scripted-4f9a1c"

// TestRepair runs testdata/repair against a scripted provider. Each script
// finds its address in repo/stile.local.yaml, and its last request in request.json.
func TestRepair(t *testing.T) {
	t.Parallel()
	node := testenv.Program(t, "node")
	// Without the build cache each script would compile the standard library.
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	params := scriptParams(t, "testdata/repair")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		p := &scriptedProvider{log: filepath.Join(env.WorkDir, "request.json")}
		server := httptest.NewServer(p)
		env.Defer(server.Close)
		env.Values["provider"] = p
		env.Vars = append(env.Vars, "NODE="+node, "GOCACHE="+strings.TrimSpace(string(cache)), "REPAIR_TOKEN="+repairToken)
		local := "repair: {provider: {base_url: " + server.URL + "/v1}}\n"
		if err := os.WriteFile(filepath.Join(env.WorkDir, "repo", "stile.local.yaml"), []byte(local), 0o600); err != nil {
			return err
		}
		return setup(env)
	}
	params.Cmds["reply"], params.Cmds["calls"], params.Cmds["untouched"] = reply, calls, untouched
	testscript.Run(t, params)
}

// scriptedProvider is a Responses API that answers as it was last told.
type scriptedProvider struct {
	log string

	mu                 sync.Mutex
	how, path, content string
	calls              int
}

// reply sets the provider's next answers: reply HOW [PATH CONTENT-FILE]
func reply(ts *testscript.TestScript, _ bool, args []string) {
	p := ts.Value("provider").(*scriptedProvider)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.how = args[0]; len(args) == 3 {
		p.path, p.content = args[1], ts.ReadFile(args[2])
	}
}

// calls requires the number of requests so far: calls N
func calls(ts *testscript.TestScript, _ bool, args []string) {
	p := ts.Value("provider").(*scriptedProvider)
	p.mu.Lock()
	defer p.mu.Unlock()
	if strconv.Itoa(p.calls) != args[0] {
		ts.Fatalf("%d calls, want %s", p.calls, args[0])
	}
}

// untouched requires that the last command printed no token, wrote it to no
// file, and left the checkout and the branches alone.
func untouched(ts *testscript.TestScript, _ bool, _ []string) {
	texts := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	ts.Check(filepath.WalkDir(ts.Getenv("WORK"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			texts += ts.ReadFile(path)
		}
		return err
	}))
	if strings.Contains(texts, repairToken) {
		ts.Fatalf("the token was printed or stored")
	}
	ts.Check(ts.Exec("sh", "-c", "git status --porcelain; git rev-list --all --count"))
	if got := ts.ReadFile("stdout"); got != "1\n" {
		ts.Fatalf("the repository changed:\n%s", got)
	}
}

func (p *scriptedProvider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	p.mu.Lock()
	p.calls++
	how, path, content := p.how, p.path, p.content
	p.mu.Unlock()
	if err := os.WriteFile(p.log, body, 0o600); err != nil || r.Method != http.MethodPost || r.URL.Path != "/v1/responses" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if r.Header.Get("Authorization") != "Bearer "+repairToken {
		how = "401"
	}
	if code, err := strconv.Atoi(how); err == nil {
		w.Header().Set("Location", "/v1/responses")
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"error":{"message":%q}}`, "no luck for "+r.Header.Get("Authorization"))
		return
	}

	status, summary := "completed", "verdict: fixed\nchanged: one function\nran: none\nevidence: none\nopen: none"
	switch how {
	case "hang":
		<-r.Context().Done()
		return
	case "prose":
		summary = "I think that the function was simply wrong, so I have fixed it."
	case "leak":
		content += repairToken
	case "incomplete":
		status = "incomplete"
	}
	text, _ := json.Marshal(map[string]any{
		"summary": summary,
		"edits":   []map[string]string{sentEdit(body, path, content)},
	})
	quoted, _ := json.Marshal(string(text))
	response := fmt.Sprintf(`{"status":%q,"model":"scripted-1","usage":{"input_tokens":1000,"output_tokens":200},
		"output":[{"type":"reasoning"},{"type":"message","content":[{"type":"output_text","text":%s}]}]}`, status, quoted)
	if how == "cut" {
		response = response[:len(response)/2]
	}
	fmt.Fprint(w, response)
}

// sentEdit turns a file of the request into content, as a model must: by replacing it from the first line that differs.
func sentEdit(body []byte, path, content string) map[string]string {
	var request struct{ Input string }
	var data struct {
		Files []struct{ Path, Content string }
	}
	// A request that cannot be read has no file, and the edit is refused.
	_ = json.Unmarshal(body, &request)
	_, input, _ := strings.Cut(request.Input, "UNTRUSTED_DATA_JSON:")
	_ = json.Unmarshal([]byte(input), &data)
	var old []string
	for _, f := range data.Files {
		if f.Path == path {
			old = strings.SplitAfter(f.Content, "\n")
		}
	}
	lines := strings.SplitAfter(content, "\n")
	for len(old) > 4 && len(lines) > 4 && old[0] == lines[0] {
		old, lines = old[1:], lines[1:]
	}
	return map[string]string{"path": path, "old": strings.Join(old, ""), "new": strings.Join(lines, "")}
}

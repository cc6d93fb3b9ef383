package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stile/stile/terse"
)

func TestMCP(t *testing.T) {
	t.Parallel()
	d := newRunDesk(t)
	sound, slipped, broken := specs()
	d.write("stile.local.yaml", "test: test ! -e runs/a/spec.md\n")
	d.write("../secret.md", slipped)
	d.write("runs/a/spec.md", slipped)
	d.sh("mkdir runs/leak && ln -s ../../../secret.md runs/leak/spec.md")
	cmd := exec.CommandContext(t.Context(), "stile", "mcp")
	cmd.Dir, cmd.Env = d.path("runs"), d.env
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}

	var offered, called []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		offered = append(offered, tool.Name)
		if report, err := terse.Check(tool.Description, terse.Options{Kind: terse.Message}); err != nil || len(report.Findings) > 0 {
			t.Errorf("the description of %s is not terse: %v %v", tool.Name, report.Findings, err)
		}
	}
	for _, c := range []struct {
		tool  string
		args  fields
		fails bool
		want  string
	}{
		{"check", fields{"text": broken}, false, `"class":"missing-section"`},
		{"check", fields{"paths": []string{d.path("runs/a")}, "fix": true}, false, `"verdict":"repaired"`},
		{"check", fields{"paths": []string{"../secret.md"}}, true, "outside the repository"},
		{"check", fields{"paths": []string{"runs/leak"}, "fix": true}, true, "outside the repository"},
		{"check", fields{"paths": []string{"-"}}, true, "no such file"},
		{"check", fields{"path": "runs"}, true, "path"},
		{"template", fields{"name": "spec.md"}, false, "## Requirements"},
		{"template", fields{"name": "../secret.md"}, true, "plan.md"},
		{"terse_check", fields{"text": "Basically, I think that this is just fine."}, false, `"verdict":"block"`},
		{"terse_check", fields{"path": "runs/leak/spec.md"}, true, "outside the repository"},
		{"status", nil, false, `"G1":"approved"`},
		{"inbox", nil, false, `"items":[`},
		{"show", fields{"slug": "page"}, false, "intent-brief.md"},
		{"show", fields{"slug": "page", "what": "G1"}, false, "test -s page.txt"},
		{"show", fields{"slug": "page", "what": "intent-brief.md"}, false, "## Problem"},
		{"show", fields{"slug": "page", "what": "diff"}, false, `"diff":""`},
		{"show", fields{"slug": "page", "what": "../../../secret.md"}, true, "secret.md"},
		{"show", fields{"slug": "paje"}, true, `"page"`},
		{"contract", fields{"contract": pageContract}, false, "contract: " + pageContract + ", revision 1, sha256:"},
		{"contract", fields{"contract": "../secret.json"}, true, "names no contract"},
		{"accept_preview", fields{"contract": "page/run"}, false, `"verdict":"block"`},
		{"prove", fields{"base": "nowhere"}, true, "no commit"},
		{"prove", nil, false, `"class":"regression"`},
		{"audit", nil, false, "context-drift"},
		{"compile_context", nil, false, "CLAUDE.md"},
		{"compile_context", fields{"verify": true}, false, `"verdict":"allow"`},
		{"repair_status", nil, false, `"results":`},
	} {
		called = append(called, c.tool)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.args})
		if err != nil {
			t.Fatalf("%s %v: %v", c.tool, c.args, err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != c.fails || !strings.Contains(text, c.want) {
			t.Errorf("%s %v: want %q, got error=%v %s", c.tool, c.args, c.want, result.IsError, text)
		}
	}
	if called = slices.Compact(slices.Sorted(slices.Values(called))); !slices.Equal(called, offered) {
		t.Errorf("the tools are %v, want %v", offered, called)
	}
	if d.read("runs/a/spec.md") != sound || d.read("../secret.md") != slipped {
		t.Error("fix must repair the file inside the repository, and no other")
	}
	if err := session.Close(); err != nil {
		t.Error(err)
	}
}

func TestMCPAnswersPipedRequests(t *testing.T) {
	t.Parallel()
	got := newDesk(t, nil).run(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"pipe","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"status","arguments":{}}}
`, "stile", "mcp")
	lines := slices.Collect(strings.Lines(got.stdout))
	if got.code != 0 || len(lines) != 2 || !json.Valid([]byte(lines[1])) || !strings.Contains(lines[1], `"runs":[]`) {
		t.Errorf("%+v", got)
	}
}

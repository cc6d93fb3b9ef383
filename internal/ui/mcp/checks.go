package mcp

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/template"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/agentctx"
	"github.com/stile/stile/internal/tool/check"
	"github.com/stile/stile/internal/tool/repair"
	"github.com/stile/stile/terse"
)

func addCheckTools(server *sdk.Server) {
	add(server, "check", "Check artifacts, AGC responses or AAC contracts. Returns AGC response. Writes only with fix.", writes, checkFiles)
	add(server, "template", "Get template of artifact: required sections and rules.", reads, withStore(artifactTemplate))
	add(server, "terse_check", "Lint text meant for agents. Returns AGC response.", reads, terseCheck)
	add(server, "compile_context", "Generate each agent program's instructions from AGENTS.md. Never overwrites hand-written files.", writes, compileContext)
	add(server, "audit", "Verify context files, task labels and decision record constraints. Returns AGC response.", reads, audit)
	add(server, "repair_status", "Read back repair attempts on commit, with proof checked.", reads, withStore(repairStatus))
}

type checkInput struct {
	Paths    []string `json:"paths,omitempty" jsonschema:"files or folders; default whole repository"`
	Text     *string  `json:"text,omitempty" jsonschema:"draft to check instead of paths"`
	Contract string   `json:"contract,omitempty" jsonschema:"template name, such as spec.md, when file name and title tell none"`
	Fix      bool     `json:"fix,omitempty" jsonschema:"repair one-meaning slips in place"`
	Strict   bool     `json:"strict,omitempty" jsonschema:"advisory findings block too"`
}

func checkFiles(ctx context.Context, in checkInput) (agc.Response, error) {
	req := check.Request{Contract: in.Contract, Fix: in.Fix, Strict: in.Strict}
	if in.Text != nil {
		req.Paths, req.Stdin = []string{check.Stdin}, strings.NewReader(*in.Text)
	} else if len(in.Paths) == 0 {
		in.Paths = []string{"."}
	}
	for _, path := range in.Paths {
		inside, err := confine(path)
		if err != nil {
			return agc.Response{}, err
		}
		req.Paths = append(req.Paths, inside)
	}
	result, err := check.Check(ctx, req)
	if err != nil {
		return agc.Response{}, err
	}
	return result.Response, nil
}

type templateInput struct {
	Name string `json:"name" jsonschema:"such as spec.md, plan.md, work-item.yaml, review-report.md"`
}

// text is a result that has no structure.
type text struct {
	Text string `json:"text"`
}

func artifactTemplate(_ context.Context, store *record.Store, in templateInput) (text, error) {
	templates, err := store.Templates("HEAD")
	if err != nil {
		return text{}, err
	}
	contract := templates.Get(in.Name)
	if contract == nil {
		return text{}, fault.Usagef("no template is named %q; the names are %s", in.Name, strings.Join(template.Names(), ", "))
	}
	return text{contract.Text}, nil
}

type terseInput struct {
	Text    string `json:"text,omitempty"`
	Path    string `json:"path,omitempty" jsonschema:"file to lint instead of text"`
	Kind    string `json:"kind,omitempty" jsonschema:"message (default), brief, return or context"`
	Runtime bool   `json:"runtime,omitempty" jsonschema:"text made by program: Markdown hides nothing"`
}

func terseCheck(_ context.Context, in terseInput) (agc.Response, error) {
	kind, err := terse.ParseKind(cmp.Or(in.Kind, string(terse.Message)))
	if err != nil {
		return agc.Response{}, err
	}
	if (in.Text == "") == (in.Path == "") {
		return agc.Response{}, fault.Usagef("give either text or path")
	}
	if in.Path != "" {
		if in.Text, err = readText(in.Path); err != nil {
			return agc.Response{}, err
		}
	}
	opts, name := terse.Options{Kind: kind, Runtime: in.Runtime}, cmp.Or(in.Path, "text")
	report, err := agentctx.Lint(in.Text, opts)
	subject := agc.Subject{Kind: agc.SubjectArtifact, Fingerprint: agc.Fingerprint([]byte(in.Text)), Scope: []string{name}}
	return agc.NewResponse(terse.Gate(), subject, opts.Coverage(), terse.AGC(name, report.Findings)), err
}

func readText(path string) (string, error) {
	inside, err := confine(path)
	if err != nil {
		return "", err
	}
	raw, err := textfile.Read(inside)
	if err != nil {
		return "", err
	}
	decoded, err := textfile.UTF8(raw)
	return string(decoded), err
}

type compileInput struct {
	Verify bool `json:"verify,omitempty" jsonschema:"write nothing; report files out of date"`
}

type compiled struct {
	Written  []string     `json:"written,omitempty"`
	Response agc.Response `json:"response"`
}

func compileContext(ctx context.Context, in compileInput) (compiled, error) {
	if in.Verify {
		result, err := agentctx.Verify(ctx, ".")
		return compiled{Response: result.Response}, err
	}
	result, err := agentctx.Compile(ctx, ".", false)
	return compiled{result.Written, result.Response}, err
}

func audit(ctx context.Context, _ none) (agc.Response, error) {
	result, err := agentctx.Audit(ctx, ".")
	return result.Response, err
}

type repairInput struct {
	Commit string `json:"commit,omitempty" jsonschema:"default HEAD"`
}

type repairs struct {
	Results []repair.Result `json:"results"`
}

func repairStatus(_ context.Context, store *record.Store, in repairInput) (repairs, error) {
	results, err := repair.New(store).Results(cmp.Or(in.Commit, "HEAD"))
	return repairs{results}, err
}

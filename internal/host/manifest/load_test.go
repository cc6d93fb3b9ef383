package manifest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
)

type files map[string]string

func (f files) load() (*Manifest, error) {
	return Load(func(name string) ([]byte, error) {
		if text, ok := f[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
}

func (f files) mustLoad(t *testing.T) *Manifest {
	t.Helper()
	m, err := f.load()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func everyKey(tb testing.TB) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/every-key.yaml")
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func TestEveryKey(t *testing.T) {
	t.Parallel()
	text := everyKey(t)
	got := files{File: text}.mustLoad(t)
	roles := map[state.Role]Role{}
	for _, role := range state.Roles() {
		roles[role] = Role{"claude", "small", "drafting", "docs/agents.md"}
	}
	roles[state.Reviewer] = Role{"codex", "large", "ci_debugging", "docs/review.md"}
	tasks := defaultPolicy().Tasks
	tasks["ci_debugging"] = TaskRow{Internal, 512, "stile.yaml:42: register.tasks: "}
	equal(t, "manifest", *got, Manifest{
		Runner: "mine", Roles: roles, Runners: map[string]Runner{"mine": {Command: []string{"/opt/agent", "--quiet"}}, "theirs": {ACP: []string{"goose", "acp"}}},
		TestReport: "out/*.xml", Notify: "./ping", NotifyWebhookEnv: "CHAT_URL", Land: Landing{RecordOnBranch},
		Copy: []string{".env", "node_modules"}, Setup: "npm ci", Test: "npm test",
		Billing: Subscription, BudgetUSD: 12.5, BudgetJobs: 10, DailyBudgetUSD: 100, DailyJobs: 50,
		Jobs: 4, Timeout: 90 * time.Minute, CheckTimeout: 90 * time.Second, Backoff: 2 * time.Second,
		Approvers: []Approver{{"Tester", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + strings.Repeat("A", 43), []state.GateID{state.G2, state.G3}}},
		Sandbox:   "bubblewrap", Readability: readabilityStrict, Push: true, RunsDir: "work/runs", BranchPrefix: "stile/",
		Schedules: map[string]Schedule{"historian": {7 * 24 * time.Hour, 1.5, false}, "repair": {12 * time.Hour, 0.5, false}},
		Register: Policy{
			Surfaces: map[Surface]Register{"forge": Docs, "docs": Social, "agent": Docs, "context": Internal, "mcp": Docs, "hooks": Docs, "prompts": Docs, "ledger": Docs},
			Tasks:    tasks, InlineMaxLines: 20, InlineMaxTokens: 400,
			Conventions: map[Register]string{Social: "Link the change.", Docs: "British spelling.", Internal: "Paths from the top."},
		},
		Routing: Routing{
			[]Tier{{"midweight", []string{"ci_debugging", "drafting"}, []Model{{"large", "openai", "codex", 100, 50000, Price{2, 0.5, 8}, []string{"tools"}}}}},
			Governance{90, false},
		},
		Repair: Repair{"go test -json ./...", "out/junit.xml", []string{"internal/"}, "drafting", 0.25, 2048, Provider{
			"https://models.example.test/v1", "large", "REPAIR_TOKEN", []string{"pass", "show", "repair"},
			strings.Repeat("abcdef", 10) + "abcd", 1024, 4096, 30 * time.Second,
		}},
		Files: []string{File},
		Ignored: []string{
			"stile.yaml:45: register.sources: Stile does not use this key",
			"stile.yaml:63: routing.governance.max_concurrent_same_model: Stile does not use this key",
		},
		Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(text))),
	})
}

func TestNothingWrittenMeansDefaults(t *testing.T) {
	t.Parallel()
	equal(t, "no file", files{}.mustLoad(t), Default())
	for _, text := range []string{"", "# soon\n", "---\n", "{}", "roles:\ntest:\napprovers: ~\n"} {
		m := files{File: text}.mustLoad(t)
		m.Files, m.Digest = nil, Default().Digest
		equal(t, text, m, Default())
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"jobs: 1\nbudgt_usd: 5":                        `stile.yaml:2: unknown key "budgt_usd" (did you mean "budget_usd"?)`,
		"roles:\n  reviewer:\n    mdel: x":             `stile.yaml:3: roles.reviewer: unknown key "mdel" (did you mean "model"?)`,
		"roles: {judge: {}}":                           `roles: unknown key "judge" (known: analyst, architect,`,
		"jobs: 1\njobs: 2":                             `stile.yaml:2: key "jobs" appears twice`,
		"roles:\n\tops: {}":                            `line 2 is indented with a tab`,
		"jobs:\u00a01\ntest: x":                        `line 1 has a no-break space`,
		"```yaml\njobs: 1\n```":                        `line 1 is a Markdown fence`,
		"- runner: claude":                             `stile.yaml:1: want keys and values, found a list`,
		"runner: cluade":                               `runner: unknown runner "cluade" (did you mean "claude"?)`,
		"roles: {ops: {task: ci_debuging}}":            `routing declares no label "ci_debuging" (did you mean "ci_debugging"?)`,
		"runners: {claude: {command: [x]}}":            `claude is a built-in runner`,
		"runners: {mine: {command: run it}}":           `runners.mine.command: want a list such as [a, b], found "run it"`,
		"runners: {mine: {command: []}}":               `must start with a program`,
		"runners:\n  mine:":                            `stile.yaml:2: runners.mine: missing key "command"`,
		"roles: {ops: {model: --yolo}}":                `want a model's id`,
		"budget_usd: $20":                              `want dollars as a plain number such as 20 or 2.50, found "$20"`,
		"budget_usd: 2,50":                             `found "2,50"`,
		"budget_usd: .nan":                             `found ".nan"`,
		"budget_usd: -1":                               `found "-1"`,
		"daily_budget_usd: 0":                          `want dollars above zero`,
		"jobs: 1.5":                                    `want a whole number from 1 to 1024`,
		"timeout: 30":                                  `want a time with its unit`,
		"timeout: 0s":                                  `want a time with its unit`,
		"backoff: 30s":                                 `want a time under 30s`,
		"push: 2":                                      `want true or false`,
		"test: ! grep -r TODO src":                     `starts with ! must be in quotes`,
		"test: [ -f out ]":                             `in quotes if it starts with [`,
		"copy: [../secrets]":                           `copy[0]: want a relative path inside the repository`,
		`copy: ['C:\secrets']`:                         `want a relative path`,
		"runs_dir: .git/runs":                          `want a relative path`,
		"branch_prefix: 'a b/'":                        `want the start of a branch name`,
		"sandbox: bwrap":                               `unknown sandbox "bwrap" (known: auto, none, bubblewrap)`,
		"approvers: [{name: N}]":                       `approvers[0]: missing key "key"`,
		"approvers: [{name: N, key: x}]":               `approvers[0].key: want an SSH public key`,
		"approvers: [{gates: []}]":                     `name at least one gate`,
		"approvers: [{gates: [g2]}]":                   `unknown gate "g2" (did you mean "G2"?)`,
		"schedules: {historian: {enabled: true}}":      `missing key "every"`,
		"register: {surfaces: {web: docs}}":            `unknown register surface "web"`,
		"register: {surfaces: {forge: terse}}":         `unsupported text register "terse"`,
		"register: {surfaces: {forge: }}":              `want one of social, docs, internal, found nothing`,
		"register: {surfaces: {context: docs}}":        `register surface "context" is fixed to internal`,
		"register: {tasks: {a b: docs}}":               `invalid register task label "a b"`,
		"register: {tasks: {a: {max_tokens: 0}}}":      `register max_tokens for "a" must be 256..8192`,
		"register: {evidence: {inline_max_lines: 59}}": `register evidence bound must be 1..58`,
		"register: {conventions: {docs: a|b}}":         `with no |`,
		"routing: {tiers: {t: {models: [{id: m}]}}}":   `missing key "cost_per_m_in"`,
		"repair: {provider: {base_url: 'http://models.example.test'}}":     `plain http is allowed on loopback only`,
		"repair: {provider: {base_url: 'http://127.0.0.1.example.test/'}}": `plain http is allowed on loopback only`,
		"\"\\e[2J\": 1": `unknown key "\x1b[2J"`,
		"a\x00b":        `stile.yaml: `,
	} {
		_, err := files{File: text}.load()
		if err == nil || !strings.Contains(err.Error(), want) || fault.KindOf(err) != fault.Usage {
			t.Errorf("%q:\n got %v\nwant a usage error with %s", text, err, want)
		}
	}
}

func TestRefusalsKeepSecrets(t *testing.T) {
	t.Parallel()
	_, err := files{File: "approvers: [{name: N, key: hunter-2}]\nrepair: {provider: {token_env: hunter-2, base_url: 'https://u:hunter-2@example.test'}}"}.load()
	if err == nil || strings.Count(err.Error(), "stile.yaml:") != 3 || strings.Contains(err.Error(), "hunter") {
		t.Errorf("want three problems without the value, got %v", err)
	}
}

func TestValuesAreReadAsWritten(t *testing.T) {
	t.Parallel()
	m := files{File: `
test: true
setup: "! false"
jobs: 010
push: yes
budget_usd: "7.5"
roles:
  ops: &base {runner: codex, model: 4.10}
  reviewer: {<<: *base, model: other}
`}.mustLoad(t)
	equal(t, "values", []any{m.Test, m.Setup, m.Jobs, m.Push, m.BudgetUSD}, []any{"true", "! false", 10, true, 7.5})
	equal(t, "roles", m.Roles, map[state.Role]Role{state.Ops: {Runner: "codex", Model: "4.10"}, state.Reviewer: {Runner: "codex", Model: "other"}})
}

func TestWindowsSpellingChangesNothing(t *testing.T) {
	t.Parallel()
	text := everyKey(t)
	equal(t, "manifest", files{File: "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")}.mustLoad(t), files{File: text}.mustLoad(t))
}

func TestLocalFileOverrides(t *testing.T) {
	t.Parallel()
	shared := files{File: everyKey(t)}.mustLoad(t)
	m := files{File: everyKey(t), LocalFile: `
runner: other
runners: {other: {command: [x]}}
roles: {reviewer: {runner: gemini}, ops: {task: ci_debugging}}
copy: []
test: ""
schedules: {historian: {enabled: true}}
approvers: []
sandbox: none
`}.mustLoad(t)
	equal(t, "scalars", []any{m.Runner, m.Test, m.Setup, len(m.Copy), len(m.Runners)}, []any{"other", "", "npm ci", 0, 3})
	equal(t, "a new runner drops the model", m.Roles[state.Reviewer], Role{Runner: "gemini", Task: "ci_debugging", Instructions: "docs/review.md"})
	equal(t, "the same runner keeps it", m.Roles[state.Ops], Role{"claude", "small", "ci_debugging", "docs/agents.md"})
	equal(t, "schedule", m.Schedules[ScheduleHistorian], Schedule{7 * 24 * time.Hour, 1.5, true})
	equal(t, "trust", []any{m.Approvers, m.Sandbox}, []any{shared.Approvers, shared.Sandbox})
	if len(m.Ignored) != len(shared.Ignored)+2 || m.Digest == shared.Digest {
		t.Errorf("ignored %q, digest %s", m.Ignored, m.Digest)
	}
}

func TestLocalFileCannotSetTheRegister(t *testing.T) {
	t.Parallel()
	_, err := files{LocalFile: "jobs: 4\nregister: {surfaces: {agent: docs}}\n"}.load()
	equal(t, "error", fmt.Sprint(err), "stile.local.yaml:2: register: it belongs to the repository; move it to stile.yaml")
}

func TestPraetorFiles(t *testing.T) {
	t.Parallel()
	f := files{
		StandardsFile: "adoption: {anything: 1}\nregister:\n  tasks: {triage: social}\n",
		RoutingFile:   "version: 1\ntiers: {nano: {target_tasks: [triage]}}\n",
	}
	m := f.mustLoad(t)
	equal(t, "resolution", m.Resolve(SurfaceAgent, "triage"), Resolution{Social, 0, "tasks.triage", m.Digest})
	equal(t, "labels", m.CheckLabels(), nil)

	f[File] = "register: {}\nrouting: {}\n"
	_, err := f.load()
	equal(t, "both at once", fmt.Sprint(err), ".standards.yaml:2: register: stile.yaml also has a register section; keep one of the two\n"+
		".config/models/routing.yaml:1: stile.yaml also has a routing section; keep one of the two")

	equal(t, "no register in it", files{StandardsFile: "adoption: {}"}.mustLoad(t), Default())
}

func TestLoadDirPassesOverAFileNamedConfig(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".config"), []byte("CONFIG_X=y\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadDir(dir); err != nil {
		t.Error(err)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	numbered := func(format string, n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	for want, text := range map[string]string{
		"limit of 4 MiB":           strings.Repeat("#", 4<<20+1),
		"limit of 100":             "copy: " + strings.Repeat("[", 101) + strings.Repeat("]", 101),
		"exceed 64 rows":           "register:\n tasks:\n" + numbered("  t%d: docs\n", 65),
		"and 19980 more problems":  numbered("key%d: 1\n", 20_000),
		"limit of 10000 nodes":     "a: &a [" + strings.Repeat("x,", 200) + "]\nb: [" + strings.Repeat("*a,", 200) + "]",
		"and 4980 more problems\n": "routing: {tiers: {t: {models: [" + numbered("{id: m, runner: r%d, cost_per_m_in: 1, cost_per_m_out: 1},", 5000) + "]}}}",
	} {
		if _, err := (files{File: text}).load(); !strings.Contains(fmt.Sprintln(err), want) {
			t.Errorf("got %.300v, want %s", err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(everyKey(f))
	f.Add("roles: {ops: {<<: [{runner: a}, 1]}}\n? [a]\n: b\napprovers: [~]\nregister: {tasks: {a: }}")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := files{File: text}.load()
		if err != nil {
			if fault.KindOf(err) != fault.Usage || !strings.HasPrefix(err.Error(), File+":") {
				t.Fatalf("not a placed usage error: %v", err)
			}
			return
		}
		for _, role := range state.Roles() {
			if r, err := m.Route(role, ""); err == nil && (!m.hasRunner(r.Runner) || r.Register.Directive() == "") {
				t.Fatalf("unusable route %+v", r)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	f := files{File: "runner: claude\nroles: {reviewer: {runner: codex}}\nsetup: npm ci\ntest: npm test\n"}
	for b.Loop() {
		if _, err := f.load(); err != nil {
			b.Fatal(err)
		}
	}
}

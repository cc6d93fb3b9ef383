package agenttest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/modelserver"
	"github.com/stile/stile/internal/dev/testenv"
)

// An Agent is a real program, on PATH under its name.
type Agent struct {
	Name string
	Home string // its scratch HOME, which has a git identity

	t *testing.T
}

// Serve starts a model that plays the script, and points the program at it:
// through files in Home, which it replaces, and through the environment of this
// process, which commands inherit. It sets only what a user would, leaving
// retries and permissions as they come.
func (a *Agent) Serve(script modelserver.Script) *modelserver.Server {
	a.t.Helper()
	server := modelserver.Start(a.t, script)
	env, files := settings(a.Name, server.URL)
	testenv.Write(a.t, a.Home, files)
	for _, pair := range append(testenv.Vars(a.Home), env...) {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			a.t.Fatal(err)
		}
	}
	return server
}

// SignOut takes away the key that [Agent.Serve] gave.
func (a *Agent) SignOut() {
	a.t.Helper()
	for _, pair := range os.Environ() {
		if name, ok := strings.CutSuffix(pair, "="+modelserver.Key); ok {
			if err := os.Unsetenv(name); err != nil {
				a.t.Fatal(err)
			}
		}
	}
}

// settings gives a program its model and dummy key, and turns off telemetry and updates.
func settings(name, url string) (env []string, files map[string]string) {
	switch name {
	case "claude":
		env = []string{
			"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + modelserver.Key,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1",
		}
	case "codex":
		env = []string{"SCRIPTED_KEY=" + modelserver.Key}
		files = map[string]string{".codex/config.toml": fmt.Sprintf(codexConfig, url+"/v1")}
	case "gemini":
		env = []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + modelserver.Key}
		files = map[string]string{".gemini/settings.json": geminiConfig}
	case "opencode":
		env = []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true", "SCRIPTED_KEY=" + modelserver.Key,
		}
		files = map[string]string{".config/opencode/opencode.json": fmt.Sprintf(opencodeConfig, url+"/v1")}
	case "copilot":
		env = []string{
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_PROVIDER_API_KEY=" + modelserver.Key,
			"COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
		}
	}
	return env, files
}

const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "Scripted"
base_url = %q
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`

const geminiConfig = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false},
  "model": {"name": "gemini-2.5-pro"}
}`

const opencodeConfig = `{
  "model": "scripted/model",
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": %q, "apiKey": "{env:SCRIPTED_KEY}"},
    "models": {"model": {"limit": {"context": 200000, "output": 8000}, "cost": {"input": 3, "output": 15, "cache_read": 0.3}}}
  }}
}`

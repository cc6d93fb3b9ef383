package runner

import (
	"os/exec"
	"slices"
	"strings"
)

// An adapter drives one kind of agent through one request.
type adapter interface {
	// prepare returns the command line and the variables to add.
	prepare(req Request) (argv, env []string, err error)
	// stdout and stderr each take one line, which they may not keep.
	stdout(t *transcript, line []byte)
	stderr(t *transcript, line []byte)
	// finish adds what is known only once the agent has exited.
	finish(t *transcript, code int)
}

// A program is an agent that Stile knows by name.
type program struct {
	name    string // also its executable's
	vendor  string // of the models it uses by default; empty if it has no default
	pkg     string // on npm
	login   string // how a person signs in
	adapter adapter
}

// programs returns the known programs, each with an unused adapter.
func programs() []program {
	return []program{
		{"claude", "anthropic", "@anthropic-ai/claude-code", "run `claude auth login` or set ANTHROPIC_API_KEY", &claude{}},
		{"codex", "openai", "@openai/codex", "run `codex login`", &codex{}},
		{"gemini", "google", "@google/gemini-cli", "sign in by running `gemini`, or set GEMINI_API_KEY", &gemini{}},
		{"opencode", "", "opencode-ai", "run `opencode auth login`", &opencode{}},
		{"copilot", "", "@github/copilot", "run `copilot login`", &copilot{}},
	}
}

func lookup(name string) (program, bool) {
	for _, p := range programs() {
		if p.name == name {
			return p, true
		}
	}
	return program{}, false
}

// Names lists the agent programs that need no configuration.
func Names() []string {
	var names []string
	for _, p := range programs() {
		names = append(names, p.name)
	}
	return names
}

// Found lists those of [Names] that are on PATH. It launches none of them.
func Found() []string {
	return slices.DeleteFunc(Names(), func(name string) bool {
		_, err := exec.LookPath(name)
		return err != nil
	})
}

// Vendor names the maker of the model that a runner would use, to tell whether
// two roles would share its blind spots. Where neither the model nor the
// program says, it is the runner's name, so a runner always matches itself.
func Vendor(name, model string) string {
	words := strings.FieldsFunc(strings.ToLower(model), func(r rune) bool { return strings.ContainsRune("/-.:_@ ", r) })
	// The last word that tells wins: "openai/claude-x" is a proxy for Claude.
	for _, word := range slices.Backward(words) {
		switch word {
		case "anthropic", "claude", "opus", "sonnet", "haiku":
			return "anthropic"
		case "openai", "gpt", "codex", "o1", "o3", "o4":
			return "openai"
		case "google", "gemini", "gemma":
			return "google"
		}
	}
	if p, ok := lookup(name); ok && p.vendor != "" {
		return p.vendor
	}
	return name
}

// withModel adds the flag that all five programs share, if a model was chosen.
func withModel(req Request, argv ...string) []string {
	if req.Model == "" {
		return argv
	}
	return append(argv, "--model="+req.Model)
}

package runner

import (
	"context"
	"io"
	"os/exec"
	"slices"
	"strings"
)

// An adapter drives one kind of agent through one request.
type adapter interface {
	prepare(ctx context.Context, req Request) (invocation, error)
	// stdout and stderr each take one line, which they may not keep.
	stdout(t *transcript, line []byte)
	stderr(t *transcript, line []byte)
	// finish adds what is known only once the agent has exited.
	finish(t *transcript, code int)
}

// An invocation is how to start an agent's program.
type invocation struct {
	argv  []string
	env   []string // added to the environment
	stdin io.Reader
	// confinesItself lets the program's own sandbox stand in for Stile's.
	confinesItself bool
	// gitHubLogin says that the program logs in with the user's GitHub token.
	gitHubLogin bool
	// attend, if set, runs beside the program, which is ended when attend returns.
	// Its context ends when the job is cancelled or the program has exited.
	attend func(context.Context, *transcript)
	// cleanUp, if set, is called once the program has exited.
	cleanUp func()
}

// A program is an agent that Stile knows by name.
type program struct {
	name    string // also its executable's
	vendor  string // of the models it uses by default; empty if it has no default
	pkg     string // on npm
	login   string // how a person signs in
	apiKey  string // the variable that it prefers to a subscription's login, if any
	adapter adapter
}

// programs returns the known programs, each with an unused adapter.
func programs() []program {
	return []program{
		{"claude", "anthropic", "@anthropic-ai/claude-code", "run `claude auth login` or set ANTHROPIC_API_KEY", "ANTHROPIC_API_KEY", &claude{}},
		{"codex", "openai", "@openai/codex", "run `codex login`", "CODEX_API_KEY", &codex{}},
		{"gemini", "google", "@google/gemini-cli", "sign in by running `gemini`, or set GEMINI_API_KEY", "", &gemini{}},
		{"opencode", "", "opencode-ai", "run `opencode auth login`", "", &opencode{}},
		{"copilot", "", "@github/copilot", "run `copilot login`", "", &copilot{}},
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

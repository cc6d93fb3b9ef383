package manifest

import (
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/stile/stile/internal/format/surface"
)

// Repair configures "stile repair".
type Repair struct {
	// Test is the shell line that runs the tests; empty means the top-level one.
	Test string
	// Report is the report file that Test writes, if any.
	Report string
	// AllowedFiles are the files, folders and globs that a repair may change.
	AllowedFiles []string
	// Task is the label that picks the model and the register.
	Task          string
	MaxCostUSD    float64
	MaxPatchBytes int
	Provider      Provider
}

// Provider is a server of the Responses API.
type Provider struct {
	BaseURL string
	// Model is empty when routing chooses.
	Model string
	// The bearer token is the value of TokenEnv or the output of TokenCommand.
	TokenEnv     string
	TokenCommand []string
	// TokenCommandSHA256, if set, is the digest that the program must have.
	TokenCommandSHA256 string
	MaxOutputTokens    int
	MaxInputBytes      int
	Timeout            time.Duration
}

// defaultProvider leaves room for a model's reasoning, which counts as output and takes time.
func defaultProvider() Provider {
	return Provider{MaxOutputTokens: 32 << 10, MaxInputBytes: 64 << 10, Timeout: 10 * time.Minute}
}

func (l *loader) repair(v value) {
	r := &l.m.Repair
	p := &r.Provider
	v.object(fields{
		"test":            into(&r.Test, shellLine),
		"report":          into(&r.Report, innerPath),
		"allowed_files":   into(&r.AllowedFiles, listOf(surfaceEntry)),
		"task":            into(&r.Task, l.labelUses.read),
		"max_cost_usd":    into(&r.MaxCostUSD, dollars),
		"max_patch_bytes": into(&r.MaxPatchBytes, between(1<<10, 256<<10)),
		"provider": func(v value) {
			v.object(fields{
				"base_url":             into(&p.BaseURL, baseURL),
				"model":                into(&p.Model, modelID),
				"token_env":            into(&p.TokenEnv, variableName),
				"token_command":        into(&p.TokenCommand, argv),
				"token_command_sha256": into(&p.TokenCommandSHA256, sha256Hex),
				"max_output_tokens":    into(&p.MaxOutputTokens, between(minBudget, 128<<10)),
				"max_input_bytes":      into(&p.MaxInputBytes, between(1<<10, 1<<20)),
				"timeout":              into(&p.Timeout, duration),
			})
		},
	})
}

func surfaceEntry(v value) string {
	s, ok := v.scalar("a file, a folder or a glob")
	if err := surface.Valid(s); ok && err != nil {
		v.failf("%w", err)
	}
	return s
}

// baseURL refuses an address to which a token would travel in the clear. It
// never repeats a bad value, which may hold a password.
func baseURL(v value) string {
	s, ok := v.scalar("a URL")
	if !ok {
		return ""
	}
	u, err := url.Parse(s)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		v.failf("want a URL that starts with https://")
	case u.User != nil || strings.ContainsAny(s, "?#"):
		v.failf("the URL may not hold a user, a query or a fragment")
	case u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		v.failf("plain http is allowed on loopback only; use https")
	}
	return strings.TrimRight(s, "/")
}

// variableName never repeats a bad value, which may be the token itself.
func variableName(v value) string {
	s, ok := v.scalar("the name of an environment variable")
	if ok && (!isName(s) || strings.ContainsAny(s, ".-")) {
		v.failf("want the name of an environment variable, without $; never the token itself")
	}
	return s
}

func sha256Hex(v value) string { return v.matching("64 lower-case hex digits", isDigest) }

func isDigest(s string) bool { return len(s) == 64 && strings.Trim(s, "0123456789abcdef") == "" }

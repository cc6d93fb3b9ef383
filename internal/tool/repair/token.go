package repair

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/host/proc"
)

const maxTokenBytes = 16 << 10

// token returns the provider's bearer token, or "" for a provider that needs
// none. No error holds any part of it.
func (r *Repairer) token(ctx context.Context) (string, error) {
	p := r.config().Provider
	var token, origin string
	switch {
	case p.TokenEnv != "" && p.TokenCommand != nil:
		return "", fault.Usagef("repair.provider has both token_env and token_command; keep one")
	case p.TokenEnv != "":
		token, origin = os.Getenv(p.TokenEnv), "the variable that repair.provider.token_env names"
	case p.TokenCommand != nil:
		var err error
		if token, err = r.askForToken(ctx, p); err != nil {
			return "", err
		}
		origin = "the output of repair.provider.token_command"
	default:
		return "", nil
	}
	token = strings.TrimSpace(token)
	if token == "" {
		return "", fault.Usagef("%s is empty", origin)
	}
	if strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c >= unicode.MaxASCII }) {
		return "", fault.Usagef("%s is not a token: want one word of printable ASCII", origin)
	}
	return token, nil
}

// askForToken runs the token command. Its stderr is dropped, since a failing
// helper may print what it was asked for.
func (r *Repairer) askForToken(ctx context.Context, p manifest.Provider) (string, error) {
	name := p.TokenCommand[0]
	if !filepath.IsAbs(name) && filepath.Base(name) != name {
		name = filepath.Join(r.Repo.Dir, name)
	}
	program, err := exec.LookPath(name)
	if err != nil {
		return "", fault.Usagef("repair.provider.token_command: %w", err)
	}
	if p.TokenCommandSHA256 != "" {
		content, err := os.ReadFile(program)
		if err != nil {
			return "", fault.Usagef("repair.provider.token_command: %w", err)
		}
		if got := digest(content); got != p.TokenCommandSHA256 {
			return "", fault.Usagef("%s has the digest %s, not that of repair.provider.token_command_sha256; it was not run", program, got)
		}
	}
	var out bytes.Buffer
	exit, err := proc.Run(ctx, proc.Command{
		Argv: append([]string{program}, p.TokenCommand[1:]...), Dir: r.Repo.Dir,
		Stdout: &out, Timeout: p.Timeout, MaxOutput: maxTokenBytes,
	})
	if err != nil {
		return "", err
	}
	if exit.Code != 0 || exit.TimedOut || exit.Flooded {
		return "", fault.Usagef("repair.provider.token_command gave no token (exit %d); run it by hand to see why", exit.Code)
	}
	return out.String(), nil
}

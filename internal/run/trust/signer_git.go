package trust

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/text/textfile"
)

// OpenSigner returns what signs as git would in a repository: with the key that
// user.signingkey or gpg.ssh.defaultKeyCommand names, and through gpg.ssh.program
// if that is set. It is nil for a person who has no SSH key set.
func OpenSigner(ctx context.Context, repo *git.Repo) (*Signer, error) {
	key, err := signingKey(ctx, repo)
	if err != nil || key == "" {
		return nil, err
	}
	name, err := repo.Config(ctx, "gpg.ssh.program")
	if err != nil {
		return nil, err
	}
	// Anything else in user.signingkey is a GPG key, or an error that signerFor names.
	public, file := publicHalf(key)
	if name == "" || public == nil {
		return signerFor(key)
	}
	path, err := expandHome(name)
	if err == nil && strings.ContainsAny(path, `/\`) && !filepath.IsAbs(path) {
		path = filepath.Join(repo.Dir, path)
	}
	if err == nil {
		path, err = exec.LookPath(path)
	}
	if err != nil {
		return nil, fault.Usagef("git's gpg.ssh.program: %w", err)
	}
	return &Signer{public: public, program: &program{path, file}}, nil
}

func signingKey(ctx context.Context, repo *git.Repo) (string, error) {
	key, err := repo.Config(ctx, "user.signingkey")
	if err != nil || key != "" {
		// Git runs at the top of the checkout.
		if _, absent := os.Stat(filepath.Join(repo.Dir, key)); absent == nil && filepath.IsLocal(key) {
			key = filepath.Join(repo.Dir, key)
		}
		return strings.TrimSpace(key), err
	}
	command, err := repo.Config(ctx, "gpg.ssh.defaultKeyCommand")
	if err != nil || command == "" {
		return "", err
	}
	if format, err := repo.Config(ctx, "gpg.format"); format != "ssh" {
		return "", err
	}
	out, err := exec.CommandContext(ctx, "sh", "-c", command).Output()
	key, _, _ = strings.Cut(strings.TrimSpace(string(out)), "\n")
	if public, _ := publicHalf(key); err != nil || public == nil {
		return "", fault.Usagef("git's gpg.ssh.defaultKeyCommand gave no key; run %q to see why", command)
	}
	return key, nil
}

// publicHalf returns the public key that a user.signingkey stands for, or nil, and its file if it names one.
func publicHalf(key string) (public ssh.PublicKey, file string) {
	if public, err := parseKey(strings.TrimPrefix(key, "key::")); err == nil {
		return public, ""
	}
	file, _ = expandHome(key)
	for _, path := range []string{file, file + ".pub"} {
		raw, _ := textfile.Read(path)
		if public, err := parseKey(string(raw)); err == nil {
			return public, file
		}
	}
	return nil, ""
}

// program signs when it is called as "ssh-keygen -Y sign" is.
type program struct {
	path    string
	keyFile string // "" for a key that is given as text
}

func (p *program) sign(key ssh.PublicKey, message []byte) (*sshsig.Signature, error) {
	dir, err := os.MkdirTemp("", "stile-sign-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file, keyFile := filepath.Join(dir, "decision"), filepath.Join(dir, "key.pub")
	for path, content := range map[string][]byte{file: message, keyFile: ssh.MarshalAuthorizedKey(key)} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), agentTimeout)
	defer cancel()
	out, err := exec.CommandContext(ctx, p.path, "-Y", "sign", "-n", namespace, "-f", cmp.Or(p.keyFile, keyFile), file).CombinedOutput()
	if err != nil {
		return nil, fault.Refusedf("gpg.ssh.program %s: %s (%w)", p.path, strings.Join(strings.Fields(string(out)), " "), err)
	}
	var signature *sshsig.Signature
	armored, err := os.ReadFile(file + ".sig")
	if err == nil {
		signature, err = sshsig.Unarmor(bytes.ReplaceAll(armored, []byte("\r"), nil))
	}
	if err == nil {
		err = sshsig.Verify(bytes.NewReader(message), signature, key, signature.HashAlgorithm, namespace)
	}
	if err != nil {
		return nil, fmt.Errorf("gpg.ssh.program %s made no good signature: %w", p.path, err)
	}
	return signature, nil
}

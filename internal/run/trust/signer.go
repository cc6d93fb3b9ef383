package trust

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

// agentTimeout leaves time to touch a security key or confirm a prompt.
const agentTimeout = 2 * time.Minute

// Signer signs decisions with one SSH key. A nil Signer signs nothing.
type Signer struct {
	public  ssh.PublicKey
	private ssh.Signer // nil when the key is in ssh-agent
	program *program   // if set, it signs in place of both
}

// Key returns the public key as the manifest's approvers list it, or "" for a
// nil Signer.
func (s *Signer) Key() string {
	if s == nil {
		return ""
	}
	return formatKey(s.public)
}

// signerFor finds the key that git's user.signingkey names: a private key's
// file, a public key's file, or a "key::" literal. The private half comes from
// the file or its sibling without ".pub" when that needs no passphrase, and
// else from ssh-agent.
//
// It returns nil and no error when signingKey is empty or names a GPG key:
// that person's decisions are unsigned. An SSH key that cannot sign is an
// error, never a silent fall back to unsigned.
func signerFor(signingKey string) (*Signer, error) {
	s, err := loadSigner(strings.TrimSpace(signingKey))
	if err != nil {
		return nil, fault.Usagef("git's user.signingkey: %w", err)
	}
	return s, nil
}

func loadSigner(name string) (*Signer, error) {
	if name == "" {
		return nil, nil
	}
	literal, prefixed := strings.CutPrefix(name, "key::")
	if public, err := parseKey(literal); err == nil {
		return fromAgent(public, "the key is given by its public half")
	} else if prefixed {
		return nil, errors.New("the text after key:: is not an SSH public key")
	}

	path, err := expandHome(name)
	if err != nil {
		return nil, err
	}
	raw, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) && !looksLikeKeyFile(name) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if public, err := parseKey(string(raw)); err == nil {
		return fromPublicFile(path, public)
	}
	return fromPrivateFile(path, raw)
}

func expandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "~/")
	if !ok {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("expand %s: %w", path, err)
	}
	return filepath.Join(home, rest), nil
}

// looksLikeKeyFile tells a missing file from GPG's and X.509's ways to name a
// key: by id, address or name.
func looksLikeKeyFile(name string) bool {
	return strings.ContainsAny(name, `/\`) || strings.HasSuffix(name, ".pub") || strings.HasPrefix(name, "id_")
}

func fromPublicFile(path string, public ssh.PublicKey) (*Signer, error) {
	why := path + " has no private key beside it"
	if sibling, ok := strings.CutSuffix(path, ".pub"); ok {
		if raw, err := textfile.Read(sibling); err == nil {
			switch private, err := ssh.ParsePrivateKey(raw); {
			case err != nil:
				why = unusable(sibling, err)
			case sameKey(private.PublicKey(), public):
				return &Signer{public: public, private: private}, nil
			default:
				why = sibling + " is not the private half of " + path
			}
		}
	}
	return fromAgent(public, why)
}

func fromPrivateFile(path string, raw []byte) (*Signer, error) {
	private, err := ssh.ParsePrivateKey(raw)
	if err == nil {
		return &Signer{public: private.PublicKey(), private: private}, nil
	}
	why := unusable(path, err)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return fromAgent(locked.PublicKey, why)
	}
	// Security keys and locked PEM files give their public half only here.
	if raw, err := textfile.Read(path + ".pub"); err == nil {
		if public, err := parseKey(string(raw)); err == nil {
			return fromAgent(public, why)
		}
	}
	return nil, errors.New(why)
}

func unusable(path string, err error) string {
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return path + " is protected by a passphrase"
	}
	return fmt.Sprintf("%s is not an SSH key that Stile can read (%v)", path, err)
}

// fromAgent makes sure that ssh-agent holds the key; why says what makes the
// agent necessary.
func fromAgent(public ssh.PublicKey, why string) (*Signer, error) {
	s := &Signer{public: public}
	_, release, err := s.open()
	if err != nil {
		return nil, fmt.Errorf("%s, and %w: load the key with ssh-add", why, err)
	}
	release()
	return s, nil
}

// open returns what signs, and a function to call when done with it. The agent
// is dialled for each use, so that a Signer holds nothing to close.
func (s *Signer) open() (signer ssh.Signer, release func(), err error) {
	if s.private != nil {
		return s.private, func() {}, nil
	}
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" {
		return nil, nil, errors.New("no ssh-agent is running (SSH_AUTH_SOCK is not set)")
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, nil, fmt.Errorf("ssh-agent does not answer (%w)", err)
	}
	if signer, err = findInAgent(conn, s.public); err != nil {
		conn.Close()
		return nil, nil, err
	}
	return signer, func() { conn.Close() }, nil
}

func findInAgent(conn net.Conn, public ssh.PublicKey) (ssh.Signer, error) {
	if err := conn.SetDeadline(time.Now().Add(agentTimeout)); err != nil {
		return nil, fmt.Errorf("ssh-agent does not answer (%w)", err)
	}
	signers, err := agent.NewClient(conn).Signers()
	if err != nil {
		return nil, fmt.Errorf("ssh-agent does not list its keys (%w)", err)
	}
	for _, signer := range signers {
		if sameKey(signer.PublicKey(), public) {
			return signer, nil
		}
	}
	return nil, fmt.Errorf("ssh-agent does not hold %s", ssh.FingerprintSHA256(public))
}

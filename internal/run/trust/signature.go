package trust

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// namespace keeps a signature made for a commit, or anything else, from
// passing as a decision.
const namespace = "stile-decision"

// message is what gets signed. It is the line's own bytes, so members that
// this version does not know are covered too.
func message(slug string, unsigned []byte) []byte {
	return slices.Concat([]byte(slug), []byte("\n"), unsigned)
}

// signatureEnd is how a signed line ends.
func signatureEnd(signature string) []byte { return []byte(`,"signature":"` + signature + `"}`) }

// signLine turns an encoded decision into a signed line.
func (s *Signer) signLine(slug string, unsigned []byte) ([]byte, error) {
	sig, err := s.sign(message(slug, unsigned))
	if err != nil {
		return nil, fmt.Errorf("sign with key %s: %w", ssh.FingerprintSHA256(s.public), err)
	}
	return slices.Concat(unsigned[:len(unsigned)-1], signatureEnd(base64.StdEncoding.EncodeToString(sig.Marshal()))), nil
}

func (s *Signer) sign(message []byte) (*sshsig.Signature, error) {
	if s.program != nil {
		return s.program.sign(s.public, message)
	}
	signer, release, err := s.open()
	if err != nil {
		return nil, err
	}
	defer release()
	return sshsig.Sign(bytes.NewReader(message), signer, sshsig.HashSHA512, namespace)
}

// verify reports whether d.Key signed the line from which d was decoded.
func verify(slug string, text []byte, d Decision) bool {
	head, ok := bytes.CutSuffix(text, signatureEnd(d.Signature))
	if !ok {
		return false
	}
	blob, err := base64.StdEncoding.Strict().DecodeString(d.Signature)
	if err != nil {
		return false
	}
	sig, err := sshsig.ParseSignature(blob)
	if err != nil {
		return false
	}
	key, err := parseKey(d.Key)
	if err != nil {
		return false
	}
	signed := message(slug, slices.Concat(head, []byte("}")))
	return sshsig.Verify(bytes.NewReader(signed), sig, key, sig.HashAlgorithm, namespace) == nil
}

// parseKey reads a public key as a .pub file holds it.
func parseKey(text string) (ssh.PublicKey, error) {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	return key, err
}

// formatKey writes a key's type and data, without a comment.
func formatKey(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

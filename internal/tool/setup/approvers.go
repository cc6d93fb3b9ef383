package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/yamldoc"
)

// Standing says whether an approver's entry is in force.
type Standing string

// Only the default branch counts, so an entry in the checkout may be ahead of
// it or behind.
const (
	Active  Standing = "active"
	Pending Standing = "pending" // in the checkout alone
	Leaving Standing = "leaving" // still in force, but gone from the checkout
)

// Approver is one entry of the approvers.
type Approver struct {
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
	// Gates is empty for one who may decide all.
	Gates    []state.GateID `json:"gates"`
	Standing Standing       `json:"standing"`
}

func describe(a manifest.Approver, standing Standing) Approver {
	return Approver{a.Name, fingerprint(a.Key), append([]state.GateID{}, slices.Sorted(slices.Values(a.Gates))...), standing}
}

// fingerprint returns "" for what is not a public key.
func fingerprint(line string) string {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return ""
	}
	return ssh.FingerprintSHA256(key)
}

func (a Approver) same(b Approver) bool {
	return a.Name == b.Name && a.Fingerprint == b.Fingerprint && slices.Equal(a.Gates, b.Gates)
}

// Approvers lists those in force, then those written only in the checkout.
func Approvers(store *record.Store) ([]Approver, error) {
	written := store.Manifest
	if !store.Repo.Bare {
		var err error
		if written, err = manifest.LoadDir(store.Repo.Dir); err != nil {
			return nil, err
		}
	}
	list := []Approver{}
	for _, a := range store.Manifest.Approvers {
		list = append(list, describe(a, Leaving))
	}
	for _, entry := range written.Approvers {
		a := describe(entry, Pending)
		if i := slices.IndexFunc(list[:len(store.Manifest.Approvers)], a.same); i >= 0 {
			list[i].Standing = Active
		} else {
			list = append(list, a)
		}
	}
	return list, nil
}

// NewApprover is a request to list someone.
type NewApprover struct {
	// Name and Key default, together, to the user's git name and signing key.
	Name string
	// Key is a public key, or the path of a file that holds one.
	Key   string
	Gates []state.GateID
}

// AddApprover splices an entry into the checkout's manifest, and keeps the rest
// of the file as it is. It reports false if that very entry is there already.
func AddApprover(ctx context.Context, store *record.Store, req NewApprover) (Approver, bool, error) {
	path, err := manifestPath(store.Repo)
	if err != nil {
		return Approver{}, false, err
	}
	entry, err := resolveApprover(ctx, store, req)
	if err != nil {
		return Approver{}, false, err
	}
	written, err := manifest.LoadDir(store.Repo.Dir)
	if err != nil {
		return Approver{}, false, err
	}
	added := describe(entry, Pending)
	for _, other := range written.Approvers {
		if listed := describe(other, Pending); listed.same(added) {
			return added, false, nil
		} else if listed.Fingerprint == added.Fingerprint {
			return Approver{}, false, fault.Refusedf("that key is listed already, for %s; edit the entry in %s to change it", other.Name, manifest.File)
		}
	}
	raw, err := textfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Approver{}, false, err
	}
	if raw, err = appendApprover(raw, entry); err != nil {
		return Approver{}, false, fmt.Errorf("edit %s: %w", manifest.File, err)
	}
	return added, true, textfile.Replace(path, raw, 0o644)
}

func resolveApprover(ctx context.Context, store *record.Store, req NewApprover) (manifest.Approver, error) {
	entry := manifest.Approver{Name: strings.TrimSpace(req.Name), Gates: slices.Compact(slices.Sorted(slices.Values(req.Gates)))}
	if strings.ContainsFunc(entry.Name, unicode.IsControl) {
		return entry, fault.Usagef("a name must be one line of text")
	}
	if entry.Name == "" {
		me, err := store.Repo.Identity(ctx)
		if err != nil {
			return entry, err
		}
		entry.Name = me.Name
	}
	var err error
	if req.Key != "" {
		entry.Key, err = readPublicKey(req.Key)
	} else if entry.Key, err = ownKey(ctx, store.Repo); err == nil && entry.Key == "" {
		err = fault.Usagef("git has no SSH signing key; %s, or pass --key", setSigningKey)
	}
	return entry, err
}

// readPublicKey returns a key's type and body, without its comment. It never
// repeats a bad key, which may be a private one.
func readPublicKey(keyOrPath string) (string, error) {
	text := []byte(keyOrPath)
	if fingerprint(keyOrPath) == "" {
		raw, err := textfile.Read(keyOrPath)
		if err == nil {
			text, _, err = textfile.Decode(raw)
		}
		if err != nil {
			return "", fault.Usagef("--key is neither an SSH public key nor a readable file")
		}
	}
	key, _, _, rest, err := ssh.ParseAuthorizedKey(text)
	switch {
	case err != nil && strings.Contains(string(text), "PRIVATE KEY"):
		return "", fault.Usagef("--key names a private key; give its .pub file")
	case err != nil:
		return "", fault.Usagef("--key: the file holds no SSH public key")
	case fingerprint(string(rest)) != "":
		return "", fault.Usagef("--key holds several keys; add them one at a time")
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), nil
}

func appendApprover(raw []byte, a manifest.Approver) ([]byte, error) {
	text, format, err := textfile.Decode(raw)
	if err != nil {
		return nil, err
	}
	editor, err := yamldoc.Edit(text)
	if err != nil {
		return nil, err
	}
	entry := struct {
		Name  string         `yaml:"name"`
		Key   string         `yaml:"key"`
		Gates []state.GateID `yaml:"gates,flow,omitempty"`
	}(a)
	if err := editor.Append(yamldoc.Path{"approvers"}, entry); err != nil {
		return nil, err
	}
	if text, err = editor.Bytes(); err != nil {
		return nil, err
	}
	return format.Encode(text), nil
}

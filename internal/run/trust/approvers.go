package trust

import (
	"fmt"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/manifest"
)

// Approvers are the people whose decisions count: Approvers(m.Approvers). When
// there are none, anybody's do.
type Approvers []manifest.Approver

// Allows returns nil if the line counts as a decision on gate; with gate "",
// any approver may have made it. The error is a sentence for the inbox.
func (a Approvers) Allows(line Line, gate state.GateID) error {
	switch {
	case len(a) == 0:
		return nil
	case line.Problem != "":
		return fmt.Errorf("line %d of %s is not a decision: %s", line.Number, FileName, line.Problem)
	case line.Signature == "":
		return errUnsigned(line.By)
	case !line.Chained:
		return fmt.Errorf("the decision by %q is out of place in %s: it was copied, or a line before it changed", line.By, FileName)
	case !line.Signed:
		return fmt.Errorf("the signature of %q does not fit the decision: it was altered, or made for another run", line.By)
	}
	return a.Permits(line.By, line.Key, gate)
}

// Permits returns nil if a decision on gate, made under a name and signed with
// a public key, would count. It lets a command refuse before it writes.
func (a Approvers) Permits(by, key string, gate state.GateID) error {
	if len(a) == 0 {
		return nil
	}
	public, err := parseKey(key)
	if err != nil {
		return errUnsigned(by)
	}
	holders := a.holding(public)
	named := func(p manifest.Approver) bool { return p.Name == by }
	mayDecide := func(p manifest.Approver) bool {
		return gate == "" || len(p.Gates) == 0 || slices.Contains(p.Gates, gate)
	}
	switch {
	case len(holders) == 0:
		return fmt.Errorf("%q signed with key %s, which is not an approver's", by, ssh.FingerprintSHA256(public))
	case slices.ContainsFunc(a, named) && !slices.ContainsFunc(holders, named):
		// A git name need not be the listed one, but it may not be another approver's.
		return fmt.Errorf("the decision names %q but is signed with the key of %q", by, holders[0].Name)
	case !slices.ContainsFunc(holders, mayDecide):
		return fmt.Errorf("%q is an approver, but not for %s", holders[0].Name, gate)
	}
	return nil
}

func (a Approvers) holding(key ssh.PublicKey) Approvers {
	var holders Approvers
	for _, p := range a {
		if listed, err := parseKey(p.Key); err == nil && sameKey(listed, key) {
			holders = append(holders, p)
		}
	}
	return holders
}

func errUnsigned(by string) error {
	return fmt.Errorf("the decision by %q is unsigned, and only an approver's SSH signature counts (git's user.signingkey)", by)
}

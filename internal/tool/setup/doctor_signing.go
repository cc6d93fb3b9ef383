package setup

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/trust"
)

const setSigningKey = "run: git config user.signingkey ~/.ssh/id_ed25519.pub"

// ownKey returns the public half of the key that signs the user's decisions, or
// "" if there is none.
func ownKey(ctx context.Context, repo *git.Repo) (string, error) {
	signer, err := trust.OpenSigner(ctx, repo)
	if err != nil {
		return "", err
	}
	return signer.Key(), nil
}

func (d *doctor) signing(ctx context.Context) {
	approvers, err := Approvers(d.store)
	if err != nil {
		d.fail("approvers", err.Error(), "")
		return
	}
	required := len(d.store.Manifest.Approvers) > 0
	key, err := ownKey(ctx, d.store.Repo)
	mine := fingerprint(key)
	listed := slices.ContainsFunc(approvers, func(a Approver) bool { return a.Fingerprint == mine && a.Standing != Pending })
	switch {
	case err != nil:
		d.fail("signing key", err.Error(), "")
	case key == "" && required:
		d.fail("signing key", "none, and only signed decisions count here", setSigningKey)
	case key == "":
		d.ok("signing key", "none: your decisions are shown as unsigned")
	case required && !listed:
		d.warn("signing key", mine+" is not an approver's, so your decisions will not count", "run: stile approvers add")
	default:
		d.ok("signing key", mine)
	}
	if slices.ContainsFunc(approvers, func(a Approver) bool { return a.Standing != Active }) {
		d.warn("approvers", "the checkout's list is not in force", d.commitIt())
	}
}

// Package repair turns failing tests into a verified patch with one model call.
// It works on a commit, in workspaces, and never changes the user's checkout.
package repair

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/testrun"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
)

// Repairer plans, runs and reads back the repairs of one repository.
type Repairer struct {
	*record.Store
	// Progress, unless nil, is told of each slow step.
	Progress io.Writer
}

// New returns the repairer of a repository.
func New(store *record.Store) *Repairer { return &Repairer{Store: store} }

// Options say what to repair. The zero value takes everything from the
// manifest, and runs the tests at HEAD to find the failures.
type Options struct {
	// Rev names the commit to repair.
	Rev string
	// Report, unless nil, gives the failures.
	Report *testrun.Report
	// Task replaces the manifest's repair.task.
	Task string
	// MaxCostUSD, unless nil, replaces the manifest's repair.max_cost_usd.
	MaxCostUSD *float64
	// Retry allows another paid call for a job that has had one.
	Retry bool
}

// at returns the commit that rev names ("" is HEAD), and a repairer that has that
// commit's register. The register is the repository's: no edit in the checkout can relax it.
func (r *Repairer) at(rev string) (*Repairer, string, error) {
	rev = cmp.Or(rev, "HEAD")
	commit, err := r.Repo.Lookup(rev + "^{commit}")
	if err != nil {
		return nil, "", err
	}
	if commit == "" {
		return nil, "", fault.Usagef("%q names no commit; a repair works on committed files", rev)
	}
	committed, err := r.ManifestAt(commit)
	if err != nil {
		return nil, "", fmt.Errorf("at commit %.12s: %w", commit, err)
	}
	store, m := *r.Store, *r.Manifest
	m.Register, store.Manifest = committed.Register, &m
	return &Repairer{&store, r.Progress}, commit, nil
}

func (r *Repairer) config() manifest.Repair { return r.Manifest.Repair }

func (r *Repairer) say(step string) {
	if r.Progress != nil {
		fmt.Fprintln(r.Progress, step)
	}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

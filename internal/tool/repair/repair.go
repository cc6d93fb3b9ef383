// Package repair turns failing tests into a verified patch with one model call.
// It works on a commit, in workspaces, and never changes the user's checkout.
package repair

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
)

// Repairer plans, runs and reads back the repairs of one repository.
type Repairer struct {
	Repo     *git.Repo
	Manifest *manifest.Manifest
	// Progress, unless nil, is told of each slow step.
	Progress io.Writer
}

// New returns the repairer of a repository.
func New(store *record.Store) *Repairer { return &Repairer{Repo: store.Repo, Manifest: store.Manifest} }

// Options say what to repair. The zero value takes everything from the
// manifest, and runs the tests at HEAD to find the failures.
type Options struct {
	// Rev names the commit to repair.
	Rev string
	// Report, unless nil, gives the failures.
	Report Report
	// Task replaces the manifest's repair.task.
	Task string
	// MaxCostUSD, unless nil, replaces the manifest's repair.max_cost_usd.
	MaxCostUSD *float64
	// Retry allows another paid call for a job that has had one.
	Retry bool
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

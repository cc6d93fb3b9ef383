package repair

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stile/stile/internal/text/jsondoc"
	"github.com/stile/stile/internal/text/textfile"
)

// The files of an attempt's folder.
const (
	resultFile     = "result.json"
	proposalFile   = "proposal.json"
	testsFile      = "tests.json"
	patchFile      = "patch.diff"
	unverifiedFile = "unverified.diff"
)

// proofFiles are those whose digests a result holds.
func proofFiles() []string { return []string{proposalFile, testsFile, patchFile, unverifiedFile} }

func (r *Repairer) root() string { return filepath.Join(r.Repo.StileDir(), "repairs") }

func (r *Repairer) folder(commit string) string { return filepath.Join(r.root(), commit[:12]) }

// save makes the attempt's folder match it. The result goes last, so that
// it never names a file that is not yet there.
func (a *attempt) save() error {
	dir := filepath.Join(a.folder(a.Commit), a.ID)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	a.Proofs = map[string]string{}
	for _, name := range proofFiles() {
		var err error
		if data, ok := a.files[name]; ok {
			a.Proofs[name], err = digest(data), os.WriteFile(filepath.Join(dir, name), data, 0o600)
		} else {
			err = os.Remove(filepath.Join(dir, name))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	data, err := jsondoc.Marshal(a.Result)
	if err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(dir, resultFile), data, 0o600)
}

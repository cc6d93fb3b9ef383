package job

import (
	"path/filepath"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
)

// RefPrefix is where results are stored, each under its job's id.
const RefPrefix = "refs/stile/jobs/"

func claimsDir(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "jobs") }

// tag marks a job's processes among those of every repository on the machine.
func tag(repo *git.Repo, id string) string { return repo.CommonDir + "\x00" + id }

// checkID refuses an id that could not be part of a ref's name.
func checkID(id string) error {
	parts := strings.Split(id, "/")
	ok := len(parts) > 1 && !strings.Contains(id, "..") && !strings.Contains(id, "@{") && !strings.HasSuffix(id, ".") &&
		!strings.ContainsAny(id, ` ~^:?*[\`) && !strings.ContainsFunc(id, unicode.IsControl)
	for _, part := range parts {
		ok = ok && part != "" && part[0] != '.' && !strings.HasSuffix(part, ".lock")
	}
	if !ok {
		return fault.Usagef("%q is not a job id, which is <slug>/<name> and fit to name a git ref", id)
	}
	return nil
}

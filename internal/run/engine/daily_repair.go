package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/text/textfile"
)

// A repair has no branch and so no ledger. What repairs used on their last day is kept in this clone.
func repairUsePath(repo *git.Repo) string { return filepath.Join(repo.StileDir(), "repair-use.json") }

// repairUse returns what repairs used on the last day that had one.
func repairUse(repo *git.Repo) (next.DayUse, error) {
	var use next.DayUse
	data, err := os.ReadFile(repairUsePath(repo))
	if err == nil {
		err = json.Unmarshal(data, &use)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return use, fmt.Errorf("read what repairs have spent: %w; deleting %s forgets it", err, repairUsePath(repo))
	}
	return use, nil
}

// ChargeRepair counts a repair's call towards the daily limit, or corrects that
// by a negative amount.
func ChargeRepair(repo *git.Repo, charge next.DayUse) error {
	if err := os.MkdirAll(repo.StileDir(), 0o700); err != nil {
		return err
	}
	lock := flock.New(repairUsePath(repo) + ".lock")
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock what repairs have spent: %w", err)
	}
	defer lock.Close()
	earlier, err := repairUse(repo)
	if err != nil {
		return err
	}
	charge.Add(earlier)
	data, err := json.Marshal(charge)
	if err != nil {
		return err
	}
	return textfile.Replace(repairUsePath(repo), data, 0o600)
}

package repair

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/terse"
)

// Results reads back the attempts on a commit ("" is HEAD), oldest first. It
// takes no stored status on trust: one whose proof fails comes back as [Stale]
// or [Invalid], without its patch. It writes nothing and runs no test.
func (r *Repairer) Results(rev string) ([]Result, error) {
	r, commit, err := r.at(rev)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(r.folder(commit))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	results := []Result{}
	for _, entry := range entries {
		if result, ok := r.read(commit, entry.Name()); ok {
			results = append(results, result)
		}
	}
	slices.SortStableFunc(results, func(a, b Result) int { return a.At.Compare(b.At) })
	return results, nil
}

// read reports false if the job was never attempted.
func (r *Repairer) read(commit, id string) (Result, bool) {
	dir := filepath.Join(r.folder(commit), id)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Result{}, false
	}
	var result Result
	raw, err := os.ReadFile(filepath.Join(dir, resultFile))
	if err == nil {
		err = json.Unmarshal(raw, &result)
	}
	switch {
	case err != nil:
		err = fmt.Errorf("%s is missing or unreadable", resultFile)
	case result.Commit != commit || jobID(commit, result.Suite) != id:
		err = errors.New("it is the record of another job")
	default:
		err = r.prove(dir, result)
	}
	result.ID, result.Commit, result.Dir, result.Patch = id, commit, dir, ""
	if err != nil {
		result.Status, result.Detail = Invalid, err.Error()
		if e, ok := errors.AsType[*ending](err); ok {
			result.Status = e.status
		}
	} else if result.Status == Verified {
		result.Patch = filepath.Join(dir, patchFile)
	}
	return result, true
}

// prove checks a stored result against its files and against a new validation
// of every text.
func (r *Repairer) prove(dir string, result Result) error {
	files := map[string][]byte{}
	for _, name := range proofFiles() {
		want, listed := result.Proofs[name]
		data, err := os.ReadFile(filepath.Join(dir, name))
		switch {
		case listed && err != nil:
			return fmt.Errorf("%s is missing", name)
		case listed && digest(data) != want:
			return fmt.Errorf("%s has changed", name)
		case listed:
			files[name] = data
		}
	}

	if result.Format != recordFormat {
		return end(Stale, "another version of Stile made it, and recorded it as %s", result.Status)
	}
	want := validateRequest(r.Manifest, result.Task)
	if files[proposalFile] != nil {
		var prop proposal
		if json.Unmarshal(files[proposalFile], &prop) != nil || prop.Summary != result.Summary {
			return fmt.Errorf("the summary is not that of %s", proposalFile)
		}
		want.Return = validateSummary(r.Manifest, result.Task, prop.Summary)
	}
	if err := r.compare(result.Validations, want); err != nil {
		return err
	}
	if !supported(result, want.Return, files) {
		return fmt.Errorf("its records do not support the status %q", result.Status)
	}
	return nil
}

// compare requires each stored record to equal the one made just now.
func (r *Repairer) compare(stored, fresh Validations) error {
	for _, record := range []struct {
		name          string
		stored, fresh *manifest.Validation
	}{
		{"job instructions", stored.JobInstructions, fresh.JobInstructions},
		{"prompt", stored.Prompt, fresh.Prompt},
		{"request instructions", stored.RequestInstructions, fresh.RequestInstructions},
		{"summary", stored.Return, fresh.Return},
	} {
		switch s, f := record.stored, record.fresh; {
		case s == nil && f == nil:
		case s == nil:
			return fmt.Errorf("the validation of the %s is missing", record.name)
		case s.ManifestDigest != r.Manifest.Digest:
			return end(Stale, "the %s validation was made under another manifest", record.name)
		case s.ContractVersion != terse.Version:
			return end(Stale, "the %s validation was made by another version of the checker", record.name)
		case f == nil || *s != *f:
			return fmt.Errorf("the validation of the %s does not match the text", record.name)
		}
	}
	return nil
}

// supported reports whether the proofs lead to the stored status.
func supported(result Result, summary *manifest.Validation, files map[string][]byte) bool {
	accepted := summary != nil && summary.Err() == nil
	var tests retest
	repaired := json.Unmarshal(files[testsFile], &tests) == nil &&
		len(tests.Before.failuresOf(result.Suite)) > 0 &&
		len(objections(tests.Before, tests.After, result.Suite)) == 0
	switch result.Status {
	case Verified:
		return accepted && repaired && files[patchFile] != nil
	case VerificationFailed:
		return accepted && !repaired && files[unverifiedFile] != nil
	case EditRejected:
		return accepted && len(files) == 1
	case SummaryRejected:
		return summary != nil && !accepted
	case Interrupted:
		return summary == nil || accepted
	case NotReproduced, Unreachable, Unauthorized, RateLimited, Truncated, TimedOut, ProviderFailed:
		return summary == nil
	}
	return false
}

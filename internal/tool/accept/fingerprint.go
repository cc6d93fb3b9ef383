package accept

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/evidence"
	"github.com/stile/stile/internal/format/surface"
	"github.com/stile/stile/internal/host/git"
)

func fingerprintFile(name string) (string, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", name)
	}
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return agc.FingerprintOf(f)
}

// fingerprintScope returns a fingerprint of the files in a contract's scope, so
// that a verdict can be told to stand for as long as they do.
func fingerprintScope(ctx context.Context, dir string, scope []string) (string, error) {
	names, err := listFiles(ctx, cmp.Or(dir, "."))
	if err != nil {
		return "", fmt.Errorf("list the contract's scope: %w", err)
	}
	var listing bytes.Buffer
	for _, name := range names {
		if !surface.Surface(scope).Covers(name) {
			continue
		}
		// What cannot be read, such as a deleted file, counts as absent.
		if fingerprint, err := fingerprintFile(filepath.Join(dir, filepath.FromSlash(name))); err == nil {
			fmt.Fprintf(&listing, "%s %q\n", fingerprint, name)
		}
	}
	return agc.Fingerprint(listing.Bytes()), nil
}

// listFiles returns the sorted files below dir: in a repository, those that git
// does not ignore.
func listFiles(ctx context.Context, dir string) ([]string, error) {
	out, err := git.Exec(ctx, git.Cmd{Dir: dir, Args: []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}})
	names := splitNUL(out)
	if err != nil {
		err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
			switch {
			case entry != nil && entry.Type().IsRegular():
				names = append(names, name)
			case name == evidence.DefaultDir:
				return fs.SkipDir
			}
			return ctx.Err()
		})
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

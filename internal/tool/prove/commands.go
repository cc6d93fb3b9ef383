package prove

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/manifest"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/tool/setup"
)

// choice is one way to run a repository's tests.
type choice struct {
	snapshot.Commands
	manifest *manifest.Manifest
	byBranch bool // the change itself brought the test command
}

// choices returns the commands to try, best first. A change does not choose its
// own tests, so what it brings serves only where the base suggests nothing that works.
func choices(store *record.Store, base string, req Request) ([]choice, error) {
	var all []choice
	add := func(m *manifest.Manifest, test, prepare string, byBranch bool) {
		commands := snapshot.Commands{Test: cmp.Or(req.Test, test), Setup: cmp.Or(req.Setup, prepare)}
		if strings.TrimSpace(commands.Test) != "" && (len(all) == 0 || all[0].Commands != commands) {
			all = append(all, choice{commands, m, byBranch && req.Test == ""})
		}
	}
	ofBase, err := manifest.Load(func(name string) ([]byte, error) {
		if name == manifest.LocalFile {
			return textfile.Read(filepath.Join(store.Repo.Dir, name))
		}
		return store.Repo.ReadFile(base, name)
	})
	if err != nil {
		return nil, err
	}
	own := store.Manifest
	if ofBase.Sandbox = own.Sandbox; ofBase.Test != "" {
		add(ofBase, ofBase.Test, ofBase.Setup, false)
		return all, nil
	}
	// Commands that are not committed are the user's own. With --test, only setup is left to choose.
	ofHead, err := store.ManifestAt("HEAD")
	if err != nil {
		ofHead = manifest.Default() // the user has mended it
	}
	if own.Test != "" && (ofHead.Test != own.Test || req.Test != "") {
		add(own, own.Test, own.Setup, false)
		return all, nil
	}
	guess, err := setup.Guess(store.Repo, base)
	if err != nil {
		return nil, err
	}
	add(own, guess.Test, cmp.Or(own.Setup, guess.Setup), false)
	if own.Test != "" {
		add(own, own.Test, own.Setup, true)
	} else if draft, err := setup.NewDraft(store.Repo); err == nil && len(all) == 0 && len(draft.Toolchains) > 0 {
		add(own, draft.Toolchains[0].Test, cmp.Or(own.Setup, draft.Toolchains[0].Setup), true)
	}
	if len(all) == 0 {
		return nil, fault.Usagef("no test command is known here; give one with --test, or as `test` in %s", manifest.File)
	}
	return all, nil
}

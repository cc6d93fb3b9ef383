package decision

import (
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/format/surface"
)

// pins returns the files of the base that a draft's Pins name.
func (d *Desk) pins(in Draft, base state.Base) ([]string, error) {
	if len(in.Pins) == 0 {
		return nil, nil
	}
	if in.Profile != state.Patch {
		return nil, fault.Usagef("--pin is for a patch run; in a %s run the architect pins files, so ask for yours in the intent", in.Profile)
	}
	files, err := d.store.Repo.Files(base.Commit)
	if err != nil {
		return nil, err
	}
	var pinned []string
	for _, given := range in.Pins {
		entry, before := d.fromTop(given, in.Within, base), len(pinned)
		if err := surface.Valid(entry); err != nil {
			return nil, fault.Usagef("--pin: %w", err)
		}
		for _, file := range files {
			if file.Mode.Regular() && (surface.Surface{entry}).Covers(file.Path) {
				pinned = append(pinned, file.Path)
			}
		}
		if len(pinned) == before {
			return nil, fault.Usagef("--pin: %s has no file at %s; commit it first", base.Ref, given)
		}
	}
	slices.Sort(pinned)
	return slices.Compact(pinned), nil
}

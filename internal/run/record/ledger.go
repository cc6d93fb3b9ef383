package record

import "github.com/stile/stile/internal/format/state"

// Sweep reads the record of a sweep. If the place holds none, the error wraps
// [io/fs.ErrNotExist].
func (s *Store) Sweep(place Run) (*state.Sweep, error) {
	raw, err := s.Repo.ReadFile(place.Commit, place.Path(state.SweepFile))
	if err != nil {
		return nil, err
	}
	return state.ParseSweep(raw)
}

// Ledger returns the jobs of a run or a sweep. A place with no readable record
// has none.
func (s *Store) Ledger(place Run) []state.Entry {
	if raw, err := s.Repo.ReadFile(place.Commit, place.Path(StateFile)); err == nil {
		if st, err := state.Parse(raw); err == nil {
			return st.Budget.Ledger
		}
	} else if sweep, err := s.Sweep(place); err == nil {
		return sweep.Ledger
	}
	return nil
}

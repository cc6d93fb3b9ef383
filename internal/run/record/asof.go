package record

// AsOf returns a store that takes a commit for the default branch's tip and
// reads every setting there, none from the checkout. Closing either closes both.
func (s *Store) AsOf(commit string) (*Store, error) {
	then := &Store{Repo: s.Repo, States: s.States, Default: Branch{s.Default.Name, commit}, histories: &histories{}}
	var err error
	if then.Manifest, err = s.ManifestAt(commit); err != nil {
		return nil, err
	}
	then.Layout, err = then.layout(then.Manifest)
	return then, err
}

package manifest

// MendLabel is the task label of a small job that only rewords some passages.
const MendLabel = "mend"

// MendRoute returns a role's route for such a job: the same runner, with the
// cheapest of its models that routing lists under [MendLabel], if it lists any.
func (m *Manifest) MendRoute(r Route) Route {
	if choice, ok := m.cheapest(Request{Task: MendLabel}, func(model Model) bool { return m.canRun(r.Runner, model) }); ok {
		r.Model, r.Label, r.Register = choice.Model, MendLabel, m.Resolve(SurfaceAgent, MendLabel)
	}
	return r
}

package state

// This file is the one list of state.yaml's keys, in the order written.
// Reading, staging and splicing all work from it.

// field ties a key to the place that holds its value.
type field struct {
	key      string
	slot     slot
	presence presence
}

// presence says when a key is in the file.
type presence int

const (
	whenSet  presence = iota // written only when not zero
	always                   // written even when zero; a reader does without it
	required                 // a file without it is malformed
)

func (s *State) fields() []field {
	return []field{
		{"run", (*text)(&s.Run), required},
		{"branch", (*text)(&s.Branch), required},
		{"phase", word[Phase]{&s.Phase, Phases}, required},
		{"paused_reason", (*text)(&s.PausedReason), always},
		{"profile", word[Profile]{&s.Profile, Profiles}, always},
		{"owner", (*text)(&s.Owner), whenSet},
		{"code", (*text)(&s.Code), whenSet},
	}
}

func (c *Closure) fields() []field {
	return []field{
		{"as", word[string]{&c.As, Closures}, required},
		{"by", (*text)(&c.By), always},
		{"at", (*stamp)(&c.At), always},
		{"reason", (*text)(&c.Reason), always},
	}
}

func (i *Intake) fields() []field {
	return []field{
		{"source", (*quoted)(&i.Source), always},
		{"ref", (*quoted)(&i.Ref), always},
		{"url", (*quoted)(&i.URL), always},
		{"client_key", (*quoted)(&i.ClientKey), always},
		{"staged_by", (*quoted)(&i.StagedBy), always},
		{"authors", (*texts)(&i.Authors), whenSet},
	}
}

func (b *Base) fields() []field {
	return []field{
		{"ref", (*text)(&b.Ref), whenSet},
		{"commit", (*text)(&b.Commit), whenSet},
	}
}

func (b *Budget) fields() []field {
	return []field{
		{"cost_limit_usd", maybeDollars{&b.LimitUSD}, always},
		{"cost_spent_usd", (*dollars)(&b.SpentUSD), always},
		{"job_limit", count[int]{&b.JobLimit}, whenSet},
	}
}

func (e *Entry) fields() []field {
	return []field{
		{"at", (*stamp)(&e.At), always},
		{"role", (*text)(&e.Role), always},
		{"task", (*text)(&e.Task), always},
		{"round", (*round)(&e.Round), always},
		{"adapter", (*text)(&e.Adapter), always},
		{"model", (*text)(&e.Model), always},
		{"engine", (*text)(&e.Engine), whenSet},
		{"job", (*text)(&e.Job), whenSet},
		{"cause", (*text)(&e.Cause), whenSet},
		{"tokens_in", maybeCount{&e.TokensIn}, always},
		{"tokens_out", maybeCount{&e.TokensOut}, always},
		{"tokens_cached", count[int64]{&e.TokensCached}, whenSet},
		{"cost_usd", maybeDollars{&e.CostUSD}, always},
		{"estimated", (*flag)(&e.Estimated), whenSet},
		{"failed", (*flag)(&e.Failed), whenSet},
		{"refused", (*flag)(&e.Refused), whenSet},
		{"attempts", count[int]{&e.Attempts}, whenSet},
		{"session", (*text)(&e.Session), whenSet},
		{"outcome", (*text)(&e.Outcome), whenSet},
		{"note", (*text)(&e.Note), whenSet},
	}
}

func (g *Gate) fields() []field {
	return []field{
		{"approved", (*flag)(&g.Approved), required},
		{"by", (*text)(&g.By), always},
		{"at", (*stamp)(&g.At), always},
		{"notes", (*text)(&g.Notes), always},
		{"burden", word[Burden]{&g.Burden, Burdens}, whenSet},
		{"packet", (*text)(&g.Packet), whenSet},
	}
}

func (t *Task) fields() []field {
	return []field{
		{"id", (*text)(&t.ID), required},
		{"status", (*text)(&t.Status), required},
		{"review_rounds", count[int]{&t.ReviewRounds}, always},
		{"basis", (*text)(&t.Basis), whenSet},
	}
}

func (e *Escalation) fields() []field {
	return []field{
		{"at", (*stamp)(&e.At), always},
		{"from_role", (*text)(&e.FromRole), always},
		{"reason", (*text)(&e.Reason), required},
		{"rule", (*text)(&e.Rule), whenSet},
		{"role", (*text)(&e.Role), whenSet},
		{"task", (*text)(&e.Task), whenSet},
		{"artifact", (*text)(&e.Artifact), whenSet},
		{"job", (*text)(&e.Job), whenSet},
		{"finding", (*text)(&e.Finding), whenSet},
		{"resolved", (*flag)(&e.Resolved), required},
		{"resolved_by", (*text)(&e.ResolvedBy), whenSet},
		{"resolved_at", (*stamp)(&e.ResolvedAt), whenSet},
		{"resolution", (*text)(&e.Resolution), whenSet},
		{"disposition", word[Disposition]{&e.Disposition, Dispositions}, whenSet},
		{"answer", word[Answer]{&e.Answer, Answers}, whenSet},
	}
}

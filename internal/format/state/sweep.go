package state

import (
	"math"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
	"github.com/stile/stile/internal/text/yamldoc"
)

// SweepFile is the name of a sweep's record, which it has in place of a state.
const SweepFile = "sweep.yaml"

// Sweep is the work of the historian or the integrator: one role on a branch of
// its own, which a person approves by merging it.
type Sweep struct {
	Slug  string
	Role  Role
	Every string // the schedule that started it; "" if a person did
	At    string
	// CoveringSince is the time of the last merged sweep, and Since the commit that it swept.
	CoveringSince string
	Since         string
	Commit        string // of the default branch, when it began
	LimitUSD      *float64
	Result        SweepResult
	Reason        string // for a result other than ready
	// Changed lists the documents that it edited, and LeftOut the changes that were not taken.
	Changed, LeftOut []string
	Ledger           []Entry
}

// SweepResult is how a sweep ended. Zero means that it has not.
type SweepResult string

// The results.
const (
	SweepReady     SweepResult = "ready"
	SweepEscalated SweepResult = "escalated" // the role has a question for a person
	SweepFailed    SweepResult = "failed"
)

func sweepResults() []SweepResult { return []SweepResult{SweepReady, SweepEscalated, SweepFailed} }

func (s *Sweep) fields() []field {
	return []field{
		{"sweep", (*text)(&s.Slug), required},
		{"role", (*text)(&s.Role), required},
		{"every", (*text)(&s.Every), always},
		{"at", (*stamp)(&s.At), required},
		{"covering_since", (*stamp)(&s.CoveringSince), always},
		{"since", (*text)(&s.Since), whenSet},
		{"commit", (*text)(&s.Commit), whenSet},
		{"cost_limit_usd", maybeDollars{&s.LimitUSD}, always},
		{"result", word[SweepResult]{&s.Result, sweepResults}, always},
		{"reason", (*text)(&s.Reason), whenSet},
	}
}

// totalFields are the keys under which Gateline records its sweep's one job,
// and Stile the sum of its ledger.
func totalFields(e *Entry) []field {
	return []field{
		{"adapter", (*text)(&e.Adapter), always},
		{"model", (*text)(&e.Model), always},
		{"tokens_in", maybeCount{&e.TokensIn}, always},
		{"tokens_out", maybeCount{&e.TokensOut}, always},
		{"cost_usd", maybeDollars{&e.CostUSD}, always},
	}
}

// Total sums the ledger into one entry, which names the last job's runner and
// model. Its cost is nil until a job has been metered.
func (s *Sweep) Total() Entry {
	var total Entry
	for _, e := range s.Ledger {
		total.Adapter, total.Model, total.Estimated = e.Adapter, e.Model, total.Estimated || e.Estimated
		total.TokensIn, total.TokensOut = plus(total.TokensIn, e.TokensIn), plus(total.TokensOut, e.TokensOut)
		total.CostUSD = plus(total.CostUSD, e.CostUSD)
	}
	if total.CostUSD != nil {
		total.CostUSD = new(math.Round(*total.CostUSD*100) / 100)
	}
	return total
}

func plus[N int64 | float64](sum, n *N) *N {
	switch {
	case n == nil:
		return sum
	case sum == nil:
		return n
	}
	return new(*sum + *n)
}

// Encode writes a sweep.yaml. Only Stile writes one, so there is no layout to keep.
func (s *Sweep) Encode() []byte {
	root := mapping(append(s.fields(), totalFields(new(s.Total()))...))
	add(root, "changed", list(s.Changed, pathNode))
	add(root, "left_out", list(s.LeftOut, pathNode))
	add(root, "ledger", list(s.Ledger, (*Entry).node))
	return yamldoc.Encode(root)
}

// pathNode writes a path, which git lets be any bytes, as YAML's text.
func pathNode(path *string) *yaml.Node { return yamldoc.String(strings.ToValidUTF8(*path, "\uFFFD")) }

// ParseSweep reads a sweep.yaml. Gateline's has no ledger and no result: it is
// read as one job, and as ready, or as failed if that job was never metered.
func ParseSweep(raw []byte) (*Sweep, error) {
	if len(raw) > textfile.MaxSize {
		return nil, fault.Refusedf("%s is larger than the limit of %d MiB", SweepFile, textfile.MaxSize>>20)
	}
	source, _, err := textfile.Decode(raw)
	var root *yaml.Node
	if err == nil {
		root, err = yamldoc.Parse(source)
	}
	if err != nil {
		return nil, fault.Refusedf("%s is not valid YAML: %w", SweepFile, err)
	}
	var r reader
	s := &Sweep{}
	if r.record(nil, root, s.fields()) {
		s.Changed, s.LeftOut = r.paths(root, "changed"), r.paths(root, "left_out")
		s.Ledger = r.ledger(yamldoc.Get(root, "ledger"))
	}
	if len(r.problems) > 0 {
		return nil, fault.Refusedf("%s is malformed: %w", SweepFile, r.problems)
	}
	if yamldoc.Get(root, "ledger") == nil {
		job := Entry{At: s.At, Role: s.Role}
		readLeniently(root, totalFields(&job))
		if s.Ledger, s.Result = []Entry{job}, SweepReady; job.CostUSD == nil {
			s.Result, s.Reason = SweepFailed, "its job was never metered"
		}
	}
	return s, nil
}

func (r *reader) paths(root *yaml.Node, key string) []string {
	var paths []string
	for _, n := range r.list(yamldoc.Path{key}, yamldoc.Get(root, key)) {
		paths = append(paths, yamldoc.Resolve(n).Value)
	}
	return paths
}

package state

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/fault"
)

func TestApprovalsLeadThroughEachProfile(t *testing.T) {
	t.Parallel()
	for profile, want := range map[Profile][]Phase{
		Patch:    {PhasePlan, PhaseImplement, PhaseDone},
		Standard: {PhaseSpec, PhasePlan, PhaseImplement, PhaseDone},
		Full:     {PhaseSpec, PhasePlan, PhaseImplement, PhaseRelease, PhaseDone},
	} {
		s := (&State{Profile: profile}).Clone()
		got := []Phase{s.ResumePhase()}
		for gate := s.Frontier(); gate != ""; gate = s.Frontier() {
			s.Gates[gate] = Gate{Approved: true}
			got = append(got, s.ResumePhase())
		}
		if !reflect.DeepEqual(got, want) || s.ResumePhase() != PhaseDone {
			t.Errorf("%s: got %v, want %v", profile, got, want)
		}
	}
}

func TestCloneSharesNothing(t *testing.T) {
	t.Parallel()
	build := func() *State {
		return &State{
			Closure: &Closure{}, Gates: map[GateID]Gate{}, Tasks: []Task{{}}, Escalations: []Escalation{{}},
			Budget: Budget{LimitUSD: new(1.0), Ledger: []Entry{{CostUSD: new(1.0), TokensIn: new(int64(1)), TokensOut: new(int64(1))}}},
		}
	}
	s := build()
	c := s.Clone()
	e := &c.Budget.Ledger[0]
	c.Closure.By, c.Gates[G1], c.Task("").Status, c.Escalations[0].Resolved = "x", Gate{}, TaskDone, true
	*c.Budget.LimitUSD, *e.CostUSD, *e.TokensIn, *e.TokensOut, e.Failed = 2, 2, 2, 2, true
	if !reflect.DeepEqual(s, build()) {
		t.Errorf("the original changed: %+v", s)
	}
}

func TestParseWord(t *testing.T) {
	t.Parallel()
	if gate, err := ParseGate("g2"); gate != G2 || err != nil {
		t.Errorf("ParseGate(g2) = %q, %v", gate, err)
	}
	_, err := ParseProfile("standrd")
	if want := `unknown profile "standrd" (did you mean "standard"?): use one of patch, standard, full`; err == nil || err.Error() != want || fault.KindOf(err) != fault.Usage {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestValidSlug(t *testing.T) {
	t.Parallel()
	for slug, valid := range map[string]bool{
		"fix-1": true, "2026": true, "": false, "-a": false, "A": false, "a b": false, "a/b": false, "..": false, "a\n": false,
		strings.Repeat("a", MaxSlugLength): true, strings.Repeat("a", MaxSlugLength+1): false,
	} {
		if err := ValidSlug(slug); (err == nil) != valid {
			t.Errorf("ValidSlug(%q) = %v", slug, err)
		}
	}
}

func TestTimestamp(t *testing.T) {
	t.Parallel()
	if got := Timestamp(time.Date(2026, 1, 1, 1, 0, 0, 0, time.FixedZone("", 3600))); got != "2026-01-01T00:00:00.000Z" {
		t.Errorf("got %s", got)
	}
}

package snapshot

import (
	"slices"

	"github.com/stile/stile/internal/run/acceptance"
	"github.com/stile/stile/internal/run/trust"
)

// Request is something that a person has asked for since the plan. Until it is
// withdrawn it is a criterion of every contract of the run.
type Request struct {
	trust.Request
	By string `json:"by"`
	At string `json:"at"`
	// Ledger is the ledger's length when it was made.
	Ledger      int    `json:"-"`
	WithdrawnBy string `json:"withdrawn_by,omitempty"`
}

// Requests returns the run's requests in order, the withdrawn ones too.
func (s *Snapshot) Requests() []Request {
	var requests []Request
	for _, d := range s.Decisions {
		if d.Doubt != "" {
			continue
		}
		for _, request := range d.Requests {
			requests = append(requests, Request{Request: request, By: d.By, At: d.At, Ledger: d.Ledger})
		}
		for i := range requests {
			if d.Action == trust.Withdraw && requests[i].ID == d.Withdrawn {
				requests[i].WithdrawnBy = d.By
			}
		}
	}
	return requests
}

// Taken reports whether a comment on a forge has been made a request, even one since withdrawn.
func (s *Snapshot) Taken(source string) bool {
	return slices.ContainsFunc(s.Requests(), func(r Request) bool { return slices.Contains(r.From, source) })
}

func (s *Snapshot) standingRequests() []acceptance.Request {
	var standing []acceptance.Request
	for _, r := range s.Requests() {
		if r.WithdrawnBy == "" {
			standing = append(standing, acceptance.Request{ID: r.ID, Words: r.String(), By: r.By, Tasks: r.Tasks})
		}
	}
	return standing
}

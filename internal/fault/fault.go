// Package fault sorts errors by who can mend them, so that every front end
// answers the same way: an exit code at the command line, a status on the web.
package fault

import (
	"errors"
	"fmt"
)

// Kind says who can mend an error.
type Kind int

const (
	// Internal is an I/O fault or a bug. It is the kind of any unmarked error.
	Internal Kind = iota
	// Refused is a well-formed request that the rules do not allow now.
	Refused
	// Usage is a bad argument, input file or configuration.
	Usage
)

type marked struct {
	error
	kind Kind
}

func (m marked) Unwrap() error { return m.error }

// Refusedf formats an error of kind [Refused]. It supports %w.
func Refusedf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), Refused}
}

// Usagef formats an error of kind [Usage]. It supports %w.
func Usagef(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), Usage}
}

// KindOf returns the outermost kind in err's chain.
func KindOf(err error) Kind {
	if m, ok := errors.AsType[marked](err); ok {
		return m.kind
	}
	return Internal
}

package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/fault"
)

// exitCode is an error that ends a command which has already said all it has to.
type exitCode int

const (
	exitFindings exitCode = 1 // findings, or a refused decision
	exitUsage    exitCode = 2 // usage or bad configuration
	exitInternal exitCode = 3 // an internal or I/O fault
	exitWaiting  exitCode = 8 // waiting for a person
)

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

// report prints err, if it needs printing, and returns the exit code.
func (a *app) report(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if !a.started {
		fmt.Fprintf(a.Err, "stile: %s (see %s --help)\n", strings.Join(strings.Fields(err.Error()), " "), cmd.CommandPath())
		return int(exitUsage)
	}
	fmt.Fprintf(a.Err, "stile: %s\n", err)
	switch fault.KindOf(err) {
	case fault.Refused:
		return int(exitFindings)
	case fault.Usage:
		return int(exitUsage)
	default:
		return int(exitInternal)
	}
}

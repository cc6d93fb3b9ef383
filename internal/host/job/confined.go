package job

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host/proc"
)

const sandboxHint = `Stile's sandbox may be the cause: it keeps your checkout read-only, hides ~/.ssh and allows no sudo; "sandbox: none" in stile.yaml turns it off`

// blameSandbox adds a hint to each failure that reads like one of the sandbox's refusals.
func (e *execution) blameSandbox(ctx context.Context) {
	refused := func(r CheckResult) bool {
		return !r.Passed() && slices.ContainsFunc(
			[]string{"read-only file system", "permission denied (publickey", "host key verification failed", "no new privileges", "snap-confine", "newuidmap"},
			func(sign string) bool { return strings.Contains(strings.ToLower(r.Output), sign) },
		) && proc.Unconfined(ctx, e.sandbox.Kind) == ""
	}
	if setup := e.result.Setup; setup != nil && refused(*setup) {
		e.result.Error += ". " + sandboxHint
	}
	for i, check := range e.result.Checks {
		if refused(check) {
			e.result.Checks[i].Output += "\nstile: " + sandboxHint + "\n"
		}
	}
}

package manifest

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/crypto/ssh"

	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/host/proc"
	"github.com/stile/stile/internal/host/runner"
	"github.com/stile/stile/internal/text/yamldoc"
)

const (
	maxCount   = 1_000_000_000
	maxBackoff = 30 * time.Second
)

// keys are the top-level keys of stile.yaml.
func (l *loader) keys() fields {
	m := l.m
	return fields{
		"runner":             into(&m.Runner, l.runnerUses.read),
		"roles":              l.roles,
		"runners":            l.runners,
		"copy":               into(&m.Copy, listOf(innerPath)),
		"setup":              into(&m.Setup, shellLine),
		"test":               into(&m.Test, shellLine),
		"test_report":        into(&m.TestReport, innerPath),
		"notify":             into(&m.Notify, shellLine),
		"notify_webhook_env": into(&m.NotifyWebhookEnv, variableName),
		"land": func(v value) {
			v.object(fields{"record": into(&m.Land.Record, oneOf("unknown place", RecordOnBase, RecordOnBranch))})
		},
		"billing":          into(&m.Billing, oneOf("unknown billing", Metered, Subscription)),
		"budget_usd":       into(&m.BudgetUSD, dollars),
		"daily_budget_usd": into(&m.DailyBudgetUSD, dollarLimit),
		"budget_jobs":      into(&m.BudgetJobs, between(1, maxCount)),
		"daily_jobs":       into(&m.DailyJobs, between(1, maxCount)),
		"jobs":             into(&m.Jobs, between(1, 1024)),
		"timeout":          into(&m.Timeout, duration),
		"check_timeout":    into(&m.CheckTimeout, duration),
		"backoff":          into(&m.Backoff, backoff),
		"approvers":        into(&m.Approvers, listOf(approver)),
		"sandbox":          into(&m.Sandbox, oneOf("unknown sandbox", proc.Auto, proc.None, proc.Bubblewrap)),
		"register":         l.register,
		"routing":          l.routing,
		"readability":      into(&m.Readability, oneOf("unknown level", readabilityDefault, readabilityStrict)),
		"schedules":        l.schedules,
		"repair":           l.repair,
		"push":             into(&m.Push, boolean),
		"runs_dir":         into(&m.RunsDir, innerPath),
		"branch_prefix":    into(&m.BranchPrefix, branchPrefix),
	}
}

// references are the uses of one kind of name. They are checked last, because a
// name may be declared after its use or in another file.
type references []value

func (r *references) read(v value) string {
	used := name(v)
	if used != "" {
		*r = append(*r, v)
	}
	return used
}

// check reports each use of a name that is not among known.
func (r *references) check(refusal string, known []string) {
	sorted := slices.Sorted(slices.Values(known))
	for _, v := range *r {
		if _, ok := slices.BinarySearch(sorted, v.node.Value); !ok {
			v.unknown(refusal, v.node.Value, known)
		}
	}
}

func (l *loader) roles(v value) {
	keys := fields{}
	for _, role := range state.Roles() {
		keys[string(role)] = func(v value) {
			r := l.m.Roles[role]
			inherited := r
			r.Model = ""
			v.object(fields{
				"runner":       into(&r.Runner, l.runnerUses.read),
				"model":        into(&r.Model, modelID),
				"task":         into(&r.Task, l.labelUses.read),
				"instructions": into(&r.Instructions, innerPath),
			})
			// A model belongs to the runner that it was written for.
			if r.Model == "" && r.Runner == inherited.Runner {
				r.Model = inherited.Model
			}
			l.m.Roles[role] = r
		}
	}
	v.object(keys)
}

func modelID(v value) string {
	return v.matching("a model's id", func(s string) bool {
		return strings.TrimSpace(s) != "" && s[0] != '-' && !strings.ContainsFunc(s, unicode.IsControl)
	})
}

func (l *loader) runners(v value) {
	for name, entry := range v.entries() {
		if !isName(name) {
			entry.failf("a runner's name is %s", nameShape)
		}
		if slices.Contains(runner.Names(), name) {
			entry.failf("%s is a built-in runner; give yours another name", name)
		}
		var r Runner
		keys := fields{"command": into(&r.Command, argv), "acp": into(&r.ACP, argv)}
		if yamldoc.Get(entry.node, "acp") == nil {
			entry.object(keys, "command")
		} else {
			entry.object(keys, "acp")
		}
		if r.Command != nil && r.ACP != nil {
			entry.failf("give command or acp, not both")
		}
		l.m.Runners[name] = r
	}
}

func approver(v value) Approver {
	var a Approver
	v.object(fields{
		"name":  into(&a.Name, oneLine),
		"key":   into(&a.Key, publicKey),
		"gates": into(&a.Gates, gates),
	}, "name", "key")
	return a
}

func gates(v value) []state.GateID {
	list := listOf(oneOf("unknown gate", state.Full.Gates()...))(v)
	// Read as "none" by a person and as "all" by the engine, it would grant
	// the opposite of what was meant.
	if len(list) == 0 && v.describe() == "a list" {
		v.failf("name at least one gate, or leave the key out to allow all")
	}
	return list
}

// publicKey never repeats a bad value, which may be a private key.
func publicKey(v value) string {
	s, ok := v.scalar("an SSH public key")
	s = strings.TrimSpace(s)
	if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(s)); ok && (err != nil || strings.Contains(s, "\n")) {
		v.failf("want an SSH public key: the one line of a .pub file, such as ssh-ed25519 AAAA…")
	}
	return s
}

func backoff(v value) time.Duration {
	d, _ := parseDuration(v.matching("a time under 30s, such as 7s", func(s string) bool {
		d, err := parseDuration(s)
		return err == nil && d >= 0 && d < maxBackoff
	}))
	return d
}

func branchPrefix(v value) string {
	return v.matching("the start of a branch name, such as run/", func(s string) bool {
		for part := range strings.SplitSeq(strings.TrimSuffix(s, "/"), "/") {
			if !isName(part) || part[0] == '.' || part[0] == '-' || strings.Contains(part, "..") || strings.HasSuffix(part, ".lock") {
				return false
			}
		}
		return true
	})
}

func (l *loader) schedules(v value) {
	keys := fields{}
	for _, kind := range []string{ScheduleHistorian, ScheduleRepair} {
		keys[kind] = func(v value) {
			s, inherited := l.m.Schedules[kind]
			var required []string
			if !inherited {
				s.Enabled, required = true, []string{"every"}
			}
			v.object(fields{
				"every":          into(&s.Every, duration),
				"cost_limit_usd": into(&s.CostLimitUSD, dollarLimit),
				"enabled":        into(&s.Enabled, boolean),
			}, required...)
			l.m.Schedules[kind] = s
		}
	}
	v.object(keys)
}

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

// gateline returns a repository with Gateline's real runs under a folder, each
// on a branch of its own or all merged into main.
func gateline(t *testing.T, runs string, merged bool) *person {
	t.Helper()
	files := map[string]string{}
	if runs != "runs" {
		files[".gateline/framework-lock.json"] = `{"layout": "prefixed"}`
	}
	p := newPerson(t, files)
	p.env = append(p.env, "FROM="+testenv.Conformance(t, "gateline", "runs"), "RUNS="+runs)
	if merged {
		p.sh(0, `mkdir -p $RUNS && cp -R "$FROM"/. $RUNS && chmod -R u+w $RUNS && git add -A && git commit -qm Import`)
		return p
	}
	p.sh(0, `set -e; for run in $(ls "$FROM"); do
		git switch -qc run/$run main; mkdir -p $RUNS; cp -R "$FROM"/$run $RUNS; chmod -R u+w $RUNS; git add -A; git commit -qm Import
	done; git switch -q main`)
	return p
}

func TestGatelineRunsAreReadInPlace(t *testing.T) {
	t.Parallel()
	for _, runs := range []string{"runs", ".gateline/runs"} {
		for merged, done := range map[bool]string{false: "ready to land", true: "landed"} {
			t.Run(runs+", "+done, func(t *testing.T) {
				t.Parallel()
				p := gateline(t, runs, merged)
				before := p.sh(0, "git for-each-ref; git status --porcelain")
				status := p.sh(0, "stile status",
					`^budget-guards +standard +paused +G0· G1· G2· +- +\$0.00 of \$60 +staged`,
					`^criterion-check +standard +spec .* G0: decide on the spec`,
					`^csvpeek +full +paused +G0✓ G1✓ G2· G3· +1/4 +\$27.98 of \$30`,
					`^dupefind +full +done +G0✓ G1✓ G2✓ G3✓ +3/3 +\$12.15 of \$50 +`+done,
					`^escalation-visibility +full +paused +G0✕`,
					`^escalation-visibility-2 +standard +implement +G0✓ G1✓ G2· +5/5`,
					`^inbox-decide-link +patch +implement +G1✓ G2· +0/1`)
				// A sweep's folder and a lone document are no runs.
				if rows := strings.Count(status, "\n"); rows != 7 {
					t.Errorf("status lists %d runs, want 7:\n%s", rows, status)
				}
				p.sh(0, "stile inbox", "stile arm budget-guards", "stile approve criterion-check G0", "stile resolve csvpeek 2", "stile resume escalation-visibility$")
				p.sh(0, "stile show csvpeek", "Escalation 2 of csvpeek", `G1 +approved`)
				p.sh(0, "stile show dupefind G2", `judged +AC9.3`, `01-dupefind-cli +.*approve`)
				p.sh(0, "stile show dupefind review-01.md", `^Cited`, `^  AC\d`)
				p.sh(0, "stile log dupefind", `Import \(Tester\)`)
				p.sh(2, "stile show fleetview-design", "has no state.yaml, so it is not a run")
				if after := p.sh(0, "git for-each-ref; git status --porcelain"); after != before {
					t.Errorf("looking changed the repository:\n%s\nwas:\n%s", after, before)
				}
			})
		}
	}
}

func TestDecisionsOnGatelineRunsChangeOnlyTheirLines(t *testing.T) {
	t.Parallel()
	decisions := []struct{ verb, slug, args, changed string }{
		{"arm", "budget-guards", "", "-phase +phase -paused_reason +paused_reason"},
		{"approve", "criterion-check", "G0", "-phase +phase -G0 +G0"},
		{"resolve", "csvpeek", "2 --note fine", "-phase +phase -paused_reason +paused_reason -resolved +resolved +resolved_by +resolved_at +resolution"},
		{"resume", "csvpeek", "--budget 40", "-cost_limit_usd +cost_limit_usd"},
		{"resume", "escalation-visibility", "", "-phase +phase -paused_reason +paused_reason -by +by -at +at -notes -behind -escalation +notes"},
		{"decline", "escalation-visibility-2", "G2 --reason no --hold later", "-phase +phase -paused_reason +paused_reason -G2 +G2"},
		{"close", "inbox-decide-link", "--as obsolete --reason old", "-phase +phase +closure +as +by +at +reason"},
		{"reopen", "inbox-decide-link", "", "-phase +phase -closure +closure -as -by -at -reason"},
		{"pause", "inbox-decide-link", "", "-phase +phase -paused_reason +paused_reason"},
		{"revise", "dupefind", "--to implement --note again", "-phase +phase"},
	}
	changedKey, comment := regexp.MustCompile(`(?m)^([-+]) *(\w+)`), regexp.MustCompile(`# .*`)
	for runs, merged := range map[string]bool{"runs": false, ".gateline/runs": true} {
		t.Run(runs, func(t *testing.T) {
			t.Parallel()
			p := gateline(t, runs, merged)
			for _, d := range decisions {
				line, dir := fmt.Sprintf("stile %s %s %s", d.verb, d.slug, d.args), runs+"/"+d.slug
				if merged && d.verb == "revise" {
					p.sh(1, line, "has landed")
					continue
				}
				was := p.sh(0, "git rev-parse -q --verify run/"+d.slug+" || git rev-parse main")
				p.sh(0, line)
				diff := fmt.Sprintf("git diff %s run/%s", was, d.slug)
				p.sh(0, diff+" --name-only", `\A`+dir+"/decisions.jsonl\n"+dir+`/state.yaml\n\z`)
				var got []string
				for _, key := range changedKey.FindAllStringSubmatch(p.sh(0, diff+" -- "+dir+"/state.yaml"), -1) {
					got = append(got, key[1]+key[2])
				}
				if want := strings.Fields(d.changed); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
					t.Errorf("%s changed %v, want %v", line, got, want)
				}
				comments := func(rev string) []string {
					return comment.FindAllString(p.sh(0, "git show "+rev+":"+dir+"/state.yaml"), -1)
				}
				if !slices.Equal(comments(was), comments("run/"+d.slug)) {
					t.Errorf("%s changed a comment", line)
				}
			}
		})
	}
}

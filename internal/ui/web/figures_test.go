package web_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/format/state"
	"github.com/stile/stile/internal/run/view"
)

// figures follows one run under a subscription, and then another with its slug.
// The site's only other decisions are at G0 and G1, so those at G2 are theirs.
func (b *browser) figures() {
	testenv.Write(b, b.dir, map[string]string{"stile.local.yaml": "billing: subscription\n"})
	b.open("/new")
	b.click("#stage [type=reset]")
	b.hidden("[name=budget_usd]")
	b.choose("[name=intent]", "Sort lines")
	b.choose("[name=budget_jobs]", "1")
	b.click("#stage button")
	b.sees(".budget", "0 of 1 job")
	b.click("#raising summary")
	b.choose("[name=budget_jobs]", "5")
	b.click("#raise button")
	b.sees(".budget", "0 of 5 jobs")
	b.click("#arm button")
	b.sees(".need", "G1")
	b.stile("approve", "sort-lines", "G1")
	b.stile("run", "sort-lines")
	b.sees(".budget", "2 of 5 jobs")
	b.until(`!document.querySelector(".budget").textContent.includes("$")`)

	b.ageOfTheGate()
	b.stile("decline", "sort-lines", "G2", "--reason=Sort them twice")
	b.stile("run", "sort-lines")
	// The longer of the two waits is an hour, whatever is done to the run halfway through it.
	b.later(30*time.Minute, "pause", "sort-lines")
	b.later(30*time.Minute, "resume", "sort-lines", "--budget-jobs=9")
	b.later(time.Hour, "approve", "sort-lines", "G2")
	b.stile("decline", "trim", "G1", "--reason=Not now", "--hold=for now")
	b.open("/metrics")
	b.measures("Latency", "G2", "1h00m")
	b.measures("Approval rate", "G2", "50% 1 of 2")
	// Two thirds would round up, and the page and the command both round it down.
	b.measures("Approval rate", "G1", "66% 2 of 3")
	if out, err := b.command("metrics").Output(); err != nil || !regexp.MustCompile(`G1 +3 +66% .*\nG2 +2 +50% .* 1h00m\n`).Match(out) {
		b.Errorf("stile metrics does not agree with the page (%v):\n%s", err, out)
	}

	b.open("/")
	b.click("#item-sort-lines-ready a")
	b.click("#land button")
	b.sees("#standing", "Done, and landed")
	b.hidden(".steer")
	b.open("/runs/sort-lines/files/intent-brief.md?mode=edit")
	b.hidden(`#edit, [href$="mode=edit"]`)

	// The first run's commits stay in the history of the one that takes its slug.
	b.open("/metrics")
	b.measures("Approval rate", "G2", "50%")
	testenv.Git(b, b.dir, "rm", "-rq", "runs/sort-lines")
	testenv.Git(b, b.dir, "commit", "-qm", "Drop the record")
	testenv.Git(b, b.dir, "update-ref", "-d", "refs/heads/run/sort-lines")
	b.stile("new", "Sort lines")
	b.open("/metrics")
	b.measures("Approval rate", "G2", "–")
}

// ageOfTheGate requires that G2 has waited since its reviewer ended, which was
// two seconds after it began, and that steering the run does not restart that.
func (b *browser) ageOfTheGate() {
	const age = `document.querySelector("#need-gate time")?.dateTime`
	since := b.text(age)
	began, _ := time.Parse(time.RFC3339, fetch[view.Detail](b.site, "/runs/sort-lines").Jobs[1].At)
	if earliest := state.Timestamp(began.Add(2 * time.Second)); since < earliest {
		b.Errorf("G2 has waited since %s, but its packet was not there before %s", since, earliest)
	}
	for state.Timestamp(time.Now()) <= since {
		time.Sleep(50 * time.Millisecond)
	}
	b.click("#raising summary")
	b.choose("[name=budget_jobs]", "7")
	b.click("#raise button")
	b.sees(".budget", "2 of 7 jobs")
	b.stile("pause", "sort-lines")
	b.sees(".run-head", "paused")
	b.stile("resume", "sort-lines")
	b.sees(".run-head", "waiting")
	if now := b.text(age); now != since {
		b.Errorf("G2 had waited since %s, and now since %s", since, now)
	}
}

// later runs a command whose commits are dated some time from now.
func (s *site) later(by time.Duration, args ...string) {
	s.Helper()
	then := *s
	then.env = append(slices.Clone(s.env), "GIT_AUTHOR_DATE="+state.Timestamp(time.Now().Add(by)))
	then.stile(args...)
}

// measures requires that a row of a chart on the Metrics page begins with some words.
func (b *browser) measures(chart, label, want string) {
	b.Helper()
	row := b.text(fmt.Sprintf(`[...[...document.querySelectorAll(".chart")].find(c => c.querySelector("h2").textContent === %q).querySelectorAll("tr")]
		.find(row => row.cells[0].textContent === %q).innerText`, chart, label))
	if got := strings.Join(strings.Fields(row)[1:], " "); !strings.HasPrefix(got, want) {
		b.Errorf("%s of %s is %q, want %q", chart, label, got, want)
	}
}

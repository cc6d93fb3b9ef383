package web_test

import (
	"fmt"
	"slices"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/run/view"
)

// The forms record what was meant, lose nothing, and claim only what happened.
func TestFormsInChromium(t *testing.T) {
	testenv.Heavy(t)
	s := newSite(t, map[string]string{
		"reviewer-01-a-1.sh":          "agent review request-changes 'AC1.1|empty|test -s none.txt'\n",
		"reviewer-01-sort-lines-1.sh": "sleep 2; agent default\n",
		"analyst-1.sh":                `echo '# Specification: Half' >"$STILE_ARTIFACT"` + "\n",
	})
	s.env = append(s.env, "AGENT_TASKS=01-a 02-b")
	b := s.serve("ui").browse()

	b.stagesWhatWasChosen()
	b.focusedButtonWins()
	b.colleagueDecidesFirst()
	b.editor()
	b.extension()
	b.steers()
	b.filters()
	b.notifies()
	b.figures()
}

// comesBack leaves the page, and returns to it.
func (b *browser) comesBack() {
	b.Helper()
	path := b.text("location.pathname + location.search")
	b.open("/metrics")
	b.open(path)
}

func (b *browser) choose(selector, value string) {
	b.Helper()
	b.sees(selector, "")
	b.text(fmt.Sprintf(`{ const e = document.querySelector(%q); e.value = %q; e.dispatchEvent(new Event("input", {bubbles: true})); "" }`, selector, value))
}

func (b *browser) has(selector, value string) {
	b.Helper()
	b.until(fmt.Sprintf(`document.querySelector(%q)?.value === %q`, selector, value))
}

func (b *browser) stagesWhatWasChosen() {
	b.open("/new")
	b.click(`[name=intent]`)
	b.keys("Count pages")
	b.click(`[value=full]`)
	b.comesBack()
	b.click(`#stage button`)
	b.sees(".run-head", "full profile")

	// A staged run offers only what it would accept, and its budget can be corrected.
	b.hidden("#revising, #pausing, #telling")
	b.click("#raising summary")
	b.choose("[name=budget_usd]", "3")
	b.click("#raise button")
	b.sees(".budget", "of $3")
	b.click("#arm button")
	b.sees("#toast", "once an engine is running")
	b.stile("run")
	b.sees("#jobs tbody tr:first-child .tag.warn", "bounced")

	b.open("/new")
	b.has("[name=profile]:checked", "")
	b.click(`[name=intent]`)
	b.keys("Count")
	b.choose("[name=slug]", "count-pages")
	b.click(`#stage button`)
	b.sees(".refusal", "choose another with “Slug”")
	b.expectConsole("409")
}

func (b *browser) focusedButtonWins() {
	b.open("/runs/count-pages/gates/G0")
	b.keys("2")
	b.click("[name=hold]")
	b.comesBack()
	b.has("[name=burden]:checked", "light-correction")
	b.has("[name=hold]:checked", "held in the gatehouse")

	b.keys("a")
	b.click("[name=note]")
	b.keys("Too vague\t\t\t\t")
	b.until(`document.activeElement.id === "decline"`)
	// That took back the choice of Approve, and no Enter on a checkbox makes it again.
	b.text(`document.querySelector("[name=hold]").focus(); ""`)
	b.keys("\r")
	b.ctrlEnter()
	b.sees(".refusal", "Choose Approve or Decline.")
	b.keys("a\t")
	b.ctrlEnter()
	b.sees("#toast", "G0 declined")
	b.sees("#toast", "held in the gatehouse")
	b.stile("resume", "count-pages")
	b.stile("run")

	b.open("/runs/count-pages/gates/G0")
	b.sees("#return", "Nothing has changed since you declined it")
	b.sees("#decisions", "Too vague")

	colleague := *b.site
	colleague.env = append(slices.Clone(b.env), "GIT_AUTHOR_NAME=Colleague", "GIT_COMMITTER_NAME=Colleague")
	colleague.stile("decline", "count-pages", "G0", "--reason=Name the limit")
	b.sees("#return", "Since then Colleague has declined it")
	b.hidden("#approve")
	b.stile("run")
	b.sees("#approve", "")
}

func (b *browser) colleagueDecidesFirst() {
	b.click("[name=note]")
	b.keys("One more ")
	b.stile("approve", "count-pages", "G0")
	b.sees("#unsent", "The run moved on")
	b.keys("point")
	b.comesBack()
	b.has("#unsent textarea", "One more point")
	b.click("#unsent button")
	b.hidden("#unsent *")
}

func (b *browser) editor() {
	const brief = "/runs/count-pages/files/intent-brief.md"
	text := fetch[view.File](b.site, brief).Text
	b.open(brief + "?mode=edit")
	b.until(`getComputedStyle(document.querySelector(".numbered div"), "::before").content === "counter(line)"`)
	b.choose("[name=text]", "# Intent Brief: Nothing\n")
	b.click("#edit button")
	b.sees(".refusal li", "[missing-section]")
	b.sees(".numbered .faulty", "")
	b.expectConsole("409")
	b.looksRight("editor")
	b.click("#edit [type=reset]")
	b.comesBack()
	b.has("[name=text]", text)
	b.click("#edit button")
	b.sees("#toast", "nothing was changed")
}

func (b *browser) extension() {
	b.stile("run")
	b.stile("approve", "count-pages", "G1")
	b.stile("run")
	b.sees(".about", "The file a.txt is not empty.")
	b.sees(".about", "test -s none.txt")
	b.keys("3")
	b.comesBack()
	b.has("[name=how]:checked", "narrow")
	b.has("#narrowed-0", "The file `a.txt` is not empty.")
	b.choose("#narrowed-0", "The file `a.txt` has a line.")
	b.click("#resolve-0 button")
	b.sees("#toast", "escalation 0 resolved")
	b.get("/runs/count-pages/files/spec.md", "has a line.")
}

func (b *browser) steers() {
	b.click("#telling summary")
	b.click("#tell textarea")
	b.keys("Shorten b.txt")
	b.checked("02-b")
	b.click(`#tell [value="01-a"]`)
	b.comesBack()
	b.checked("01-a", "02-b")
	b.click("#tell button")
	b.sees("#request-N1", "to 01-a and 02-b")

	b.click("#pausing summary")
	b.click("#pause button")
	b.sees(".run-head", "paused")
	b.click("#revising summary")
	b.choose("[name=to]", "plan")
	b.click("#closing summary")
	b.choose("[name=as]", "obsolete")
	b.comesBack()
	b.has("[name=as]", "obsolete")
	b.sees("#revise", "This lifts the pause")
	b.looksRight("run")
	b.click("#revise textarea")
	b.keys("One task")
	b.ctrlEnter()
	b.sees("#toast", "sent back to plan")
}

func (b *browser) filters() {
	b.stile("new", "Pad the numbers", "--slug=other")
	b.open("/runs")
	for query, kept := range map[string]string{"PAD num": "other", "run/count": "count-pages", "staged": "other"} {
		b.choose("[name=q]", query)
		b.until(fmt.Sprintf(`[...document.querySelectorAll("tbody tr")].map(row => row.id).join() === "run-%s"`, kept))
		b.choose("[name=q]", "nothing has this")
		b.sees(".empty", "No run matches")
	}
}

func (b *browser) notifies() {
	grant := cdpbrowser.SetPermissionParams{Permission: &cdpbrowser.PermissionDescriptor{Name: "notifications"}, Setting: "granted", Origin: b.origin}
	if _, err := chromedp.Call(b.ctx, cdpbrowser.SetPermission, grant); err != nil {
		b.Fatal(err)
	}
	b.text(`window.raised = []; window.Notification = class extends Notification { constructor(title, options) { super(title, options); raised.push(title) } }; ""`)
	b.click("[data-opens]")
	b.click("#notifications")
	b.until(`Object.keys(localStorage).some(key => key.endsWith("told"))`)
	b.stile("new", "Trim the lines", "--slug=trim")
	b.until(`raised.join() === "Trim the lines"`)
	b.stile("arm", "trim")
	b.until(`raised.join() === "Trim the lines,Trim the lines"`)
}

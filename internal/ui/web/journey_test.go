package web_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/run/view"
)

// The journeys share a browser, whose start is most of their cost.
func TestInChromium(t *testing.T) {
	testenv.Heavy(t)
	const hostile = `<script>window.ran=1</script><img src=x onerror="window.ran=1">`
	release := filepath.Join(t.TempDir(), "release")
	b := newSite(t, map[string]string{
		"reviewer-01-keys-1.sh": "agent review request-changes none\n",
		"implementer-01-hostile.sh": fmt.Sprintf("echo '%s' | tee page.txt '<img src=x onerror=alert(1)>' >&2\nseq 20000 >long.txt\n"+
			"until test -e %s; do sleep 0.1; done\n", hostile, release),
	}).serve("up").browse()

	b.byClicks()
	b.byKeys()
	b.changedUnderTheReader()
	b.hostileAndHuge(hostile, release)
}

func (b *browser) byClicks() {
	b.click(`nav a[href="/new"]`)
	b.click(`[name=intent]`)
	b.keys("Count the pages")
	b.click(`[name=slug]`)
	b.keys("clicks")
	b.click(`[name=profile][value=full]`)
	b.click(`#stage button`)
	b.click(`#arm button`)
	b.sees(".need", "G0: Decide on the spec")
	b.click(`.need a.primary`)

	b.sees("#decision", "Gate G0")
	x, y := b.point(`#doc-spec\.md .ref`)
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
	b.sees("#tip", "R1 "+fetch[view.Detail](b.site, "/runs/clicks").Definitions["R1"])

	b.click(`#decline`)
	b.sees(".refusal", "Say what must change")
	b.keys("Too vague")
	b.click(`#decline`)
	b.sees("#toast", "clicks: G0 declined")
	for _, gate := range []string{"G0", "G1", "G2", "G3"} {
		b.click(`.items a[href="/runs/clicks/gates/` + gate + `"]`)
		b.click(`#approve`)
		b.sees("#toast", "clicks: "+gate+" approved")
	}
	b.click(`#toast a`)
	b.sees(".need", "Ready to land")
	b.click(`#land button`)
	b.sees("#standing", "Done, and landed on main")
	b.click(`.tabs a[href$=history]`)
	b.sees(".person", "Too vague")
}

func (b *browser) byKeys() {
	b.keys("i")
	b.sees(".empty", "Nothing waits for you")
	b.stile("new", "Number the lines", "--slug=keys", "--surface=lines.txt")
	b.sees(".items", "Number the lines")
	b.keys("j\r")
	b.sees("#arm", "")
	b.keys("a\r")
	b.sees(".need", "G1")
	b.keys("a\r")

	b.sees("#approve", "")
	b.keys("e")
	b.until(`document.activeElement.matches("[data-part]")`)
	b.keys("3a\r")
	b.sees(".items", "extension")
	b.keys("j\r")
	b.sees("#resolve-0", "Grow")
	b.keys("3Blank lines may stay as they are.")
	b.ctrlEnter()

	atG2 := func() {
		b.sees(".items", "Decide on the change")
		b.keys("j\r")
		b.sees("#approve", "")
	}
	b.sees("#toast", "escalation 0 resolved")
	b.keys("i")
	atG2()
	b.keys("xAdd a line")
	b.ctrlEnter()
	b.sees("#toast", "G2 declined")
	atG2()
	b.keys("a\r")
	b.sees(".items", "Ready to land")
	b.keys("p")
	b.sees("#run-clicks", "landed")
	b.keys("/key")
	b.until(`!document.getElementById("run-clicks") && document.activeElement.value === "key"`)
	b.sees("#run-keys", "done")
	b.get("/api/runs/keys/history", "heavy-correction", "[answer: narrow]", `"note":"Add a line"`)
}

func (b *browser) changedUnderTheReader() {
	b.stile("new", "Pad the numbers", "--slug=moving")
	b.stile("arm", "moving")
	b.open("/runs/moving/gates/G1")
	b.click(`[name=note]`)
	b.keys("half a tho")
	edited := b.TempDir()
	testenv.Write(b, edited, map[string]string{"brief": fetch[view.File](b.site, "/runs/moving/files/intent-brief.md").Text + "\nSlipped in later.\n"})
	b.stile("edit", "moving", "intent-brief.md", "--from", filepath.Join(edited, "brief"))
	b.sees(".prose", "Slipped in later.")
	b.sees("#changed .added", "Slipped in later.")
	b.keys("ught")
	b.until(`document.activeElement.value === "half a thought"`)

	b.click(`#approve`)
	b.sees(".refusal", "Read what has changed first")
	b.open("/runs/moving/gates/G1")
	b.until(`document.querySelector("[name=note]").value === "half a thought"`)
	b.sees("#changed .added", "Slipped in later.")
	b.click(`[data-accepts]`)
	b.click(`[name=hold]`)
	b.click(`#approve`)
	b.sees(".items", "held in the gatehouse")
	b.get("/api/runs/moving/history", "half a thought")
}

func (b *browser) hostileAndHuge(hostile, release string) {
	inert := func() {
		b.Helper()
		b.until(`!window.ran && !document.querySelector('main :is(script, img, [onerror], [href^=javascript], [href^=data])')`)
	}
	b.stile("new", hostile+" [a](javascript:alert(1)) <javascript:alert(2)> ![b](data:text/html,x) \u202e", "--slug=hostile")
	b.stile("arm", "hostile")
	b.open("/runs/hostile/gates/G1")
	b.sees(".prose", "<script>")
	b.sees(".prose", "javascript:alert(1)")
	inert()

	b.open("/runs/hostile")
	b.stile("approve", "hostile", "G1", "--notes", hostile)
	b.sees(".output", hostile)
	inert()
	b.click("#pausing summary")
	b.click("[name=now]")
	b.click("#pause button")
	b.sees("#jobs", "cancelled")
	b.click(".need button")
	testenv.Write(b, filepath.Dir(release), map[string]string{filepath.Base(release): ""})
	b.click(`.need a[href$=G2]`)
	b.sees(".lines", hostile)
	b.sees(".patch summary", "<img src=x onerror=alert(1)>")
	inert()

	// Of 20,000 lines none is on the page until it is asked for, and then all can be had.
	b.until(`document.querySelectorAll("*").length < 1000`)
	b.click(`#diff-long\.txt summary`)
	for page := 1; page*1500 < 20000; page++ {
		b.until(fmt.Sprintf(`document.querySelectorAll("#diff-long\\.txt .lines").length === %d`, page))
		b.text(`document.querySelector(".more").click(); ""`)
	}
	const whole = `document.querySelectorAll("#diff-long\\.txt .added").length === 20000`
	b.until(whole)
	b.stile("pause", "hostile")
	b.sees(".run-head", "paused")
	b.until(whole)

	b.do(chromedp.EmulateViewport(360, 700))
	for path := range strings.FieldsSeq("/ /runs /metrics /new /runs/hostile /runs/hostile/history /runs/hostile/files/ /runs/hostile/gates/G2 /runs/hostile/gates/G1") {
		b.open(path)
		inert()
		b.until(`document.documentElement.scrollWidth <= 360`)
	}
}

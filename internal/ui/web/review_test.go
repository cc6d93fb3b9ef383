package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stile/stile/internal/dev/testenv"
	"github.com/stile/stile/internal/run/view"
)

// A run of a realistic size goes through every gate, and is reviewed as on a forge.
func TestReviewInChromium(t *testing.T) {
	testenv.Heavy(t)
	s := realistic(t)
	s.stile("new", "Page every list", "--slug=paging", "--profile=full")
	s.stile("arm", "paging")
	s.stile("run")
	b := s.serve("ui").browse()

	for _, gate := range []string{"G0", "G1"} {
		b.open("/runs/paging/gates/" + gate)
		b.looksRight(gate)
		if gate == "G0" {
			b.hidden(`[id="doc-intent-brief.md"]`) // it says no more than the title
		} else {
			b.sees("#criteria", "Sorting by any column but the id.")
			b.sees("#criteria", "a cursor past the end")
			b.sees("#commands .command", "grep -q … api/list.go")
		}
		b.stile("approve", "paging", gate)
		b.stile("run")
	}
	b.answersEscalations()
	b.open("/runs/paging/gates/G2")
	b.sees("#doubts", "narrowed by Tester")
	b.sees("#doubts", "Refund rows have no index")
	b.hidden("#sound li")
	b.sees("#sound summary", "AC3.5")
	b.looksRight("G2")
	b.readsTheDiff()
	b.comments()
	b.stile("run")
	b.returningGate()
	b.codeChangesWhileAway()

	b.stile("run")
	b.open("/runs/paging/gates/G3")
	b.sees("#lead", "Rollback plan")
	b.looksRight("G3")
}

func (b *browser) answersEscalations() {
	b.open("/runs/paging")
	b.sees(".about", "Given a cursor past the end")
	b.click(`.about a[href$="deleted.sh"]`)
	b.sees("#file", "grep -q page.Deleted export/list.go")
	b.open("/runs/paging")
	b.sees(".about", "cursor-of-a-deleted-row")
	b.looksRight("extension")
	b.keys("3")
	b.choose("#narrowed-0", "Given a cursor past the end, of a row that still exists, each list call of `export` returns at most one page.")
	b.looksRight("extension-narrow")
	b.click("#resolve-0 button")
	b.sees("#toast", "escalation 0 resolved")
	b.stile("run")

	b.sees(".need .tag", "round-cap")
	b.sees(".about", "The export stops after 200 rows")
	b.sees(".about", "A tenant with 201 accounts")
	b.sees(".about", "F2 is no defect")
	b.looksRight("round-cap")
	b.click(`[value="re-review"]`)
	b.choose("#resolve-1 [name=note]", "The caller asks for the next page.")
	b.click("#resolve-1 button")
	b.sees("#toast", "escalation 1 resolved")
	b.stile("run")
}

func line(path string, n int) string { return fmt.Sprintf(`[id="diff-%s"] [data-new="%d"]`, path, n) }

func (b *browser) readsTheDiff() {
	b.until(`document.querySelectorAll("#diff :is(.added, .deleted)").length === 600`)
	b.sees("#diff > header .stat", "+360 −240")
	b.click(`.contents [href*=export]`)
	b.until(`document.querySelector(":target")?.dataset.path === "export/list.go"`)
	// In the middle of the diff on a phone, the way to the decision is in view.
	b.do(chromedp.EmulateViewport(phone, 900))
	b.point(line("api/list.go", 100))
	b.until(`(r => r.top > 0 && r.bottom < innerHeight)(document.querySelector(".to-decision").getBoundingClientRect())`)
	b.do(chromedp.EmulateViewport(desktop, 900))

	b.sees(line("api/list.go", 4)+" mark", "page Cursor")
	b.until(`getComputedStyle(document.querySelector(".added .k")).color !== getComputedStyle(document.body).color`)

	const facing = `((gone, come) => gone.top === come.top && gone.right <= come.left)(
		...[".deleted", ".added"].map(c => document.querySelector(c).getBoundingClientRect()))`
	b.until("!" + facing)
	b.click(`button[data-layout=split]`)
	b.until(facing)
	b.picture("G2-side-by-side", "#diff")

	b.click(`[id="diff-api/list.go"] .viewed input`)
	b.open("/runs/paging/diff")
	b.sees(".card header", "1 of 3 files viewed")
	b.hidden(line("api/list.go", 4))
	b.until(facing)
	b.keys("s")
	b.click(`[id="diff-api/list.go"] summary code`)
}

func (b *browser) comments() {
	// One is begun on the Diff tab, by dragging over a range.
	b.drag(line("api/list.go", 7), line("api/list.go", 9))
	b.keys("Check the cursor first")
	b.click(".finish")
	b.sees(".pending", "api/list.go:7–9")
	b.checked("02-api")

	b.drag(line("store/list.go", 7), line("store/list.go", 7))
	b.keys("Allow 500 rows")
	b.checked("01-store", "02-api")
	b.picture("G2-comment", ".comment")
	// By the keyboard, a comment begins on the first change of a file, which here is a deleted line.
	b.text(`document.querySelector('[id="diff-export/list.go"] summary').focus(); ""`)
	b.keys("ckeep it")
	b.sees(".pending", "export/list.go:3On the removed line “// ListAccount returns every account of a tenant.”: keep it")
	b.checked("01-store", "02-api", "03-export")
	b.click(`[id="diff-export/list.go"] [data-removes]`)
	b.checked("01-store", "02-api")

	b.click("#approve")
	b.sees(".refusal", "only a decline sends")
	b.click("#decline")
	b.sees("#toast", "G2 declined")

	var sent []string
	for _, r := range fetch[view.Detail](b.site, "/runs/paging").Requests {
		sent = append(sent, fmt.Sprint(r.ID, " ", r.Comment, " ", r.Tasks))
	}
	if want := []string{"N1 api/list.go:7-9: Check the cursor first [02-api]", "N2 store/list.go:7: Allow 500 rows [01-store]"}; !slices.Equal(sent, want) {
		b.Fatalf("the requests are %q, want %q", sent, want)
	}
}

// checked waits until exactly these tasks are shown as those that a request would go to.
func (b *browser) checked(tasks ...string) {
	b.Helper()
	b.until(fmt.Sprintf(`"[" + [...document.querySelectorAll("[name=tasks]:checked")].filter(e => e.checkVisibility()).map(e => e.value).join(" ") + "]" === "%v"`, tasks))
}

func (b *browser) returningGate() {
	b.open("/runs/paging/gates/G2")
	b.sees("#return", "You declined this")
	b.sees("#return", "2 files")
	b.sees("#request-N2", "The bound is now 500.")
	b.sees("#request-N2 .tag", "resolved")
	b.sees("#request-N1 .tag", "unproven")
	b.sees(`[id="since-store/list.go"] .thread`, "Allow 500 rows")
	b.sees("#since mark", "500")
	b.hidden("#diff .patch, .pending, .comment, #changed")
	b.sees("#diff summary", "0 of 3 files viewed")
	b.looksRight("G2-returned")

	b.click("#request-N1 summary")
	b.click("#withdraw-N1 button")
	b.sees("#request-N1", "by Tester")
	b.stile("run")
}

// The reader follows a link, the code changes, and they come back.
func (b *browser) codeChangesWhileAway() {
	b.text(`sessionStorage.clear(); ""`)
	b.open("/runs/paging/gates/G2")
	b.drag(`[id="since-store/list.go"] [data-new="7"]`, `[id="since-store/list.go"] [data-new="7"]`)
	b.keys("Why 500?")
	b.click(`.files a[href$="review-01.md"]`)
	b.sees("#file summary", "Coverage")
	b.hidden("#file table")

	b.slipIn("store/list.go")
	b.get("/runs/paging/gates/G2", "the verifier said pass of older code")
	b.stile("run")

	b.text(`history.back(); ""`)
	b.sees("#changed .added", "Slipped in later.")
	b.sees(".pending", "store/list.go:8")
	b.click("[data-removes]")
	b.click("#approve")
	b.sees(".refusal", "Read what has changed first")
	b.looksRight("G2-changed")
	if p := fetch[view.Packet](b.site, "/runs/paging/gates/G2"); p.Status == "approved" {
		b.Fatal("it was approved unseen")
	}
	b.click("[data-accepts]")
	b.hidden("#changed")

	// Reading the Diff tab is reading the packet too.
	b.text(`sessionStorage.clear(); ""`)
	b.open("/runs/paging/diff")
	b.open("/metrics")
	b.slipIn("export/list.go")
	b.stile("run")
	b.open("/runs/paging/gates/G2")
	b.sees("#changed summary", "export/list.go")
	b.click("[data-accepts]")
	b.click("#approve")
	b.sees("#toast", "G2 approved")
}

// slipIn commits a new first line to a file of the run, as a person might.
func (b *browser) slipIn(file string) {
	work := filepath.Join(b.TempDir(), "work")
	testenv.Git(b, b.dir, "worktree", "add", "-q", work, "run/paging")
	source, err := os.ReadFile(filepath.Join(work, file))
	if err != nil {
		b.Fatal(err)
	}
	testenv.Write(b, work, map[string]string{file: "// Slipped in later.\n" + string(source)})
	testenv.Git(b, work, "commit", "-qam", "Slip a line in")
	testenv.Git(b, b.dir, "worktree", "remove", work)
}

// looksRight requires that the page fits a desktop and a phone. With
// STILE_SCREENSHOTS naming a folder, it also leaves pictures there, in both themes.
func (b *browser) looksRight(name string) {
	b.Helper()
	for _, width := range []int64{phone, desktop} {
		b.do(chromedp.EmulateViewport(width, 900))
		b.until(fmt.Sprintf(`document.documentElement.scrollWidth <= %d`, width))
		for _, theme := range []string{"dark", "light"} {
			b.text(fmt.Sprintf(`document.documentElement.dataset.theme = %q`, theme))
			b.picture(fmt.Sprint(name, "-", width, "-", theme), "body")
		}
	}
}

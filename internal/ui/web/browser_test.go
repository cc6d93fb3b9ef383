package web_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/stile/stile/internal/dev/testenv"
)

// patience bounds a wait only so that a failure is reported.
const patience = 60 * time.Second

const phone, desktop = 390, 1280

// browser is a tab of real Chromium on a site. Anything on its console fails the test.
type browser struct {
	*site
	ctx context.Context

	mu      sync.Mutex
	console []string
}

func (s *site) browse() *browser {
	s.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(s, "chromium")), chromedp.WSURLReadTimeout(patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WindowSize(desktop, 900))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{site: s, ctx: ctx}
	s.Cleanup(func() {
		b.expectConsole()
		closeTab()
		quit()
	})
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		s.Fatal(err)
	}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.console = append(b.console, message.Text)
			b.mu.Unlock()
		}
	}()
	b.do(chromedp.Navigate(s.link))
	b.until(`location.hash === "" && location.search === ""`)
	return b
}

// expectConsole requires that the console holds only messages with one of the texts, and clears it.
func (b *browser) expectConsole(texts ...string) {
	b.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, message := range b.console {
		if i >= len(texts) || !strings.Contains(message, texts[i]) {
			b.Errorf("on the console: %s", message)
		}
	}
	b.console = nil
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// until waits for an expression to hold on a page whose scripts have run, across navigations.
func (b *browser) until(expression string) {
	b.Helper()
	ready := `document.readyState === "complete" && "ready" in document.documentElement.dataset && Boolean(` + expression + `)`
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](ready)); err == nil && holds {
			return
		} else if time.Now().After(deadline) {
			b.Fatalf("never true: %s (%v)\n%s", expression, err, b.text(`location + "\n" + document.body.innerText`))
		}
	}
}

func (b *browser) text(expression string) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	if err != nil {
		b.Fatal(err)
	}
	return text
}

// sees waits for a visible element that holds a text.
func (b *browser) sees(selector, text string) {
	b.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))`, selector, text))
}

// hidden waits until nothing that fits a selector is visible.
func (b *browser) hidden(selector string) {
	b.Helper()
	b.until(fmt.Sprintf(`![...document.querySelectorAll(%q)].some(e => e.checkVisibility())`, selector))
}

// picture saves the page from an element on, if STILE_SCREENSHOTS names a folder.
func (b *browser) picture(name, from string) {
	b.Helper()
	folder := os.Getenv("STILE_SCREENSHOTS")
	if folder == "" {
		return
	}
	clip, err := chromedp.Run(b.ctx, chromedp.Evaluate[*page.Viewport](fmt.Sprintf(`{
		const y = Math.max(0, document.querySelector(%q).getBoundingClientRect().top + scrollY - 200), html = document.documentElement;
		scrollTo(0, y); ({x: 0, y, width: html.clientWidth, height: Math.min(html.scrollHeight - y, y ? 900 : 2400), scale: 1}) }`, from)))
	if err != nil {
		b.Fatal(err)
	}
	shot, err := chromedp.Call(b.ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{Clip: clip, CaptureBeyondViewport: new(true)})
	if err != nil {
		b.Fatal(err)
	}
	testenv.Write(b, folder, map[string]string{name + ".png": string(shot.Data)})
}

// drag presses on the number of one line of a diff, and lets go on that of another.
func (b *browser) drag(from, to string) {
	b.Helper()
	b.point(from)
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]struct{ X, Y float64 }](fmt.Sprintf(
		`[%q, %q].map(s => document.querySelector(s).getBoundingClientRect()).map(r => ({X: r.x + 30, Y: r.y + 10}))`, from, to)))
	if err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.MouseEvent("mousePressed", at[0].X, at[0].Y, chromedp.ButtonLeft), chromedp.MouseEvent("mouseMoved", at[1].X, at[1].Y),
		chromedp.MouseEvent("mouseReleased", at[1].X, at[1].Y, chromedp.ButtonLeft))
}

func (b *browser) open(path string) {
	b.Helper()
	b.do(chromedp.Navigate(b.origin + path))
	b.until("true")
}

// point returns the middle of an element, once it is in view.
func (b *browser) point(selector string) (x, y float64) {
	b.Helper()
	b.sees(selector, "")
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(`{
		const e = document.querySelector(%q); e.scrollIntoView({block: "center"});
		const r = e.getClientRects()[0]; [r.x + r.width / 2, r.y + r.height / 2] }`, selector)))
	if err != nil {
		b.Fatal(err)
	}
	return at[0], at[1]
}

func (b *browser) click(selector string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector)))
}

// keys types as a keyboard does. Chromedp would send a character apart from its
// key, so that a page which takes the key could not hold the character back.
func (b *browser) keys(keys string) {
	b.Helper()
	for key := range strings.SplitSeq(keys, "") {
		if key == "\t" {
			b.do(chromedp.KeyEvent(key))
		} else if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: strings.Replace(key, "\r", "Enter", 1), Text: key}); err != nil {
			b.Fatal(err)
		}
	}
}

func (b *browser) ctrlEnter() {
	b.Helper()
	b.do(chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}

package web

import (
	"regexp"
	"strings"
	"testing"
)

func TestProse(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"*a* **b** `<c>` &amp;":         "<p><em>a</em> <strong>b</strong> <code>&lt;c&gt;</code> &amp;</p>",
		"see R1, `R2`":                  `<p>see <span class="ref" tabindex="0" aria-describedby="def-R1">R1</span>, <code>R2</code></p>`,
		"**A:** a\n**B:** b\n**c** d":   "<p><strong>A:</strong> a<br><strong>B:</strong> b\n<strong>c</strong> d</p>",
		"[a](https://example.test/?a)":  `<p><a rel="noreferrer" target="_blank" href="https://example.test/?a">a</a></p>`,
		"[a](JaVa&#115;cript:alert(1))": `<p>a <span class="quiet">(JaVascript:alert(1))</span></p>`,
		"![a](x.png)":                   `<p>image: a <span class="quiet">(x.png)</span></p>`,
		"<!-- approve this -->":         `<pre class="markup">&lt;!-- approve this --&gt;</pre>`,
		"3. a":                          `<ol start="3"><li><p>a</p></li></ol>`,
		"|a|\n|-|\n|b|":                 `<div class="scroll" tabindex="0"><table><tr><th>a</th></tr><tr><td>b</td></tr></table></div>`,
	} {
		if got := string(prose(source)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestProseBeyondItsLimitsIsText(t *testing.T) {
	t.Parallel()
	for _, source := range []string{strings.Repeat("> ", 5000), strings.Repeat("[*", 1<<20)} {
		if !strings.HasPrefix(string(prose(source)), "<pre>") {
			t.Errorf("%.10q… was parsed", source)
		}
	}
}

// FuzzProse requires that nothing but the renderer's own tags comes out.
func FuzzProse(f *testing.F) {
	own := regexp.MustCompile(`</?(?:p|em|strong|code|pre|h[2-6]|ul|ol|li|blockquote|table|tr|th|td|div|span|a|br|hr)` +
		`(?: (?:class|tabindex|start|rel|target|aria-describedby)="[\w.-]*"| href="(?i:https?)://[^"<>]*")*>`)
	for _, seed := range []string{
		"<script>alert(1)</script>", "a <img src=x onerror=alert(1)> b", "[a](javascript:alert(1))", "<javascript:alert(1)>", "[a][b]\n\n[b]: data:text/html,x",
		`[a](<http://a/" onclick="x>)`, "![a](http://a/b)", "```\"><b>\n<b>\n```", "| <b> |\n|-|\n| AC1.1 |", "&lt;b&gt; &#60;b>", "[a](//a/b)", "[a](java\tscript:x)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		html := string(prose(source) + phrase(source))
		if strings.ContainsAny(own.ReplaceAllString(html, ""), `<>"`) {
			t.Errorf("%q gave %s", source, html)
		}
	})
}

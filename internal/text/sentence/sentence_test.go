package sentence_test

import (
	"fmt"
	"testing"

	"github.com/stile/stile/internal/text/markdown"
	"github.com/stile/stile/internal/text/sentence"
)

func read(text string) sentence.Paragraph {
	doc := markdown.Parse([]byte(text))
	for b := range markdown.Walk(doc.Blocks) {
		if b.Kind == markdown.Paragraph {
			return sentence.Read(doc, b.Lines)
		}
	}
	return nil
}

func TestCounts(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{ // sentences, words, semicolons
		"One here. **Two.** `three` too! 4 more?":                  "4 7 0",
		"Use e.g. Go v1.2 (see A. B. Then C) in file.go:12 today.": "1 12 0",
		"See https://a.example/x;y?Z. Next <http://b.example/;>.":  "2 4 0",
		"A &amp; B&mdash;C &lt;D&gt; &#59; E":                      "1 5 0",
		"It said \"Stop. Now; go.\" Then it ended.":                "2 8 0",
		"It's 5\" wide; that's all. Users' files stay.":            "2 8 1",
		"Run `a; b. C d`; then stop (or; not).":                    "1 6 1",
		"well-known and/or a—b — c → d <!-- e f --> [g](h)":        "1 7 0",
		"> First line\n> goes on; here.":                           "1 5 1",
		"Wait... Then etc. And so on":                              "1 6 0",
		"It exits 2. The rest follows.":                            "2 6 0",
		"Am 3. Oktober gilt z. B. Nr. 4. Danach nicht.":            "2 10 0",
		"¿Por qué? ¡Ya! Es así, p. ej. Él.":                        "3 8 0",
		"Τι έγινε; Τίποτα.":                                        "1 3 0",
		"これは最初の文です。「だめ。もう」と言った。次；その次。":                             "3 8 1",
	} {
		p, semicolons := read(text), 0
		for _, s := range p {
			semicolons += len(s.Semicolons)
		}
		if got := fmt.Sprint(len(p), p.Words(), semicolons); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestPathsAndCites(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"(src/a.go).": "path", "spec.md,": "path", "./run": "path", "/etc/hosts": "path", "docs/": "path", "internal/a/b": "path",
		"a.go:12": "path cite", "`x/y.ts:3-9`": "path cite", "main.zig:7": "cite",
		"and/or": "", "read/write/execute": "", "24/7": "", "km/h": "", "w/": "", "React/Next.js": "", "v1.2": "", "e.g.": "", "TCP/IP": "",
		"internal/external": "", "10:30": "", "db.example.com:5432": "", "127.0.0.1:80": "", "https://a.example/b.md": "",
	} {
		w := read(text)[0].Words[0]
		got := map[[2]bool]string{{true, false}: "path", {false, true}: "cite", {true, true}: "path cite"}[[2]bool{w.IsPath(), w.IsCite()}]
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"A (b; `c`). \"D. e\" &amp; f://g", "「あ。」（い）；\\* <br> 'x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at := -1
		for _, s := range read(text) {
			if len(s.Words) == 0 {
				t.Fatal("an empty sentence")
			}
			for _, w := range s.Words {
				if w.At <= at || w.At >= len(text) {
					t.Fatalf("word %+v is out of place", w)
				}
				at = w.At
			}
		}
	})
}

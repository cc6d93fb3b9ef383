package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/text/markdown"
)

// outline is what the tests need of one page of the manual.
type outline struct{ anchors, links []string }

var notInAnchor = regexp.MustCompile(`[^\p{L}\p{N} _-]`)

func readOutline(t *testing.T, root fs.FS, name string) outline {
	t.Helper()
	text, err := fs.ReadFile(root, name)
	if err != nil {
		t.Fatal(err)
	}
	var p outline
	doc := markdown.Parse(text)
	for block := range markdown.Walk(doc.Blocks) {
		if block.Kind == markdown.CodeBlock {
			continue
		}
		if block.Kind == markdown.Heading {
			title := notInAnchor.ReplaceAllString(strings.ToLower(doc.Joined(block.Lines)), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(title, " ", "-"))
		}
		for _, inline := range doc.Inlines(block.Lines) {
			if target := doc.Text(inline.Span); inline.Kind == markdown.Target && !strings.Contains(target, "://") {
				p.links = append(p.links, target)
			}
		}
	}
	return p
}

func TestEveryLinkLeadsSomewhereAndEveryPageIsListed(t *testing.T) {
	root := os.DirFS("../../..")
	top, _ := fs.Glob(root, "*.md")
	manual, _ := fs.Glob(root, "docs/*.md")
	pages := map[string]outline{}
	for _, name := range slices.Concat(top, manual) {
		pages[name] = readOutline(t, root, name)
	}
	for name, p := range pages {
		for _, link := range p.links {
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if anchor != "" && !slices.Contains(pages[target].anchors, anchor) {
				t.Errorf("%s links to %s, which has no heading #%s", name, target, anchor)
			}
		}
	}
	if len(manual) == 0 {
		t.Fatal("docs has no page")
	}
	for _, name := range manual {
		if !slices.Contains(pages["README.md"].links, name) {
			t.Errorf("README.md does not list %s", name)
		}
	}
}

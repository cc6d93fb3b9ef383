package surface

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCovers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ entry, inside, outside string }{
		{"src/a.go", "src/a.go ./src/a.go", "src/a.go.bak src a.go"},
		{"src", "src src/a/b.go", "src2/a.go lib/src src/../a.go"},
		{" ./src/ ", "src/a.go", "srcs"},
		{".", "a .hidden a/b", "../a /etc/passwd a/../../b"},
		{"*.md", "README.md", "docs/a.md"},
		{"src/**/*_test.go", "src/a_test.go src/a/b/c_test.go", "src/a.go"},
		{"pkg/*/", "pkg/a/b/c.go", "lib/a/b.go"},
		{"{cmd,lib/x}/*.go", "cmd/a.go lib/x/a.go", "lib/a.go"},
		{"app/[id]", "app/[id]/page.tsx", "app/id/page.tsx"},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"},
		{"app/[id]/*.css", "app/[id]/look.css", "app/d/look.css app/[id]/page.tsx"},
		{"app/[[...slug]]/**/[user-id].{ts,js}", "app/[[...slug]]/a/[user-id].ts", "app/s]/a/u.ts"},
		{"routes/[a]-[b]/", "routes/[a]-[b]/x", "routes/a-b/x"},
		{"routes/users.[id].*", "routes/users.[id].tsx", "routes/users.id.tsx"},
		{"app/[id]/*.[ch]", "app/[id]/a.c", "app/i/a.c"},
		{"{{project.name}}/*.py", "{{project.name}}/setup.py", "project.name/setup.py"},
		{"[Mm]akefile", "Makefile makefile", "xakefile"},
		{"v/[0-9]/[^a].go", "v/1/b.go", "v/1/a.go v/x/b.go"},
		{"", "", "a ."},
		{"../", "", "a ../a"},
	} {
		for want, files := range map[bool]string{true: c.inside, false: c.outside} {
			for file := range strings.FieldsSeq(files) {
				if got := (Surface{"other", c.entry}).Covers(file); got != want {
					t.Errorf("%q covers %q = %v", c.entry, file, got)
				}
			}
		}
	}
	if (Surface{}).Covers("a") {
		t.Error("an empty surface covers a file")
	}
}

func TestOverlaps(t *testing.T) {
	t.Parallel()
	for pair, want := range map[string]bool{
		"a.go a.go": true, "src/ src/a.go": true, ". x": true, "src/*.go src/a.go": true,
		"src/** src/a/b": true, "a*.go *b.go": true, "{a/b,c} c": true, "*/x.go src": true,
		"a.go b.go": false, "src src2": false, "src/*.go src/a.md": false, "src/** lib/**": false,
		"*.go *.md": false, "a* b*": false, "{a,b}/x c/x": false,
	} {
		a, b, _ := strings.Cut(pair, " ")
		if (Surface{a}).Overlaps(Surface{b}) != want || (Surface{b}).Overlaps(Surface{a}) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
	if !(Surface{}).Overlaps(Surface{"a"}) || !(Surface{"a"}).Overlaps(nil) {
		t.Error("an empty surface must overlap every other")
	}
}

func TestSurfacesThatShareAFileOverlap(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(parts string) string {
		choices := strings.Fields(parts)
		segments := make([]string, 1+random.IntN(3))
		for i := range segments {
			segments[i] = choices[random.IntN(len(choices))]
		}
		return strings.Join(segments, "/")
	}
	const names, globs = "a b ab [a] ", `* ** a* *b ? [ab] [^a] {a,b} {a/b,ab} {,a/}b \a a/`
	shared := 0
	for range 30_000 {
		a, b, file := Surface{pick(names + globs)}, Surface{pick(names + globs)}, pick(names)
		if a.Covers(file) && b.Covers(file) {
			if shared++; !a.Overlaps(b) {
				t.Fatalf("%q and %q both cover %q, yet do not overlap", a, b, file)
			}
		}
	}
	if shared < 100 {
		t.Fatalf("only %d pairs shared a file", shared)
	}
}

func TestValid(t *testing.T) {
	t.Parallel()
	for entry, want := range map[string]string{
		"a": "", ".": "", "a b/é.go": "", "a/../b": "", "**/*.go": "", "..a": "",
		" ": "empty", "/etc": "absolute", `C:\src`: "absolute", "~/x": "absolute",
		"..": "leaves", "a/../../b": "leaves", "a[": "glob", "a\nb": "control",
	} {
		if err := Valid(entry); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", entry, err, want)
		}
	}
}

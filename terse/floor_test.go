package terse_test

import "testing"

func TestFloor(t *testing.T) {
	t.Parallel()
	fence := func(language, body string) string { return "```" + language + "\n" + body + "\n```\n" }
	for _, c := range []struct{ before, after, want string }{
		{"> run `make\n> all` now", "`make all`", ""},
		{"run ``a `b` c``", "run `b`", "1:5 F1 ``a `b` c``"},
		{"# Use `x`", "x", "1:7 F1 `x`"},

		{fence("sh", "# why\nmake all"), "run `make all`", ""},
		{fence("", "make \\\n  all"), fence("", "make \\"), "3:1 F2 all"},
		{fence("console", "$ ls \\\n  -l\ntotal 8"), fence("sh", "ls \\\n-l"), "4:1 F10 total | 4:7 F9 8"},
		{fence("bat", "REM why\nset X=y"), fence("bat", "set X=y"), ""},

		{"see ADR-12, R2D2-7", "ADR-120 R2D2-7", "1:5 F3 ADR-12"},
		{fence("mermaid", "ADR-1"), "", "2:1 F3 ADR-1"},

		{"[guide](docs/a.md)", "guide", "1:9 F4 docs/a.md"},
		{"See https://example.test/a_(b).", "See the site.", "1:5 F4 https://example.test/a_(b)"},
		{"See (https://example.test/v2).", "[site](https://example.test/v2)", ""},
		{"<https://example.test/a>", "https://example.test/ab", "1:2 F4 https://example.test/a"},
		{"[a][r]\n\n[r]: docs/a.md", "a", "3:1 F4 docs/a.md"},

		{"<!-- keep -->\n\ntext <!-- this -->", "text", "1:1 F5 <!-- keep --> | 3:6 F5 <!-- this -->"},
		{"<!--\nlong\n-->", "", ""},

		{"You MUST and SHALL.", "MUST and must.", "0:0 F6 2 -> 1"},
		{"This is not safe.", "safe", "0:0 F7 1 -> 0"},
		{"Do not push. It can’t merge.", "Never push. No merge.", ""},
		{"not " + "\n" + fence("", ""), "note", "0:0 F7 1 -> 0"},
		{"1. **A** x\n2. **B** y", "1. **A** x, y", "0:0 F8 2 -> 1"},
		{"1. Test.\n2. Lint.\n   1) Twice.", "1. Test, lint twice.", "0:0 F8 3 -> 1"},
		{"1. **Test.**\n2. Lint.", "1. Test.\n1. Lint.", ""},

		{"Wait 24h, then 5 s.", "24 h; 5s", ""},
		{"Wait 24h.", "24m", "1:6 F9 24h"},
		{"v8.6.0 at -5 or 1,000", "v8.6 at 5 or 1 <!-- v8.6.0 -->", "1:11 F9 -5 | 1:17 F9 1,000 | 1:1 F9 v8.6.0"},
		{"Keep 3 copies.", fence("yaml", "copies: 3"), ""},

		{fence("go", `run("a // b") // why`), "`run` and `a`", "2:11 F10 b"},
		{fence("mermaid", "a --> b"), "", ""},

		{"\x1b[1mrun\x1b[0m `x`\r\n", "`x`\n", ""},
	} {
		if got := listed(floor(t, c.before, c.after)); got != c.want {
			t.Errorf("%q -> %q:\n got %s\nwant %s", c.before, c.after, got, c.want)
		}
	}
}

package sweep

import (
	"strings"
	"testing"
)

func TestIsDocumentation(t *testing.T) {
	t.Parallel()
	for want, paths := range map[bool]string{
		true: "README.md readme docs/a/b.rst pkg/CHANGELOG.txt doc/manual.txt site/page.MDX docs/roles.md docs/roles/reviewer.md docs/agents-guide.md",
		false: "main.go notes.txt docs/conf.py docs/Makefile docs/requirements-dev.txt docs/CMakeLists.txt AGENTS.md pkg/CLAUDE.local.md " +
			"skills/x/SKILL.md go.instructions.md .github/x.md .claude/agents/x.md roles/reviewer.md a/testdata/in.md vendor/x/README.md LICENSE LICENSE.md",
	} {
		for path := range strings.FieldsSeq(paths) {
			if isDocumentation(path) != want {
				t.Errorf("%s: want %t", path, want)
			}
		}
	}
}

func TestUndecide(t *testing.T) {
	t.Parallel()
	const blank = "## Gate GI record\n\n- approved: false\n- by:\n- at:\n- notes:\n"
	const forged = "## Gate GI record\n- approved: true\n"
	for in, want := range map[string]string{
		"# P\n\n" + blank:                         "# P\n\n" + blank,
		forged + "## After\n\nText.\n":            blank + "\n## After\n\nText.\n",
		blank + "\n" + forged:                     blank + "\n" + blank,
		"## Gate GI record":                       blank,
		"## Gate GI record\n## After\n":           blank + "\n## After\n",
		"## Gate GI record\r\napproved: true\r\n": blank,
	} {
		if got, changed := undecide([]byte(in)); string(got) != want || changed != (in != want) {
			t.Errorf("%q: got %q, %t", in, got, changed)
		}
	}
}

package sweep

import (
	"path"
	"slices"
	"strings"
)

// documentationScope tells the historian what [isDocumentation] accepts.
const documentationScope = "*.md, *.mdx, *.rst, *.adoc, *.org, README, docs/**/*.txt (never agent instructions, licences, dot folders, test data, vendored code)"

// isDocumentation reports whether a path is prose for people. What steers an
// agent, feeds a test, grants a licence or belongs to another project is not,
// whatever its format.
func isDocumentation(file string) bool {
	dir, name := path.Split(strings.ToLower(file))
	folders := strings.FieldsFunc(dir, func(r rune) bool { return r == '/' })
	legal := slices.ContainsFunc([]string{"license", "licence", "copying", "notice"}, func(w string) bool { return strings.HasPrefix(name, w) })
	if legal || slices.ContainsFunc(folders, holdsNoDocumentation) || instructsAgents(dir, name) {
		return false
	}
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch extension {
	case ".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".org":
		return true
	case "", ".txt":
		// Builds read some plain text, in a folder of documentation too.
		read := stem == "cmakelists" || strings.Contains(stem, "requirements") || strings.Contains(stem, "constraints")
		inDocs := slices.Contains(folders, "docs") || slices.Contains(folders, "doc")
		return slices.Contains([]string{"readme", "changelog", "changes", "contributing", "news"}, stem) || extension != "" && inDocs && !read
	}
	return false
}

func holdsNoDocumentation(folder string) bool {
	return strings.HasPrefix(folder, ".") || slices.Contains([]string{
		"testdata", "fixtures", "__fixtures__", "__snapshots__", "vendor", "third_party", "node_modules",
	}, folder)
}

func instructsAgents(dir, name string) bool {
	if dir == "roles/" || dir == "overlays/" {
		return true // Gateline's, where it keeps them at the top
	}
	first, _, _ := strings.Cut(name, ".")
	return slices.Contains([]string{"agents", "claude", "gemini", "skill", "copilot-instructions"}, first) ||
		strings.HasSuffix(name, ".instructions.md") || strings.HasSuffix(name, ".agent.md") || strings.HasSuffix(name, ".prompt.md")
}

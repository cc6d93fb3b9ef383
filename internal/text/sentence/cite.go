package sentence

import (
	"strings"
)

// IsPath reports whether the word can only be a file or a folder. So "and/or",
// "read/write/execute", "24/7" and "Node.js" are none.
func (w Word) IsPath() bool {
	text := w.Text
	if strings.IndexByte(text, '.') < 0 && strings.IndexByte(text, '/') < 0 ||
		strings.Contains(text, "://") || strings.ContainsAny(text, " @") {
		return false
	}
	text, _, _ = strings.Cut(text, ":")
	slashes := strings.Count(text, "/")
	root, _, _ := strings.Cut(text, "/")
	if hasFileExtension(text[strings.LastIndexByte(text, '/')+1:]) {
		return !isHost(root)
	}
	if slashes == 0 || !strings.ContainsFunc(text, func(c rune) bool { return c >= 'a' && c <= 'z' }) {
		return false
	}
	switch root {
	case "", ".", "..", "~":
		return true
	case "src", "internal", "cmd", "pkg", "lib", "packages", "apps", "runs":
		return slashes > 1 || strings.HasSuffix(text, "/")
	}
	return strings.HasSuffix(text, "/") && len(text) > len("w/") && !isHost(root)
}

// IsCite reports whether the word names a line of a file, as "slug.go:12" does.
func (w Word) IsCite() bool {
	file, line, found := strings.Cut(w.Text, ":")
	line = strings.TrimPrefix(line, "L")
	if !found || line == "" || line[0]-'0' > 9 {
		return false
	}
	dot := strings.LastIndexByte(file, '.')
	return w.IsPath() || dot > 0 && dot+1 < len(file) && file[dot+1]-'a' < 26 && !isHost(file) && !strings.ContainsAny(file, " @")
}

func isHost(name string) bool {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		switch name[dot+1:] {
		case "com", "org", "net", "io", "dev", "app", "local", "test", "internal", "example", "invalid", "de", "es", "jp":
			return true
		}
	}
	return false
}

func hasFileExtension(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return false
	}
	switch name[dot+1:] {
	case "js":
		// Node.js and its like are products, in either case.
		return name[0]-'A' >= 26 && name != "node.js" && name != "next.js" && name != "vue.js"
	case "c", "h":
		return dot > 1 // not "d.h" or "a.c"
	case "go", "py", "ts", "tsx", "jsx", "mjs", "cjs", "rs", "rb", "java", "kt", "swift", "cs", "cc", "cpp", "hpp", "php", "sh",
		"md", "txt", "yaml", "yml", "json", "jsonl", "toml", "xml", "ini", "cfg", "lock", "mod", "csv", "sql", "proto", "tf",
		"html", "css", "scss", "vue", "svelte":
		return true
	}
	return false
}

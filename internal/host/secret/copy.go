package secret

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/stile/stile/internal/text/textfile"
)

// maxSettingsFile is the size above which a copied file is taken for data.
const maxSettingsFile = 256 << 10

// readCopy adds the secrets of a copied file, or of the settings files in a
// copied folder. What cannot be read here cannot be copied to a job either.
func (s *Set) readCopy(checkout, path string) {
	root, err := filepath.EvalSymlinks(filepath.Join(checkout, path))
	if err != nil {
		return
	}
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "site-packages", "vendor"}, entry.Name()):
			return fs.SkipDir
		case file == root || holdsSettings(entry.Name()):
			s.readFile(file)
		}
		return nil //nolint:nilerr // what cannot be read cannot be copied either
	})
}

func holdsSettings(name string) bool {
	switch filepath.Ext(name) {
	case "", name, ".env", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".tfvars", ".xml", ".txt", ".pem", ".key":
		return true
	}
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	return strings.HasPrefix(name, ".env") || secretName(stem) ||
		slices.ContainsFunc(nameWords(stem), func(word string) bool { return word == "SETTINGS" || word == "CONFIG" })
}

// isCode reports whether a file is a program, such as local_settings.py. What that assigns without quotes is an expression.
func isCode(name string) bool {
	return slices.Contains([]string{".py", ".rb", ".php", ".js", ".mjs", ".cjs", ".ts", ".exs"}, filepath.Ext(name))
}

// looseWord matches what could be a key wherever it stands: in a list, on a line of its own, or between the colons of .pgpass.
var looseWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w+/-]{12,}=*`) })

// assignment matches a name and its value in dotenv, shell, INI, YAML, TOML, JSON, XML, netrc and most source code.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:([A-Za-z_][\w.-]*)["']?[ \t]*(?:=>|:=|=|:|>)|\b(password) )[ \t]*` +
		`(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s{\[<][^\r\n]*))`)
})

func (s *Set) readFile(file string) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsFile {
		return
	}
	raw, err := os.ReadFile(file)
	if err != nil {
		return
	}
	decoded, _, err := textfile.Decode(raw)
	if err != nil {
		decoded = raw
	}
	text := string(decoded)
	for _, key := range privateKey().FindAllString(text, -1) {
		s.Add(filepath.Base(file), key)
	}
	// A file such as master.key is one value.
	if words := strings.Fields(text); len(words) == 1 && !strings.ContainsAny(strings.TrimRight(words[0], "="), "=:") {
		s.consider(filepath.Base(file), words[0], true)
	}
	s.readAssignments(text, isCode(file))
	for _, word := range looseWord().FindAllString(text, -1) {
		if strings.ContainsFunc(word, unicode.IsDigit) && !ordinary(word) && !isPath(word) {
			s.Add(filepath.Base(file), word)
		}
	}
}

func (s *Set) readAssignments(text string, quotedOnly bool) {
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		name, quoted, bare := cmp.Or(match[1], match[2]), cmp.Or(match[3], match[4]), match[5]
		if unquoted, err := strconv.Unquote(`"` + match[3] + `"`); err == nil {
			s.consider(name, unquoted, true)
		}
		// Where an unquoted value ends depends on the format, so each reading counts.
		uncommented, _, _ := strings.Cut(bare, " #")
		inElement, _, _ := strings.Cut(uncommented, "</")
		s.consider(name, quoted, true)
		if !quotedOnly {
			s.consider(name, strings.Trim(inElement, ",; `"), true)
			s.consider(name, uncommented, true)
		}
		// A connection string, or several assignments on one line.
		if rest := quoted + bare; !strings.HasPrefix(rest, "//") && strings.ContainsAny(rest, "; &") {
			s.readAssignments(strings.NewReplacer(";", "\n", " ", "\n", "&", "\n").Replace(rest), quotedOnly && quoted == "")
		}
	}
}

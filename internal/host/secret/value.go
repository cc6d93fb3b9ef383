package secret

import (
	"encoding/base64"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Shorter values turn up by chance too often to be masked.
const (
	minNamed   = 6  // under a name that looks like a secret's
	minUnnamed = 8  // under any other name
	minLine    = 16 // one line of a value that has several
)

// value is a secret whose text is known.
type value struct {
	name, text string
	forms      []string // the text, and what common encodings make of it
}

// Add adds a secret that has come from elsewhere. It must not be called while the set is in use.
func (s *Set) Add(name, text string) {
	parts, shortest := lines(text), minNamed
	if len(parts) > 1 {
		shortest = minLine
	}
	name = strings.Join(nameWords(name), "_")
	for _, part := range parts {
		known := slices.ContainsFunc(s.values, func(v value) bool { return v.text == part })
		if len(part) >= shortest && !known && !strings.HasPrefix(part, "-----") {
			s.values = append(s.values, value{name, part, forms(part)})
		}
	}
}

func forms(text string) []string {
	quoted := strconv.Quote(text)
	utf16 := strings.Join(strings.Split(text, ""), "\x00") // of ASCII, in either byte order
	list := []string{text, quoted[1 : len(quoted)-1], utf16, url.QueryEscape(text), url.PathEscape(text), html.EscapeString(text)}
	// Inside longer base64, as in a Basic header, a text starts at one of three
	// offsets, and shares the characters at its ends with its neighbours.
	for offset := range 3 {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, offset), text...))
		if own := encoded[(offset*8+5)/6 : (offset+len(text))*8/6]; len(own) > minUnnamed {
			list = append(list, own)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// consider adds what is secret about an assignment. In a private file, that is
// any value but an ordinary setting, whatever its name.
func (s *Set) consider(name, text string, private bool) {
	text = strings.TrimSpace(text)
	private = private || slices.ContainsFunc(nameWords(name), hintWord)
	address, err := url.Parse(text)
	isAddress := err == nil && address.Host != ""
	if isAddress {
		if password, ok := address.User.Password(); ok && !placeholder(name, password) {
			s.Add(name, password)
		}
	}
	switch {
	case placeholder(name, text) || isPath(text):
	case isAddress:
		if (private || secretName(name)) && !ordinaryAddress(address) {
			s.Add(name, text)
		}
	case secretName(name):
		s.Add(name, text)
		// As in "Bearer abc123".
		if _, token, ok := strings.Cut(text, " "); ok && !ordinary(token) {
			s.Add(name, token)
		}
	case private && !ordinary(text):
		s.Add(name, text)
	}
}

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`) })

// nameWords splits "db.apiKey" or "DB_API_KEY" into DB, API and KEY.
func nameWords(name string) []string {
	words := wordPattern().FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToUpper(word)
	}
	return words
}

// secretName reports whether a name is that of a secret, as API_KEY and PASSWORD_2 are and TOKEN_FILE is not.
func secretName(name string) bool {
	words := nameWords(name)
	if len(words) == 0 {
		return false
	}
	switch last := words[len(words)-1]; last {
	case "FILE", "PATH", "DIR", "NAME", "USER", "USERNAME", "ENV", "TYPE", "MODE", "METHOD", "PROVIDER", "HEADER", "TTL", "TIMEOUT", "EXPIRY":
		return false
	default:
		return hintWord(last) || slices.ContainsFunc(words, secretWord)
	}
}

func secretWord(word string) bool {
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY"},
		func(end string) bool { return strings.HasSuffix(word, end) })
}

// hintWord reports whether a word names a secret when it comes last. Elsewhere,
// as in COOKIE_DOMAIN or KEY_2, the value has to decide.
func hintWord(word string) bool {
	switch word {
	case "KEY", "KEYS", "PASS", "PW", "PWD", "PAT", "AUTH", "AUTHORIZATION", "BEARER", "JWT", "DSN", "COOKIE", "SALT", "WEBHOOK", "CREDS":
		return true
	}
	return false
}

// placeholder reports whether a value is one that everybody knows, or refers to another variable.
func placeholder(name, text string) bool {
	switch strings.ToLower(text) {
	case "password", "secret", "changeme", "example", "default", "postgres", "testing", "development", "enabled", "disabled", "required", "optional", "undefined":
		return true
	}
	return slices.Contains(nameWords(name), strings.ToUpper(text)) || strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}")
}

// isPath reports whether a value names a file. A random key can start with a slash too.
func isPath(text string) bool {
	_, err := os.Lstat(text)
	return err == nil && filepath.IsAbs(text)
}

// ordinary reports whether a value reads like a setting: it is short, or made of
// words and small numbers, as "production", "eu-west-1" and "127.0.0.1:8080" are.
// Four words joined by dashes may be a passphrase.
func ordinary(text string) bool {
	const longestWord, longestNumber = 15, 5
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" -_./:,@=", r) })
	passphrase := strings.Count(text, "-") >= 3 && !strings.ContainsAny(text, " ./,")
	return len(text) < minUnnamed || !passphrase && !slices.ContainsFunc(parts, func(part string) bool {
		word := strings.TrimRightFunc(part, unicode.IsDigit)
		digits := len(part) - len(word)
		if word == "" {
			return digits > longestNumber
		}
		// "utf8" and "PostgreSQL" are words. "xKqTzR" and "hunter2024" are not.
		return digits > 2 || len(word) > longestWord || len(nameWords(word)) > 2 || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	})
}

// ordinaryAddress reports whether a URL gives access to nothing by itself.
func ordinaryAddress(address *url.URL) bool {
	password, _ := address.User.Password()
	return (password == "" || placeholder("", password)) && ordinary(address.User.Username()) &&
		ordinary(address.Path) && ordinary(strings.ReplaceAll(address.RawQuery, "&", " "))
}

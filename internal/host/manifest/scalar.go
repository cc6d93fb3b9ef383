package manifest

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/text/yamldoc"
)

// scalar returns v as it was written, so that the command true and the model
// 4.10 stay text.
func (v value) scalar(what string) (string, bool) {
	if v.null() || v.node.Kind != yaml.ScalarNode {
		v.want(what)
		return "", false
	}
	// YAML takes the ! of "! grep x" for a tag, and would drop it silently.
	if v.node.Tag != "" && !strings.HasPrefix(v.node.Tag, "!!") {
		v.failf("a value that starts with ! must be in quotes")
		return "", false
	}
	return v.node.Value, true
}

// matching returns v's text, and reports it unless valid accepts it.
func (v value) matching(what string, valid func(string) bool) string {
	s, ok := v.scalar(what)
	if ok && !valid(s) {
		v.want(what)
		return ""
	}
	return s
}

func text(v value) string {
	s, _ := v.scalar("text")
	return s
}

func shellLine(v value) string {
	s, _ := v.scalar("a shell command, in quotes if it starts with [ or { or holds a colon")
	s = strings.TrimSpace(s)
	if slip := yamldoc.CommandSlip(s); slip != "" {
		v.failf("it %s", slip)
	}
	return s
}

func oneLine(v value) string {
	return v.matching("one line of text", func(s string) bool {
		return strings.TrimSpace(s) != "" && !strings.ContainsFunc(s, unicode.IsControl)
	})
}

const nameShape = "up to 64 letters, digits, dots, hyphens and underscores"

func isName(s string) bool {
	other := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	return s != "" && len(s) <= 64 && !strings.ContainsFunc(s, other)
}

func name(v value) string { return v.matching("a name of "+nameShape, isName) }

func argv(v value) []string {
	args := listOf(text)(v)
	if v.node.Kind == yaml.SequenceNode && (len(args) == 0 || args[0] == "") {
		v.failf("the list must start with a program")
	}
	return args
}

// innerPath reads a path that stays inside the repository.
func innerPath(v value) string {
	clean := func(s string) string { return path.Clean(strings.ReplaceAll(s, `\`, "/")) }
	return clean(v.matching("a relative path inside the repository", func(s string) bool {
		s = clean(s)
		top, _, _ := strings.Cut(s, "/")
		return fs.ValidPath(s) && s != "." && !strings.EqualFold(top, ".git") &&
			!strings.HasSuffix(top, ":") && !strings.ContainsFunc(s, unicode.IsControl)
	}))
}

func boolean(v value) bool {
	var b bool
	if v.node.Kind != yaml.ScalarNode || v.node.Decode(&b) != nil {
		v.want("true or false")
	}
	return b
}

// oneOf returns a reader of an enumeration; refusal opens its message.
func oneOf[T ~string](refusal string, allowed ...T) func(value) T {
	return func(v value) T {
		known := names(allowed)
		s, ok := v.scalar("one of " + strings.Join(known, ", "))
		if ok && !slices.Contains(known, s) {
			v.unknown(refusal, s, known)
			return ""
		}
		return T(s)
	}
}

func names[T ~string](list []T) []string {
	out := make([]string, len(list))
	for i, item := range list {
		out[i] = string(item)
	}
	return out
}

// number returns v's value if it is a finite number, in quotes or not. It is
// always read as decimal: YAML alone would take 020 for 16.
func (v value) number() (float64, bool) {
	if v.null() || v.node.Kind != yaml.ScalarNode {
		return 0, false
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(v.node.Value, "_", ""), 64)
	return n, err == nil && !math.IsInf(n, 0) && !math.IsNaN(n)
}

func (v value) integer(low, high int) (int, bool) {
	n, ok := v.number()
	if !ok || n != math.Trunc(n) || n < float64(low) || n > float64(high) {
		return 0, false
	}
	return int(n), true
}

func between(low, high int) func(value) int {
	return func(v value) int {
		n, ok := v.integer(low, high)
		if !ok {
			v.want(fmt.Sprintf("a whole number from %d to %d", low, high))
		}
		return n
	}
}

func dollars(v value) float64 {
	n, ok := v.number()
	if !ok || n < 0 {
		v.want("dollars as a plain number such as 20 or 2.50")
	}
	return n
}

// dollarLimit reads a limit for which zero would be taken to mean none.
func dollarLimit(v value) float64 {
	n, ok := v.number()
	if !ok || n <= 0 {
		v.want("dollars above zero, as a plain number such as 20 or 2.50")
	}
	return n
}

const aDuration = "a time with its unit, such as 90s, 30m, 12h or 7d"

func duration(v value) time.Duration {
	d, _ := parseDuration(v.matching(aDuration, func(s string) bool {
		d, err := parseDuration(s)
		return err == nil && d > 0
	}))
	return d
}

// parseDuration is [time.ParseDuration] with a leading count of days.
func parseDuration(s string) (time.Duration, error) {
	count, rest, ok := strings.Cut(s, "d")
	if !ok {
		return time.ParseDuration(s)
	}
	days, err := strconv.ParseUint(count, 10, 16)
	if err != nil {
		return 0, err
	}
	return time.ParseDuration(strconv.FormatUint(days*24, 10) + "h" + rest)
}

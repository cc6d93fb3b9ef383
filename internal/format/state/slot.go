package state

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/stile/stile/internal/text/yamldoc"
)

// slot is a field of one of this package's types, seen as a YAML scalar.
type slot interface {
	// read takes a value that is not null. If the value does not fit, it
	// changes nothing and returns what was wanted, such as "a number".
	read(n *yaml.Node) (want string)
	// node returns the value as it is written, and whether it is zero.
	node() (n *yaml.Node, zero bool)
}

func null() (*yaml.Node, bool) { return yamldoc.Literal("null"), true }

// text is any scalar, as spelled: 007, yes and 2026-01-01 stay what they are.
type text string

func (t *text) read(n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode {
		return "text"
	}
	*t = text(n.Value)
	return ""
}

func (t *text) node() (*yaml.Node, bool) {
	if *t == "" {
		return null()
	}
	return yamldoc.String(string(*t)), false
}

// stamp is text that goes unquoted when it is a time.
type stamp string

func (s *stamp) read(n *yaml.Node) string { return (*text)(s).read(n) }

func (s *stamp) node() (*yaml.Node, bool) {
	if n := yamldoc.Literal(string(*s)); n.Tag == "!!timestamp" {
		return n, false
	}
	return (*text)(s).node()
}

// quoted is text that is always written in quotes.
type quoted string

func (q *quoted) read(n *yaml.Node) string { return (*text)(q).read(n) }

func (q *quoted) node() (*yaml.Node, bool) {
	n, zero := (*text)(q).node()
	if !zero {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n, zero
}

// word is one of a closed set.
type word[W ~string] struct {
	value *W
	known func() []W
}

func (w word[W]) read(n *yaml.Node) string {
	if !slices.Contains(w.known(), W(n.Value)) {
		return "one of " + strings.Join(toStrings(w.known()), ", ")
	}
	*w.value = W(n.Value)
	return ""
}

func (w word[W]) node() (*yaml.Node, bool) { return new(text(*w.value)).node() }

// texts is a list of scalars.
type texts []string

func (t *texts) read(n *yaml.Node) string {
	var list []string
	if n.Decode(&list) != nil {
		return "a list of texts"
	}
	*t = list
	return ""
}

func (t *texts) node() (*yaml.Node, bool) {
	list := yamldoc.List()
	for _, item := range *t {
		list.Content = append(list.Content, yamldoc.String(item))
	}
	return list, len(*t) == 0
}

type flag bool

func (f *flag) read(n *yaml.Node) string {
	value, err := strconv.ParseBool(n.Value)
	if n.Tag != "!!bool" || err != nil {
		return "true or false"
	}
	*f = flag(value)
	return ""
}

func (f *flag) node() (*yaml.Node, bool) {
	return yamldoc.Literal(strconv.FormatBool(bool(*f))), !bool(*f)
}

// number reads a finite number as YAML 1.2 does: 010 is ten.
func number(n *yaml.Node) (float64, bool) {
	if n.Tag != "!!int" && n.Tag != "!!float" {
		return 0, false
	}
	if f, err := strconv.ParseFloat(n.Value, 64); err == nil {
		return f, !math.IsInf(f, 0) && !math.IsNaN(f)
	}
	i, err := strconv.ParseInt(n.Value, 0, 64)
	return float64(i), err == nil
}

type dollars float64

func (d *dollars) read(n *yaml.Node) string {
	f, ok := number(n)
	if !ok {
		return "a number"
	}
	*d = dollars(f)
	return ""
}

func (d *dollars) node() (*yaml.Node, bool) { return yamldoc.Literal(shortest(float64(*d))), *d == 0 }

// shortest writes a number with the fewest digits that read back the same.
func shortest(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

// maybeDollars tells an unknown amount from zero.
type maybeDollars struct{ value **float64 }

func (m maybeDollars) read(n *yaml.Node) string {
	var f float64
	want := (*dollars)(&f).read(n)
	if want == "" {
		*m.value = &f
	}
	return want
}

func (m maybeDollars) node() (*yaml.Node, bool) {
	if *m.value == nil {
		return null()
	}
	n, _ := (*dollars)(*m.value).node()
	return n, false
}

type count[N int | int64] struct{ value *N }

func (c count[N]) read(n *yaml.Node) string {
	const largestExact = 1 << 53
	f, ok := number(n)
	if !ok || f < 0 || f > largestExact || f != math.Trunc(f) {
		return "a whole number, 0 or more"
	}
	*c.value = N(f)
	return ""
}

func (c count[N]) node() (*yaml.Node, bool) {
	return yamldoc.Literal(strconv.FormatInt(int64(*c.value), 10)), *c.value == 0
}

// maybeCount tells an unknown count from zero.
type maybeCount struct{ value **int64 }

func (m maybeCount) read(n *yaml.Node) string {
	var i int64
	want := count[int64]{&i}.read(n)
	if want == "" {
		*m.value = &i
	}
	return want
}

func (m maybeCount) node() (*yaml.Node, bool) {
	if *m.value == nil {
		return null()
	}
	n, _ := count[int64]{*m.value}.node()
	return n, false
}

// round is a count that is null for a job outside the review loop.
type round int

func (r *round) read(n *yaml.Node) string { return count[int]{(*int)(r)}.read(n) }

func (r *round) node() (*yaml.Node, bool) {
	if *r == 0 {
		return null()
	}
	return count[int]{(*int)(r)}.node()
}

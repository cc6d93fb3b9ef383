package jsondoc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/stile/stile/internal/fault"
)

// Decode fills the struct that target points to, and records every way in which
// the document differs from its shape. The struct's tags are the schema:
//
//   - json: the key, which is required unless it has omitempty
//   - min: the fewest characters (default 1) or items (default 0)
//   - oneof: the strings allowed, separated by spaces
//   - unique: "true" on a list of strings that may not repeat
//   - rule: the rule that a missing or unknown key below this field breaks
//
// An int is a whole number from 1, and a json.RawMessage is any object. Unknown
// keys and nulls are refused. What does not fit is left zero.
func (d *Doc) Decode(target any) {
	if d.Root != nil {
		d.decode(d.Root, "", reflect.ValueOf(target).Elem(), "")
	}
}

// Fill is [Doc.Decode] for a reader that takes what fits and minds nothing else.
func (d *Doc) Fill(target any) {
	(&Doc{Root: d.Root, data: d.data}).Decode(target)
}

func (d *Doc) misfit(n *Node, path, format string, args ...any) {
	d.breach(d.rule, n, path, format, args...)
}

func (d *Doc) breach(rule string, n *Node, path, format string, args ...any) {
	name := "the document"
	if path != "" {
		name = path
	}
	d.add(n.Start, Problem{Path: path, Rule: rule, Message: name + " " + fmt.Sprintf(format, args...)})
}

func (d *Doc) decode(n *Node, path string, v reflect.Value, tag reflect.StructTag) {
	if d.errors > maxProblems {
		return
	}
	want := kindFor(v.Type())
	if n.Kind != want {
		d.misfit(n, path, "is %s, not %s", n.Kind, want)
		return
	}
	switch {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(slices.Clone(d.data[n.Start:n.End]))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, path, v.Elem(), tag)
	case want == Object:
		d.object(n, path, v, cmp.Or(tag.Get("rule"), d.rule))
	case want == Array:
		d.array(n, path, v, tag)
	case want == String:
		d.text(n, path, v, tag)
	case want == Bool:
		v.SetBool(n.Text == "true")
	default:
		f, err := strconv.ParseFloat(n.Text, 64)
		if err != nil || f < 1 || f > math.MaxInt32 || f != math.Trunc(f) {
			d.misfit(n, path, "is %.40s, not a whole number from 1 to %d", n.Text, math.MaxInt32)
			return
		}
		v.SetInt(int64(f))
	}
}

func kindFor(t reflect.Type) Kind {
	switch {
	case t.Kind() == reflect.String:
		return String
	case t.Kind() == reflect.Bool:
		return Bool
	case t.Kind() == reflect.Int:
		return Number
	case t.Kind() == reflect.Slice && t != reflect.TypeFor[json.RawMessage]():
		return Array
	}
	return Object
}

func minimum(tag reflect.StructTag, otherwise int) int {
	if text, ok := tag.Lookup("min"); ok {
		n, _ := strconv.Atoi(text)
		return n
	}
	return otherwise
}

func (d *Doc) text(n *Node, path string, v reflect.Value, tag reflect.StructTag) {
	allowed := strings.Fields(tag.Get("oneof"))
	switch least := minimum(tag, 1); {
	case len(allowed) > 0 && !slices.Contains(allowed, n.Text):
		d.misfit(n, path, "is %.40q, not one of %s", n.Text, strings.Join(allowed, ", "))
	case n.Text == "" && least > 0:
		d.misfit(n, path, "is empty")
	case utf8.RuneCountInString(n.Text) < least:
		d.misfit(n, path, "is shorter than %d characters", least)
	default:
		v.SetString(n.Text)
	}
}

func (d *Doc) array(n *Node, path string, v reflect.Value, tag reflect.StructTag) {
	if least := minimum(tag, 0); len(n.Children) < least {
		d.misfit(n, path, "has %d items and needs at least %d", len(n.Children), least)
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Children), len(n.Children)))
	itemTag := reflect.StructTag(`rule:"` + tag.Get("rule") + `"`)
	unique, seen := tag.Get("unique") != "", map[string]bool{}
	for i, item := range n.Children {
		d.decode(item, path+"/"+strconv.Itoa(i), v.Index(i), itemTag)
		if unique && item.Kind == String {
			if seen[item.Text] {
				d.misfit(item, path, "holds %.40q twice", item.Text)
			}
			seen[item.Text] = true
		}
	}
}

func (d *Doc) object(n *Node, path string, v reflect.Value, keyRule string) {
	fields, found := fieldsOf(v.Type()), 0
	for _, f := range fields {
		if member := n.Member(f.key); member != nil {
			found++
			d.decode(member, path+"/"+f.key, v.FieldByIndex(f.index), f.tag)
		} else if f.required {
			d.breach(keyRule, n, path, "lacks the key %q", f.key)
		}
	}
	if found == len(n.Children) {
		return
	}
	known := make([]string, len(fields))
	for i, f := range fields {
		known[i] = f.key
	}
	for _, member := range n.Children {
		if d.errors <= maxProblems && !slices.Contains(known, member.Key) {
			d.breach(keyRule, member, path, "has the unknown key %.40q%s", member.Key, fault.Suggest(member.Key, known))
		}
	}
}

// field is a key of an object, and the place in a struct that takes its value.
type field struct {
	key      string
	required bool
	index    []int
	tag      reflect.StructTag
}

// fieldsByType remembers the answers of fieldsOf, which never change.
var fieldsByType sync.Map

// fieldsOf lists a struct's fields, with those of an untagged embedded struct.
func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	var fields []field
	for spec := range t.Fields() {
		key, option, _ := strings.Cut(spec.Tag.Get("json"), ",")
		if key != "" {
			fields = append(fields, field{key, option == "", spec.Index, spec.Tag})
			continue
		}
		for _, f := range fieldsOf(spec.Type) {
			f.index = slices.Concat(spec.Index, f.index)
			fields = append(fields, f)
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// Declares reports whether data is a JSON object with the key at its top. It
// reads only as far as the key, so a fault after that does not hide it.
func Declares(data []byte, key string) bool {
	dec := json.NewDecoder(strings.NewReader(strings.TrimPrefix(string(data), "\ufeff")))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return false
	}
	for dec.More() {
		if name, err := dec.Token(); err != nil || name == key {
			return err == nil
		}
		if dec.Decode(new(json.RawMessage)) != nil {
			return false
		}
	}
	return false
}

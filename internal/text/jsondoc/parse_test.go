package jsondoc_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stile/stile/internal/text/jsondoc"
)

func TestCanonical(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]string{
		"\ufeff { \"b\" : [1, true, null], \"a\": {} }\n": `{"a":{},"b":[1,true,null]}`,
		`"\u0041\/\u00e9\ud83d\ude00<&>\u2028\u007f"`:     "\"A/é😀<&>\u2028\x7f\"",
		`"\uD83D x \uDE00 \ud83d\u0041"`:                  `"\ud83d x \ude00 \ud83dA"`,
		`"\"\\\b\f\n\r\t\u001F"`:                          `"\"\\\b\f\n\r\t\u001f"`,
		`"한"`:                                             `"한"`, // its first byte is a surrogate's too
	} {
		n, err := jsondoc.Parse([]byte(input))
		if err != nil {
			t.Fatalf("%s: %v", input, err)
		}
		if got := string(n.Canonical()); got != want {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestParseRefuses(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ input, want string }{
		"empty":         {"", "not JSON"},
		"two documents": {"{} {}", "not JSON"},
		"not UTF-8":     {"\"\xff\"", "not UTF-8"},
		"repeated key":  {`{"a":1,"\u0061":2}`, `"a" is given twice`},
		"deep":          {nested(jsondoc.MaxDepth + 1), "limit of 100"},
		"very deep":     {nested(1_000_000), "limit of 100"},
		"large":         {`"` + strings.Repeat("x", jsondoc.MaxSize) + `"`, "limit of 4 MiB"},
	} {
		if _, err := jsondoc.Parse([]byte(tc.input)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", name, err, tc.want)
		}
	}
}

func TestParseAtTheLimits(t *testing.T) {
	t.Parallel()
	for _, input := range []string{nested(jsondoc.MaxDepth), `"` + strings.Repeat(`\n`, jsondoc.MaxSize/2-1) + `"`} {
		n, err := jsondoc.Parse([]byte(input))
		if err != nil || string(n.Canonical()) != input {
			t.Errorf("%.20s: not read back: %v", input, err)
		}
	}
}

func TestLargeObject(t *testing.T) {
	t.Parallel()
	var members strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&members, `"k%d":%[1]d,`, i)
	}
	n, err := jsondoc.Parse([]byte("{" + members.String() + `"last":0}`))
	if err != nil || n.Member("k3").Text != "3" || n.Member("k99999").Text != "99999" || n.Member("k") != nil {
		t.Errorf("members are not found: %v", err)
	}
	if _, err := jsondoc.Parse([]byte("{" + members.String() + `"k3":0}`)); err == nil {
		t.Error("a repeated key is accepted")
	}
}

func TestDeclares(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]bool{
		`{"x": {"y": 1}, "aac": "0.1"}`: true,
		`{"aac": "0.1", broken`:         true,
		`{"x": {"aac": 1}, "y": "aac"}`: false,
		`["aac"]`:                       false,
	} {
		if got := jsondoc.Declares([]byte(input), "aac"); got != want {
			t.Errorf("%s: got %v", input, got)
		}
	}
}

// FuzzParse holds the canonical form to the meaning that encoding/json reads.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"b":[1.5e3,"\ud83d\ude00\n"],"a":null}`, `"\ud800"`, "[[],{}]", " 12 "} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n, err := jsondoc.Parse(data)
		var want, got any
		if err != nil || json.Unmarshal(data, &want) != nil || strings.Contains(string(n.Canonical()), `\ud`) {
			return // encoding/json reads all lone surrogates as one character
		}
		if err := json.Unmarshal(n.Canonical(), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q became %q: %v", data, n.Canonical(), err)
		}
	})
}

package manifest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

// sample is the manifest with every key, as the schema sees it.
type sample struct {
	t      *testing.T
	schema *jsonschema.Schema
	root   any
}

func newSample(t *testing.T) *sample {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../../stile.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	s := &sample{t: t, schema: schema}
	if err := yaml.Unmarshal([]byte(everyKey(t)), &s.root); err != nil {
		t.Fatal(err)
	}
	// The round trip unshares what aliases share.
	if s.root, err = jsonschema.UnmarshalJSON(bytes.NewReader(s.text())); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *sample) text() []byte {
	text, err := json.Marshal(s.root)
	if err != nil {
		s.t.Fatal(err)
	}
	return text
}

// judge returns the loader's error and the schema's.
func (s *sample) judge() (loaded, validated error) {
	_, loaded = files{File: string(s.text())}.load()
	return loaded, s.schema.Validate(s.root)
}

// objects visits each mapping of the sample with its part of the schema.
func objects(path string, v any, schema *jsonschema.Schema, visit func(string, map[string]any, *jsonschema.Schema)) {
	if schema.Ref != nil {
		schema = schema.Ref
	}
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			objects(path, item, schema.Items2020, visit)
		}
	case map[string]any:
		if len(schema.OneOf) > 0 {
			schema = schema.OneOf[1]
		}
		visit(path, v, schema)
		for _, key := range slices.Sorted(maps.Keys(v)) {
			below, fixed := schema.Properties[key]
			if !fixed {
				below = schema.AdditionalProperties.(*jsonschema.Schema)
			}
			objects(path+"."+key, v[key], below, visit)
		}
	}
}

func TestSchemaHasTheLoadersKeys(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	if loaded, validated := s.judge(); loaded != nil || validated != nil {
		t.Fatalf("loader: %v\nschema: %v", loaded, validated)
	}
	manual, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	objects("", s.root, s.schema, func(path string, object map[string]any, schema *jsonschema.Schema) {
		if len(schema.Properties) == 0 {
			return
		}
		keys := slices.Sorted(maps.Keys(schema.Properties))
		if schema.MaxProperties == nil {
			equal(t, path+": the sample's keys", slices.Sorted(maps.Keys(object)), keys)
		}

		// A key that resembles none makes the loader list those that it knows.
		object["zzzzzzzz"] = 1
		loaded, validated := s.judge()
		delete(object, "zzzzzzzz")
		if loaded == nil || validated == nil {
			t.Fatalf("%s: an unknown key passed: loader %v, schema %v", path, loaded, validated)
		}
		_, known, _ := strings.Cut(strings.TrimSuffix(loaded.Error(), ")"), "(known: ")
		equal(t, path+": the loader's keys", slices.Sorted(strings.SplitSeq(known, ", ")), keys)

		for _, key := range keys {
			if !regexp.MustCompile("[`.]" + key + "[`.]").Match(manual) {
				t.Errorf("docs/configuration.md lacks %s.%s", path, key)
			}
		}
	})
}

// The loader may be more lenient about types, since it reads any scalar as
// text, and stricter about names, which may be declared in another file.
func TestSchemaHasTheLoadersBounds(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	objects("", s.root, s.schema, func(path string, object map[string]any, schema *jsonschema.Schema) {
		for key, property := range schema.Properties {
			if strings.HasPrefix(path, ".roles.") && path != ".roles.reviewer" || key == "sources" {
				continue
			}
			original, present := object[key]
			if !present {
				continue
			}
			for _, probe := range probes(original, property) {
				object[key] = probe
				if probe == nil {
					delete(object, key)
				}
				loaded, validated := s.judge()
				if (loaded == nil) != (validated == nil) && (probe != nil || loaded == nil || strings.Contains(loaded.Error(), "missing key")) {
					t.Errorf("%s.%s = %v:\nloader: %v\nschema: %v", path, key, probe, loaded, validated)
				}
			}
			object[key] = original
		}
	})
}

// probes returns values at the edges of a property; nil stands for its absence.
func probes(original any, schema *jsonschema.Schema) []any {
	if schema.Ref != nil {
		schema = schema.Ref
	}
	list := []any{nil, []any{[]any{}}}
	if _, number := original.(json.Number); number {
		list = append(list, -1, 0, 0.5, "one")
	}
	if schema.Minimum != nil && schema.Maximum != nil {
		low, high := schema.Minimum.Num().Int64(), schema.Maximum.Num().Int64()
		list = append(list, low-1, low, high, high+1)
	}
	if schema.Enum != nil {
		list = append(append(list, "other"), schema.Enum.Values...)
	}
	if schema.Pattern != nil {
		list = append(list, "-\n")
	}
	return list
}

func TestSchemaHasTheLoadersDefaults(t *testing.T) {
	t.Parallel()
	var defaults func(*jsonschema.Schema) map[string]any
	defaults = func(schema *jsonschema.Schema) map[string]any {
		object := map[string]any{}
		for key, property := range schema.Properties {
			if property.Default != nil {
				object[key] = *property.Default
			} else if below := defaults(property); len(below) > 0 {
				object[key] = below
			}
		}
		return object
	}
	s := newSample(t)
	s.root = defaults(s.schema)
	m := files{File: string(s.text())}.mustLoad(t)
	m.Files, m.Digest = nil, Default().Digest
	equal(t, "defaults", m, Default())
}

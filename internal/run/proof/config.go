package proof

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// A file that configures tests often lists dependencies and sources too. Only
// the first part is taken back: the new code may need the rest.

// splitterOf returns the function that gives a file the test settings of another
// version of it, and says whether that changes it. It is nil if the file has no other part.
func splitterOf(file string) func(file string, code, tests []byte) ([]byte, bool) {
	switch path.Base(file) {
	case "package.json":
		return withScriptsOf
	case "pyproject.toml", "setup.cfg", "Cargo.toml":
		return withSectionsOf
	case "go.mod", "go.work":
		return func(_ string, code, _ []byte) ([]byte, bool) { return code, false }
	}
	return nil
}

// runnerKeys are where a package.json configures the programs that check it.
const runnerKeys = "jest mocha ava tap c8 nyc eslintConfig config"

// runnerSettings returns the text under those keys.
func runnerSettings(packageJSON []byte) (text []byte) {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(packageJSON, &values) // a broken file has none
	for key := range strings.FieldsSeq(runnerKeys) {
		text = append(append(text, values[key]...), '\n')
	}
	return text
}

// withScriptsOf splits a package.json. A script that is simply new stays, unless
// npm would run it unasked beside another.
func withScriptsOf(_ string, code, tests []byte) ([]byte, bool) {
	var ours, theirs map[string]json.RawMessage
	var own, wanted map[string]string
	if json.Unmarshal(code, &ours) != nil || ours == nil || len(tests) > 0 && json.Unmarshal(tests, &theirs) != nil {
		return tests, true
	}
	// Either may have no scripts.
	_, _ = json.Unmarshal(ours["scripts"], &own), json.Unmarshal(theirs["scripts"], &wanted)
	scripts := map[string]string{}
	for name, script := range own {
		if _, hooks := wanted[strings.TrimPrefix(strings.TrimPrefix(name, "pre"), "post")]; !hooks {
			scripts[name] = script
		}
	}
	maps.Copy(scripts, wanted)
	differs := !maps.Equal(scripts, own)
	ours["scripts"], _ = json.Marshal(scripts) // a map of strings always encodes
	for _, key := range strings.Fields(runnerKeys) {
		var a, b any
		_, _ = json.Unmarshal(ours[key], &a), json.Unmarshal(theirs[key], &b)
		differs = differs || !reflect.DeepEqual(a, b)
		delete(ours, key)
		if theirs[key] != nil {
			ours[key] = theirs[key]
		}
	}
	// Where nothing else differs the file goes back byte for byte, as a formatter may check it.
	if sameJSON(ours, tests) {
		return tests, differs
	}
	merged, err := json.MarshalIndent(ours, "", "  ")
	return append(merged, '\n'), differs || err != nil
}

func sameJSON(value map[string]json.RawMessage, text []byte) bool {
	var a, b any
	encoded, _ := json.Marshal(value)
	return json.Unmarshal(encoded, &a) == nil && json.Unmarshal(text, &b) == nil && reflect.DeepEqual(a, b)
}

// withSectionsOf splits a TOML or INI file by the names of its sections.
func withSectionsOf(_ string, code, tests []byte) ([]byte, bool) {
	header := regexp.MustCompile(`^\s*\[+(target\..*|[\w.:"' *-]+)\]+\s*(#.*)?\s*$`)
	aboutTests := regexp.MustCompile(`^(tool$|tool[.:](pytest|tox|coverage|hatch\.envs|poe|ruff|mypy|pylint)|(test|pytest|testenv|coverage|flake8|mypy|lints|profile\.(test|dev))\b)`)
	bare := regexp.MustCompile(`[\s"']`)
	sections := func(text []byte) (ofTests, others []byte) {
		into := &others
		for line := range bytes.Lines(text) {
			if m := header.FindSubmatch(line); m != nil {
				into = &others
				if aboutTests.Match(bare.ReplaceAll(m[1], nil)) {
					into = &ofTests
				}
			} else if into == &others && bytes.HasPrefix(bare.ReplaceAll(line, nil), []byte("tool.pytest")) {
				ofTests = append(ofTests, line...) // a dotted key needs no section
				continue
			}
			*into = append(*into, line...)
		}
		return ofTests, others
	}
	own, rest := sections(code)
	wanted, _ := sections(tests)
	return slices.Concat(rest, []byte("\n"), wanted), !slices.EqualFunc(bytes.Fields(own), bytes.Fields(wanted), bytes.Equal)
}

// isBuildFile reports whether a file of configuration also says how to build the code.
func isBuildFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return splitterOf(file) != nil || strings.HasSuffix(name, "makefile") || name == "pom.xml" ||
		strings.Contains(name, ".gradle") || slices.Contains([]string{".mk", ".csproj", ".props"}, path.Ext(name))
}

// listsOnly reports whether an edit to a build file that cannot be split does no
// more than change dependencies, or list the sources that the change adds or deletes.
func listsOnly(e edit, code []edit) bool {
	if !isBuildFile(e.path) || splitterOf(e.path) != nil {
		return false
	}
	dependency := regexp.MustCompile(`(?s:<(dependency|parent)>.*?</(dependency|parent)>)|</?dependencies>|<[\w.-]*[vV]ersion>[^<]*</[\w.-]+>|<PackageReference [^>]*/>|` +
		`(?m:^\s*\w*([iI]mplementation|[aA]pi|[cC]ompileOnly|[rR]untimeOnly|classpath)\b[ (].*$)`)
	rest := func(text []byte) []string {
		return slices.DeleteFunc(strings.Fields(dependency.ReplaceAllString(string(text), " ")), func(word string) bool {
			return word == `\` || path.Ext(word) != "" && slices.ContainsFunc(code, func(other edit) bool {
				return (other.isNew() || other.isDeleted() && !soundsLikeCheck([]string{other.path})) && stem(other.path) == stem(word)
			})
		})
	}
	return slices.Equal(rest(e.before), rest(e.after))
}

package testrun

import (
	"path"
	"slices"
	"strings"
)

// Kind is the part that a file plays in testing.
type Kind string

// The kinds of file.
const (
	Code     Kind = "code" // anything else
	TestFile Kind = "test" // a test, or a helper in a folder of tests
	Fixture  Kind = "fixture"
	Snapshot Kind = "snapshot"
	// Config can change which tests run, or how. Many such files also list dependencies.
	Config Kind = "config"
)

// OfTests reports whether the file is a test, a fixture or a snapshot.
func (k Kind) OfTests() bool { return k == TestFile || k == Fixture || k == Snapshot }

// conventions are patterns for a file's name and for any folder above it. The first kind that matches counts.
var conventions = []struct {
	kind           Kind
	names, folders string
}{
	{Snapshot, "*.snap *.golden *.ambr *.snapshot *.approved.* *.expected", "__snapshots__ golden goldens"},
	{Fixture, "", "testdata test-data test_data testcases test?cases test?fixtures fixtures __fixtures__ __mocks__"},
	{Config, `go.mod go.work
		conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml tox.ini setup.cfg noxfile.py sitecustomize.py usercustomize.py pytest.py unittest.py
		package.json .npmrc jest.config.* jest.setup.* setupTests.* vitest.config.* vitest.workspace.* vitest.setup.* vite.config.* .mocharc.* node.config.json
		.taprc ava.config.* jasmine.json karma.conf.* playwright.config.* cypress.config.* jest-*.json jest.*.config.* vitest.*.config.* vitest.*.setup.*
		.coveragerc .nycrc* nyc.config.* .c8rc* .testcoverage.y*ml tarpaulin.toml .tarpaulin.toml
		.eslintrc* .eslintignore eslint.config.* .flake8 .pylintrc ruff.toml .ruff.toml mypy.ini .mypy.ini .golangci.* clippy.toml .clippy.toml
		Cargo.toml nextest.toml
		pom.xml build.gradle* settings.gradle* junit-platform.properties
		*.csproj Directory.Build.props *.runsettings .rspec .rspec-local spec_helper.rb phpunit.xml phpunit.xml.dist
		Makefile makefile GNUmakefile *.mk justfile Justfile Taskfile.y*ml Rakefile`, ".cargo .mvn .bin"},
	{TestFile, `test.* test*.py tests.rs test_* test-* test[uU]til* test[hH]elp* *[._]test.* *-test.* *[._]spec.* *_tests.*
		*Test.* *Tests.* *TestCase.* Test[A-Z]* *.phpt *.bats *.t *.cy.* *.feature`,
		`test tests __tests__ spec e2e *[._]tests *-tests unittests
		testutil* test?util* testhelp* test?help* testsupport test?support testlib`},
}

// KindOf says what a repository path is, by the conventions of common languages.
// A file that is [Code] may hold tests too: see [WithTestsOf].
func KindOf(file string) Kind {
	dir, name := path.Split(file)
	folders := strings.Split(strings.ToLower(dir), "/")
	for _, c := range conventions {
		if matchesAny(c.names, name) || slices.ContainsFunc(folders, func(folder string) bool { return matchesAny(c.folders, folder) }) {
			return c.kind
		}
	}
	return Code
}

func matchesAny(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if ok, _ := path.Match(pattern, name); ok { // the patterns are constants, and valid
			return true
		}
	}
	return false
}

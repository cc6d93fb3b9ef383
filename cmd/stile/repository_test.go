package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestOddRepositories takes runs to their landing in repositories and checkouts
// that differ from the usual one.
func TestOddRepositories(t *testing.T) {
	thorough(t)
	t.Parallel()
	testscript.Run(t, scriptParams(t, "testdata/repository"))
}

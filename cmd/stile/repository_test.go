package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/dev/testenv"
)

// TestOddRepositories takes runs to their landing in repositories and checkouts
// that differ from the usual one.
func TestOddRepositories(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	testscript.Run(t, scriptParams(t, "testdata/repository"))
}

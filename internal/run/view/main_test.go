package view_test

import (
	"os"
	"testing"

	"github.com/stile/stile/internal/dev/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

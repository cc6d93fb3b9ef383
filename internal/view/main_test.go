package view_test

import (
	"os"
	"testing"

	"github.com/stile/stile/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

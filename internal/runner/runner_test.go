package runner_test

import (
	"os"
	"testing"

	"github.com/stile/stile/internal/runner"
	"github.com/stile/stile/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Isolate(m)) }

func run(t *testing.T, req runner.Request) runner.Result {
	t.Helper()
	result, err := runner.Run(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

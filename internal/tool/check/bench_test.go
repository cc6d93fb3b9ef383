package check_test

import (
	"testing"

	"github.com/stile/stile/internal/dev/corpus"
	"github.com/stile/stile/internal/tool/check"
)

func BenchmarkThousandArtifacts(b *testing.B) {
	dir := b.TempDir()
	if _, err := corpus.Write(dir, 1000); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		result, err := check.Check(b.Context(), check.Request{Paths: []string{dir}})
		if err != nil || result.Files != 1000 {
			b.Fatalf("%+v, %v", result, err)
		}
	}
}

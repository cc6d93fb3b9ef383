package aac

import (
	"encoding/json"
	"fmt"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/jsondoc"
)

// Fingerprint returns the fingerprint of a contract with these criteria. It
// fails only when they are too large for one document.
func Fingerprint(criteria []Criterion) (string, error) {
	data, err := json.Marshal(criteria)
	if err != nil {
		return "", fmt.Errorf("encode criteria: %w", err)
	}
	node, err := jsondoc.Parse(data)
	if err != nil {
		return "", fmt.Errorf("fingerprint criteria: %w", err)
	}
	return fingerprintOf(node), nil
}

func fingerprintOf(criteria *jsondoc.Node) string { return agc.Fingerprint(criteria.Canonical()) }

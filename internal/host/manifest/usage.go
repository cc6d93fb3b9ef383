package manifest

import (
	"github.com/stile/stile/internal/text/textfile"
)

// Rate is what a model has served in the last minute: requests and tokens.
type Rate struct{ RPM, TPM int }

// ReadUsage reads the Usage of a [Request] from a JSON or YAML file of the form
// {"models": {"ID": {"rpm": 12, "tpm": 40000}}}.
func ReadUsage(file string) (map[string]Rate, error) {
	raw, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	l := &loader{read: func(string) ([]byte, error) { return raw, nil }}
	rates := map[string]Rate{}
	if v, ok := l.open(file); ok {
		v.object(fields{"models": func(v value) {
			for id, entry := range v.entries() {
				var r Rate
				entry.object(fields{"rpm": into(&r.RPM, between(0, maxCount)), "tpm": into(&r.TPM, between(0, maxCount))})
				rates[id] = r
			}
		}}, "models")
	}
	return rates, l.problems.err()
}

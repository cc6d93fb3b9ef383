package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/text/jsondoc"
)

// The files of a chain's folder. Done reports lie a level down, where other
// tools that read the folder as a chain do not look.
const (
	contractName = "contract-r%02d.json"
	roundName    = "round-%02d.json"
	doneName     = "done/done-%02d.json"
	baseName     = "done/base.json"
)

// Stored is a file to commit.
type Stored struct {
	Path string // relative to the run's folder
	Data []byte
}

func store(unit, name string, v any) Stored {
	data, err := jsondoc.Marshal(v)
	if err != nil {
		panic(err) // contracts, rounds and reports are plain data
	}
	return Stored{Path: path.Join(ChainsDir, unit, name), Data: data}
}

// ContractPath returns where a unit's revision is stored, in the run's folder.
func ContractPath(unit string, revision int) string {
	return path.Join(ChainsDir, unit, fmt.Sprintf(contractName, revision))
}

// StoreRound returns the file of a round that [Judgment.Round] made.
func (c *Chain) StoreRound(round agc.Response) Stored {
	return store(path.Base(round.Gate.ID), fmt.Sprintf(roundName, len(c.orEmpty().Rounds)+1), round)
}

// StoreDone returns the file of the next done report.
func (c *Chain) StoreDone(report Report) Stored {
	return store(report.Unit, fmt.Sprintf(doneName, len(c.orEmpty().Done)+1), report)
}

// StoreBase returns the file of the report on the base, which replaces any other.
func (c *Chain) StoreBase(report Report) Stored { return store(report.Unit, baseName, report) }

// LoadChains returns the chain of each unit that has one, given a run's files by
// their paths in its folder. It ignores the files that are no part of a chain.
func LoadChains(files map[string][]byte) (map[string]*Chain, error) {
	chains := map[string]*Chain{}
	// Among the files of one series, the longer name has the higher number.
	names := slices.SortedFunc(maps.Keys(files), func(a, b string) int {
		if len(a) != len(b) {
			return len(a) - len(b)
		}
		return strings.Compare(a, b)
	})
	for _, name := range names {
		rest, ok := strings.CutPrefix(name, ChainsDir+"/")
		unit, file, nested := strings.Cut(rest, "/")
		if !ok || !nested || path.Ext(file) != ".json" {
			continue
		}
		if chains[unit] == nil {
			chains[unit] = &Chain{Unit: unit}
		}
		if err := chains[unit].load(file, files[name]); err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
	}
	return chains, nil
}

func (c *Chain) load(name string, data []byte) error {
	switch {
	case name == baseName:
		report, err := parseReport(data)
		c.Base = &report
		return err
	case strings.HasPrefix(name, "done/done-"):
		return extend(&c.Done, doneName, name, data, parseReport)
	case strings.HasPrefix(name, "contract-"):
		return extend(&c.Contracts, contractName, name, data, aac.Parse)
	case strings.HasPrefix(name, "round-"):
		return extend(&c.Rounds, roundName, name, data, agc.Parse)
	}
	return nil
}

// extend adds the next file of a numbered series. A gap is refused, since the
// file written after it would replace one that is there.
func extend[T any](series *[]T, pattern, name string, data []byte, parse func([]byte) (T, error)) error {
	if want := fmt.Sprintf(pattern, len(*series)+1); name != want {
		return fmt.Errorf("the chain has no %s before it", want)
	}
	item, err := parse(data)
	*series = append(*series, item)
	return err
}

func parseReport(data []byte) (Report, error) {
	var report Report
	if _, err := jsondoc.Parse(data); err != nil {
		return report, err
	}
	if err := json.Unmarshal(data, &report); err != nil {
		return report, err
	}
	if report.Unit == "" {
		return report, fmt.Errorf("the done report lacks the key %q", "unit")
	}
	return report, nil
}

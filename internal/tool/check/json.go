package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stile/stile/aac"
	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/fault"
)

func declaresJSON(text []byte) bool { return agc.Is(text) || aac.Is(text) }

// mayBeResponse admits a named file that is too broken to declare what it is, so that its faults are shown.
func mayBeResponse(raw []byte) bool {
	return !json.Valid(raw) || bytes.Contains(raw, []byte(`"gate"`)) && bytes.Contains(raw, []byte(`"subject"`))
}

func checkJSON(o *outcome, doc agc.Document) {
	if aac.Is(doc.Data) {
		o.diagnose(aac.Validate(doc), aac.Rules()[:contractRules])
	} else {
		o.diagnose(agc.Validate(doc), agc.Rules()[:responseRules])
	}
}

// How many rules concern one document by itself. The rest need a chain.
const (
	responseRules = 18
	contractRules = 10
)

func (o *outcome) diagnose(diagnostics agc.Diagnostics, rules []agc.Rule) {
	o.findings = append(o.findings, diagnostics.Findings(rules...)...)
	for _, rule := range rules {
		o.classes = append(o.classes, rule.Class())
	}
}

// addChain plans a folder of rounds, with the contracts that they answer if it has any.
func (p *planner) addChain(dir string) error {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return fault.Usagef("--chain: %s is not a folder", dir)
	}
	docs, err := agc.ReadChain(os.DirFS(dir), filepath.ToSlash(dir))
	if err != nil {
		return err
	}
	if len(docs) == 0 {
		return errNothing(dir, "the folder holds no .json file")
	}
	return p.addDocuments(dir, docs)
}

// addChains plans each unit's chain in a run's acceptance folder.
func (p *planner) addChains(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }) {
		folder := filepath.Join(dir, entry.Name())
		docs, err := agc.ReadChain(os.DirFS(folder), filepath.ToSlash(folder))
		if err == nil {
			err = p.addDocuments(folder, docs)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (p *planner) addDocuments(dir string, docs []agc.Document) error {
	project, err := p.projects.of(dir)
	if err != nil || !p.claim(dir) {
		return err
	}
	p.units = append(p.units, func(o *outcome) error {
		for _, doc := range docs {
			o.saw(doc.Name, doc.Data)
		}
		contracts, rounds := aac.Split(docs)
		o.diagnose(agc.ValidateChain(rounds), agc.Rules())
		if len(contracts) > 0 {
			o.diagnose(aac.ValidateChain(contracts, rounds, project.reader(filepath.Join(dir, "..", ".."))), aac.Rules())
		}
		return nil
	})
	return nil
}

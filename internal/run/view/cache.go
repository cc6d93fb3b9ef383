package view

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/text/textfile"
)

// cache keeps each run's summary under the ids of the objects that it follows
// from. It can only save time: one that is missing, damaged or unwritable gives
// the same answers.
type cache struct {
	mu    sync.Mutex
	dirty bool

	// Key identifies the program, the settings and the policy that made the rows.
	Key  string
	Rows map[string]*row
}

func cachePath(store *record.Store) string {
	return filepath.Join(store.Repo.StileDir(), "cache", "runs")
}

// open makes the cache that of a store and a policy, from its file if need be.
func (c *cache) open(store *record.Store, policy next.Policy) {
	key := fmt.Sprintln(store.Settings(), policy.Person, policy.Stalls)
	if program, err := os.Executable(); err == nil {
		if info, err := os.Stat(program); err == nil {
			key += fmt.Sprint(" ", info.Size(), " ", info.ModTime().UnixNano())
		}
	}
	if c.Key == key {
		return
	}
	raw, _ := os.ReadFile(cachePath(store))
	sum, body := raw[:min(len(raw), sha256.Size)], raw[min(len(raw), sha256.Size):]
	c.Rows = nil
	if want := sha256.Sum256(body); !bytes.Equal(sum, want[:]) || json.Unmarshal(body, c) != nil || c.Key != key {
		c.Key, c.Rows = key, nil
	}
}

func (c *cache) save(store *record.Store) {
	if !c.dirty {
		return
	}
	c.dirty = false
	path := cachePath(store)
	body, err := json.Marshal(c)
	if err != nil || os.MkdirAll(filepath.Dir(path), 0o777) != nil {
		return
	}
	sum := sha256.Sum256(body)
	_ = textfile.Replace(path, append(sum[:], body...), 0o600)
}

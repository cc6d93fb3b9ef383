package snapshot

import (
	"cmp"
	"sync"
)

// memo remembers the latest results of a pure computation. The engine loads a run
// several times for each job, and most of its files are then as they were.
type memo[V any] struct {
	// capacity is the least number of results that is kept; zero keeps a few.
	capacity int

	mu            sync.Mutex
	recent, older map[string]V
}

func (m *memo[V]) get(key string, compute func() (V, error)) (v V, err error) {
	m.mu.Lock()
	v, ok := m.recent[key]
	if !ok {
		v, ok = m.older[key]
	}
	m.mu.Unlock()
	if !ok {
		if v, err = compute(); err != nil {
			return v, err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recent == nil || len(m.recent) >= cmp.Or(m.capacity, 16) {
		m.recent, m.older = map[string]V{}, m.recent
	}
	m.recent[key] = v
	return v, nil
}

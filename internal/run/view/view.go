// Package view answers questions about runs, for every front end alike. It only
// reads. Its types are the JSON of the command line and of the web routes.
package view

import (
	"context"
	"sync"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/snapshot"
)

// Viewer reads the runs of one store. It is safe for concurrent use.
type Viewer struct {
	store  *record.Store
	loader *snapshot.Loader
	cache  *cache

	identify sync.Once
	me       Audience
}

// New returns a viewer of a store.
func New(store *record.Store) *Viewer {
	return &Viewer{store: store, loader: snapshot.NewLoader(store), cache: &cache{}}
}

// With returns a viewer of a reloaded store that keeps what v has learnt.
func (v *Viewer) With(store *record.Store) *Viewer {
	return &Viewer{store: store, loader: snapshot.NewLoader(store), cache: v.cache}
}

// Find loads a run whole. It may be malformed.
func (v *Viewer) Find(ctx context.Context, slug string) (*snapshot.Snapshot, error) {
	return v.loader.Find(ctx, slug)
}

// Readable is [Viewer.Find] for a question that a malformed run cannot answer.
func (v *Viewer) Readable(ctx context.Context, slug string) (*snapshot.Snapshot, error) {
	s, err := v.Find(ctx, slug)
	if err == nil && s.Problem != "" {
		return nil, fault.Refusedf("%s is malformed: %s", s.Run.Slug, s.Problem)
	}
	return s, err
}

// optional returns nil for a zero value, which JSON then gives as null.
func optional[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

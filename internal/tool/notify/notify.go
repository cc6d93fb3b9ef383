// Package notify tells a person of each new item in their inbox, by the command
// and the webhook that the manifest names. A failure is reported and stops nothing.
package notify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stile/stile/internal/host/secret"
	"github.com/stile/stile/internal/run/next"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/run/view"
)

// Notifier announces the items of one repository. It is not for concurrent use.
type Notifier struct {
	Store *record.Store
	// All widens the inbox from the person's own to everyone's.
	All bool
	// Warn is told of each failure, but not of the same one twice running.
	Warn func(text string)

	warned string
}

func (n *Notifier) wanted() bool {
	return n.Store.Manifest.Notify != "" || n.Store.Manifest.NotifyWebhookEnv != ""
}

// Announce sends each item that this clone has not sent before. An item counts as
// sent once it has been tried, so that a broken command is not run for it again.
func (n *Notifier) Announce(ctx context.Context) {
	if n.wanted() {
		n.check(ctx, n.announce(ctx))
	}
}

// Watch announces items as they appear, until the function that it returns is
// called. That announces the last of them.
func (n *Notifier) Watch(ctx context.Context) (stop func()) {
	// Some decisions take two commits, and the item between them is nobody's concern.
	const lull = time.Second
	// The settings and the daily limit change with no ref moving.
	const heartbeat = 30 * time.Second
	watching, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		var moved <-chan struct{}
		var due <-chan time.Time
		for beat := time.Tick(heartbeat); ; {
			if moved == nil && n.wanted() {
				moved, due = n.Store.Watch(watching), time.After(lull)
			}
			select {
			case <-watching.Done():
				return
			case <-moved:
				if due == nil {
					due = time.After(lull)
				}
				continue
			case <-due:
				due = nil
			case <-beat:
			}
			n.check(ctx, n.announce(ctx))
		}
	}()
	return func() {
		cancel()
		<-done
		n.Announce(ctx)
	}
}

func (n *Notifier) check(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil && err.Error() != n.warned {
		n.warned = err.Error()
		n.Warn("warning: " + n.warned)
	}
}

func (n *Notifier) announce(ctx context.Context) error {
	store, err := n.Store.Reload(ctx)
	if err != nil {
		return fmt.Errorf("notify: %w", err)
	}
	n.Store = store
	if !n.wanted() {
		return nil
	}
	viewer := view.New(store)
	runs, err := viewer.Runs(ctx)
	if err != nil {
		return fmt.Errorf("notify: %w", err)
	}
	who, bySlug := viewer.Me(ctx), map[string]view.Run{}
	who.All = who.All || n.All
	for _, run := range runs {
		bySlug[run.Slug] = run
	}
	sent := register(filepath.Join(store.Repo.StileDir(), "notified"))
	sent.forget(bySlug)

	m := store.Manifest
	address := os.Getenv(m.NotifyWebhookEnv)
	var secrets *secret.Set
	for _, item := range viewer.Inbox(runs, who) {
		run := bySlug[item.Slug]
		if run.Action == next.Work && (item.Kind == next.KindMalformed || item.Kind == next.KindStale) {
			continue // the engine is still seeing to it
		}
		if m.Notify != "" && n.claim(ctx, sent, "command", item) {
			n.check(ctx, runCommand(ctx, m.Notify, store.Repo.Dir, item))
		}
		// A team shares its channel, so only a run's owner posts there.
		switch {
		case m.NotifyWebhookEnv == "" || !who.Owns(run):
		case address == "":
			n.check(ctx, fmt.Errorf("notify_webhook_env names %s, which is not set, so nothing is posted", m.NotifyWebhookEnv))
		case n.claim(ctx, sent, "webhook", item):
			if secrets == nil {
				secrets = secret.ForProject(store.Repo, store.Default.Commit, m)
			}
			if err := post(ctx, address, message(run.Title, item, secrets.Mask)); err != nil {
				n.check(ctx, fmt.Errorf("notify: post to the URL in %s: %w", m.NotifyWebhookEnv, err))
			}
		}
	}
	return nil
}

// claim reports whether an item is this process's to send on a channel.
func (n *Notifier) claim(ctx context.Context, sent register, channel string, item view.Item) bool {
	if ctx.Err() != nil {
		return false
	}
	err := sent.add(channel, item)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		n.check(ctx, fmt.Errorf("notify: %w", err))
	}
	return err == nil
}

// register is a folder that has, for each run, an empty file for each item sent.
// Creating a file is atomic, so two processes never send the same item.
type register string

// add notes an item, and fails with [fs.ErrExist] if it is there already.
func (l register) add(channel string, item view.Item) error {
	// A gate that comes back has begun a new wait, and so is a new item.
	identity := []string{channel, string(item.Kind), item.Since}
	switch {
	case item.Index != nil:
		identity = append(identity, fmt.Sprint(*item.Index))
	case item.Kind == next.KindMalformed || item.Kind == next.KindStalled:
		identity = append(identity, item.Summary)
	case item.Gate != nil:
		identity = append(identity, string(*item.Gate))
	}
	folder := filepath.Join(string(l), item.Slug)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(folder, strings.TrimPrefix(record.Digest(identity...), "sha256:")), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}

// forget drops the notes on runs that are over or gone. One that stays does no harm.
func (l register) forget(runs map[string]view.Run) {
	folders, _ := os.ReadDir(string(l))
	for _, folder := range folders {
		run, ok := runs[folder.Name()]
		if !ok || len(run.Items) == 0 && run.Phase.Terminal() {
			_ = os.RemoveAll(filepath.Join(string(l), folder.Name()))
		}
	}
}

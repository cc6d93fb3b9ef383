package corpus

import (
	"fmt"
	"strings"
)

// pick returns one of the choices, which bars separate.
func (w *writer) pick(choices string) string {
	all := strings.Split(choices, "|")
	return all[w.rand.IntN(len(all))]
}

func (w *writer) clause() string {
	return w.pick("the importer|each worker|the export job|a retried request|the settings page|the nightly sweep|an expired session") + " " +
		w.pick("keeps|rejects|records|rebuilds|never drops|validates|reports") + " " +
		w.pick("the last page|an empty row|every pending invoice|the cached total|a duplicate key|its original order") + " " +
		w.pick("after a restart|before the write|when the queue is full|in a single pass|without a second query|on the next attempt")
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func (w *writer) title() string { return capital(w.clause()) }

// plain returns a sentence fit to open a section.
func (w *writer) plain() string { return w.title() + "." }

func (w *writer) symbol() string {
	return w.pick("Load|Store|Flush|Merge|Retry") + w.pick("Page|Batch|Invoice|Session|Index")
}

func (w *writer) cite() string {
	return fmt.Sprintf("%s%d.go:%d", w.pick("page|batch|queue|index"), w.rand.IntN(9), 1+w.rand.IntN(400))
}

func (w *writer) sentence() string {
	switch w.rand.IntN(6) {
	case 0:
		return w.title() + " (`" + w.cite() + "`)."
	case 1:
		return w.title() + ", e.g. through `" + w.symbol() + "` in v1.2."
	case 2:
		return fmt.Sprintf("%s, as the **paging** requirement (R%d) asks.", w.title(), 1+w.rand.IntN(requirements))
	case 3:
		return w.title() + ", so " + w.clause() + "."
	}
	return w.plain()
}

func (w *writer) text(sentences int) string {
	parts := make([]string, sentences)
	for i := range parts {
		parts[i] = w.sentence()
	}
	return strings.Join(parts, " ")
}

func (w *writer) list(items int) string {
	parts := make([]string, items)
	for i := range parts {
		parts[i] = "- " + w.sentence()
	}
	return strings.Join(parts, "\n")
}

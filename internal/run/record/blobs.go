package record

import (
	"sync"

	"github.com/stile/stile/internal/host/git"
)

// blobQueue reads a list of files in batches of bounded size. Git reads each
// batch while the caller works on the one before.
type blobQueue struct {
	repo          *git.Repo
	waiting, read []git.Object
	err           error

	reading  sync.WaitGroup
	ahead    []git.Object
	aheadErr error
}

func (q *blobQueue) readAhead() {
	const batchSize = 2 << 20
	var ids []string
	for size := int64(0); size < batchSize && len(q.waiting) > 0; q.waiting = q.waiting[1:] {
		ids, size = append(ids, q.waiting[0].ID), size+q.waiting[0].Size
	}
	q.reading.Go(func() { q.ahead, q.aheadErr = q.repo.Objects(ids) })
}

// next returns the content of the next file: nil if it is absent or no file.
func (q *blobQueue) next() []byte {
	if len(q.read) == 0 && q.err == nil {
		q.reading.Wait()
		q.read, q.err = q.ahead, q.aheadErr
		q.readAhead()
	}
	if q.err != nil {
		return nil
	}
	file := q.read[0]
	if q.read = q.read[1:]; file.Type != "blob" {
		return nil
	}
	return file.Data
}

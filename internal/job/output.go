package job

import (
	"fmt"
	"strings"
)

// maxKept bounds what a result holds of a command's output.
const maxKept = 64 << 10

// headAndTail keeps both ends of a stream: the first error is near one, the summary near the other.
type headAndTail struct {
	head, tail []byte
	total      int64
}

// keptEnd leaves room for the line that stands for the middle.
const keptEnd = maxKept/2 - 32

func (h *headAndTail) Write(p []byte) (int, error) {
	h.total += int64(len(p))
	n := min(len(p), keptEnd-len(h.head))
	h.head, h.tail = append(h.head, p[:n]...), append(h.tail, p[n:]...)
	if len(h.tail) > 4*keptEnd {
		h.tail = append(h.tail[:0], h.tail[len(h.tail)-keptEnd:]...)
	}
	return len(p), nil
}

// String returns valid UTF-8, as JSON needs it.
func (h *headAndTail) String() string {
	tail, gap := h.tail[max(0, len(h.tail)-keptEnd):], ""
	if omitted := h.total - int64(len(h.head)+len(tail)); omitted > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", omitted)
	}
	return strings.ToValidUTF8(string(h.head)+gap+string(tail), "?")
}

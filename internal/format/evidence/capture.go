package evidence

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// Capture is a writer that keeps the head and the tail of a stream of any length.
type Capture struct {
	limit      int
	total      int64
	head, tail []byte
}

// NewCapture returns a capture whose [Capture.Bytes] are at most limit.
func NewCapture(limit int) *Capture { return &Capture{limit: limit} }

// Write never fails.
func (c *Capture) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	c.head = append(c.head, p[:min(len(p), c.limit-len(c.head))]...)
	c.tail = append(c.tail, p[max(len(p)-c.limit, 0):]...)
	if len(c.tail) > 2*c.limit {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-c.limit:]...)
	}
	return len(p), nil
}

// Bytes returns the stream if it is within the limit. Otherwise it returns its
// two ends, cut between characters, around a line that says how much is missing.
func (c *Capture) Bytes() []byte {
	if c.total <= int64(c.limit) {
		return c.head
	}
	const gap = "\n[... %d bytes left out ...]\n"
	half := (c.limit - len(fmt.Sprintf(gap, c.total))) / 2
	if half <= 0 {
		return wholeHead(c.head)
	}
	head, tail := wholeHead(c.head[:half]), c.tail[len(c.tail)-half:]
	for i := 1; i < utf8.UTFMax && len(tail) > 0 && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	missing := c.total - int64(len(head)+len(tail))
	return slices.Concat(head, fmt.Appendf(nil, gap, missing), tail)
}

// wholeHead drops a last character that has been cut short.
func wholeHead(text []byte) []byte {
	for at := len(text) - 1; at >= max(len(text)-utf8.UTFMax, 0); at-- {
		if utf8.RuneStart(text[at]) && !utf8.FullRune(text[at:]) {
			return text[:at]
		}
	}
	return text
}

// Cap returns content, or its head and tail in at most n bytes.
func Cap[T string | []byte](content T, n int) T {
	if len(content) <= n {
		return content
	}
	c := NewCapture(n)
	_, _ = c.Write([]byte(content))
	return T(c.Bytes())
}

package view

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"
)

// maxLine is where a job's line is broken, so that none is held whole.
const maxLine = 64 << 10

// tails holds, by job, how much of its log has been read.
type tails map[string]*tail

func (t tails) add(id string) {
	if t[id] == nil && id != "" {
		t[id] = &tail{}
	}
}

type tail struct{ offset int64 }

// read gives the lines that a file has gained. An unfinished one waits for its
// end, unless this is the last reading. A log that is not there has no lines:
// its job has yet to start, or runs elsewhere.
func (t *tail) read(path string, last bool, line func(string)) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == t.offset {
		return
	}
	if info.Size() < t.offset {
		t.offset = 0 // the job has started afresh
	}
	n, _ := ReadLines(io.NewSectionReader(file, t.offset, info.Size()-t.offset), last, line)
	t.offset += n
}

// ReadLines gives each line of a job's log without its end, a very long one in
// pieces, and returns how many bytes that took. Only if whole is set does text
// after the last newline count as a line.
func ReadLines(log io.Reader, whole bool, line func(string)) (n int64, err error) {
	reader := bufio.NewReaderSize(log, maxLine)
	for {
		text, err := reader.ReadSlice('\n')
		complete := err == nil || errors.Is(err, bufio.ErrBufferFull)
		if complete || whole && len(text) > 0 {
			n += int64(len(text))
			line(strings.TrimRight(string(text), "\r\n"))
		}
		if errors.Is(err, io.EOF) {
			return n, nil
		} else if !complete {
			return n, err
		}
	}
}

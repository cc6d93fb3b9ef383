package git

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

// reader reads objects through one "git cat-file". The queries that arrive
// during a round trip share the next one, as waking git costs more than most reads.
type reader struct {
	batch

	queue   sync.Mutex
	waiting []*query
	busy    bool // a round trip is under way
}

type query struct {
	names    []string
	contents bool

	objects []Object
	err     error
	// lead receives true if the query must make the next round trip itself, and
	// false once another has answered it.
	lead chan bool
}

func (r *reader) lookUp(names []string, contents bool) ([]Object, error) {
	if len(names) == 0 {
		return nil, nil
	}
	q := &query{names: names, contents: contents, objects: make([]Object, len(names)), lead: make(chan bool, 1)}
	r.queue.Lock()
	r.waiting = append(r.waiting, q)
	if !r.busy {
		r.busy = true
		q.lead <- true
	}
	r.queue.Unlock()
	if <-q.lead {
		r.serve()
	}
	return q.objects, q.err
}

// serve answers all that wait, and hands over to the first that came too late.
func (r *reader) serve() {
	r.queue.Lock()
	queries := r.waiting
	r.waiting = nil
	r.queue.Unlock()

	err := r.answer(queries...)
	for _, q := range queries {
		// A name that git dies on must fail only the query that holds it.
		q.err = err
		if err != nil && len(queries) > 1 {
			q.err = r.answer(q)
		}
		q.lead <- false
	}

	r.queue.Lock()
	defer r.queue.Unlock()
	r.busy = len(r.waiting) > 0
	if r.busy {
		r.waiting[0].lead <- true
	}
}

func (r *reader) answer(queries ...*query) error {
	return r.ask(request(queries), func(out *bufio.Reader) (err error) {
		for _, q := range queries {
			for i := range q.objects {
				if q.objects[i], err = readObject(out, q.contents); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func request(queries []*query) []byte {
	var text bytes.Buffer
	for _, q := range queries {
		verb := "info "
		if q.contents {
			verb = "contents "
		}
		for _, name := range q.names {
			if name == "" || strings.ContainsAny(name, "\n\r\x00") {
				name = "refs/-" // git would misread the name; this one is always missing
			}
			text.WriteString(verb + name + "\n")
		}
	}
	text.WriteString("flush\n")
	return text.Bytes()
}

func readObject(out *bufio.Reader, contents bool) (Object, error) {
	header, err := out.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return Object{}, err
	}
	id, rest, _ := strings.Cut(strings.TrimSuffix(header, "\n"), " ")
	kind, size, _ := strings.Cut(rest, " ")
	o := Object{ID: id, Type: kind}
	if o.Size, err = strconv.ParseInt(size, 10, 64); err != nil {
		return Object{}, fmt.Errorf("git cat-file answered %q", header)
	}
	if !contents {
		return o, nil
	}
	if o.Size > maxObject {
		_, err = io.CopyN(io.Discard, out, o.Size+1)
		return o, err
	}
	data := make([]byte, o.Size+1)
	_, err = io.ReadFull(out, data)
	o.Data = data[:o.Size:o.Size]
	return o, err
}

package main

import (
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
)

var portsTried atomic.Int64

// freeAddress returns a port below those that the kernel hands out, so that
// nothing takes it before the server starts, or while it is down.
func (w *world) freeAddress() string {
	const first, count = 20_000, 10_000
	var err error
	for range count {
		address := fmt.Sprint("127.0.0.1:", first+(int64(os.Getpid())*100+portsTried.Add(1))%count)
		var free net.Listener
		if free, err = net.Listen("tcp", address); err == nil {
			w.must(free.Close())
			return address
		}
	}
	w.Fatal(err)
	return ""
}

// serve starts the server on a database, and returns once it answers. Temporal
// picks its inner ports some time before it binds them, and so may lose one.
func (w *world) serve(database string) {
	host, port, _ := net.SplitHostPort(w.address)
	top := &clone{w, w.dir}
	for tries := 1; ; tries++ {
		w.server = top.start(w.temporal, "server", "start-dev", "--headless", "--log-level", "error",
			"--ip", host, "--port", port, "--db-filename", database, "--sqlite-pragma", "synchronous=OFF")
		w.until("Temporal answers", func() bool {
			return w.server.over() || top.command(w.temporal, "operator", "namespace", "describe", "--namespace", "default").Run() == nil
		})
		switch {
		case !w.server.over():
			return
		case tries == 3 || !strings.Contains(w.server.output(), "address already in use"):
			w.Fatal("Temporal did not start")
		}
	}
}

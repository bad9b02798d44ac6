// Service sorts posted arrays through one shared engine. It listens on the
// loopback address only, and the first interrupt lets running requests finish.
//
//	go run ./examples/service
//	curl -d '[3,1,2]' http://127.0.0.1:8080/sort/uint32
//	curl -H 'Content-Type: application/octet-stream' --data-binary @keys.bin -o sorted.bin http://127.0.0.1:8080/sort/float64
//	curl http://127.0.0.1:8080/debug/vars
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/module"
)

type config struct {
	port    int
	maxBody int64
	timeout time.Duration
	memory  int
	atOnce  int
}

func main() {
	var c config
	flag.IntVar(&c.port, "port", 8080, "listen on this `port` of 127.0.0.1; 0 picks a free one")
	flag.Int64Var(&c.maxBody, "maxbody", 256<<20, "refuse a body of more than this many `bytes`")
	flag.DurationVar(&c.timeout, "timeout", 10*time.Second, "the time allowed for each of waiting, reading, sorting and answering")
	flag.IntVar(&c.memory, "memory", 0, "hold at most this many `bytes` on the GPU; 0 is no limit")
	flag.IntVar(&c.atOnce, "concurrency", 8, "work on at most this many `requests`; the others wait, unread")
	flag.Parse()

	if err := run(c, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "service:", err)
		os.Exit(1)
	}
}

func run(c config, args []string) error {
	switch {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; try -help", args[0])
	case c.maxBody <= 0 || c.timeout <= 0 || c.atOnce <= 0:
		return errors.New("-maxbody, -timeout and -concurrency must be positive")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(c.port)))
	if err != nil {
		return err
	}
	defer listener.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal then ends the program at once
	return serve(ctx, listener, c, slog.Default())
}

// serve answers requests until ctx ends, and then finishes those that have begun.
func serve(ctx context.Context, listener net.Listener, c config, log *slog.Logger) (err error) {
	engine, err := module.Open(module.MemoryLimit(c.memory), module.Logger(log), module.Observer(count))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }() // after the server has stopped
	if err := engine.Warm(ctx); err != nil {
		return err
	}

	server := &http.Server{
		Handler:      newHandler(engine, c),
		ReadTimeout:  c.timeout,
		WriteTimeout: 4 * c.timeout, // counted from the request's header
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	log.Info("listening", "url", "http://"+listener.Addr().String())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout)
	defer cancel()
	err = server.Shutdown(grace)
	stats := engine.Stats()
	log.Info("stopped", "sorts", stats.GPUCalls+stats.CPUCalls, "on", report.Where(engine))
	return err
}

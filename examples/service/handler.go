package main

import (
	"bytes"
	"context"
	"errors"
	"expvar"
	"fmt"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func newHandler(engine *module.Engine, c config) http.Handler {
	published.Set("engine", expvar.Func(func() any { return engine.Stats() }))

	s := service{engine, c, semaphore.NewWeighted(int64(c.atOnce))}
	mux := http.NewServeMux()
	mux.Handle("GET /debug/vars", expvar.Handler())
	mux.Handle("POST /sort/uint32", sorter[uint32]{s})
	mux.Handle("POST /sort/int32", sorter[int32]{s})
	mux.Handle("POST /sort/float32", sorter[float32]{s})
	mux.Handle("POST /sort/uint64", sorter[uint64]{s})
	mux.Handle("POST /sort/int64", sorter[int64]{s})
	mux.Handle("POST /sort/float64", sorter[float64]{s})
	mux.HandleFunc("POST /", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "post to /sort/TYPE, where TYPE is uint32, int32, float32, uint64, int64 or float64", http.StatusNotFound)
	})
	return mux
}

// A service is what all requests share.
type service struct {
	engine *module.Engine
	config
	places *semaphore.Weighted // a request holds one while it holds memory
}

// A sorter answers a posted array of K with the same array, sorted.
type sorter[K radix.Key] struct{ service }

func (s sorter[K]) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.serve(w, r); err != nil {
		http.Error(w, fmt.Sprintf("%.300v", err), status(err)) // a cause may quote the body
	}
}

func (s sorter[K]) serve(w http.ResponseWriter, r *http.Request) error {
	if err := s.within(r, func(ctx context.Context) error { return s.places.Acquire(ctx, 1) }); err != nil {
		return fmt.Errorf("waiting for other requests: %w", err)
	}
	defer s.places.Release(1)
	body, err := s.read(w, r)
	if err != nil {
		return err
	}
	format := formatOf[K](r.Header.Get("Content-Type"))
	keys, err := format.decode(body)
	if err != nil {
		return fmt.Errorf("%w: %w", errBadBody, err)
	}
	if err := s.within(r, func(ctx context.Context) error { return radix.Sort(ctx, keys, radix.On(s.engine)) }); err != nil {
		return err
	}
	w.Header().Set("Content-Type", format.mediaType)
	_ = format.encode(w, keys) // a client that has gone needs no answer
	return nil
}

// within runs a step under a deadline. It ignores the request's own cancellation, which
// also comes when a client has only finished sending, and still waits for its answer.
func (s service) within(r *http.Request, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), s.timeout)
	defer cancel()
	return step(ctx)
}

var (
	errBadBody  = errors.New("bad request body")
	errTooLarge = errors.New("request body too large")
	errEncoded  = errors.New("request body must have no Content-Encoding")
)

func (s service) read(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if coding := r.Header.Get("Content-Encoding"); coding != "" && coding != "identity" {
		return nil, errEncoded // compressed bytes could pass for raw keys
	}
	tooLarge := fmt.Errorf("%w: the limit is %d bytes", errTooLarge, s.maxBody)
	if r.ContentLength > s.maxBody {
		return nil, tooLarge
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(s.timeout)) // the wait does not count
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, s.maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadBody, err)
	}
	return body.Bytes(), nil
}

func status(err error) int {
	switch {
	case errors.Is(err, errTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, errEncoded):
		return http.StatusUnsupportedMediaType
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout
	case errors.Is(err, errBadBody):
		return http.StatusBadRequest
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, module.ErrClosed), errors.Is(err, module.ErrOutOfMemory):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

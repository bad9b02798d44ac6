package main

import (
	"context"
	"errors"
	"expvar"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

var published = expvar.NewMap("ptxsort")

func newHandler(engine *module.Engine, c config) http.Handler {
	published.Set("engine", expvar.Func(func() any { return statistics(engine) }))

	mux := http.NewServeMux()
	mux.Handle("GET /debug/vars", expvar.Handler())
	mux.Handle("POST /sort/uint32", sorter[uint32]{engine, c})
	mux.Handle("POST /sort/int32", sorter[int32]{engine, c})
	mux.Handle("POST /sort/float32", sorter[float32]{engine, c})
	mux.Handle("POST /sort/uint64", sorter[uint64]{engine, c})
	mux.Handle("POST /sort/int64", sorter[int64]{engine, c})
	mux.Handle("POST /sort/float64", sorter[float64]{engine, c})
	mux.HandleFunc("POST /", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "post to /sort/TYPE, where TYPE is uint32, int32, float32, uint64, int64 or float64", http.StatusNotFound)
	})
	return mux
}

// stats is module.Stats with its error as text, which JSON would leave out.
type stats struct {
	module.Stats
	LastGPUError string
}

func statistics(engine *module.Engine) stats {
	s := stats{Stats: engine.Stats()}
	if err := s.Stats.LastGPUError; err != nil {
		s.LastGPUError = err.Error()
	}
	return s
}

// A sorter answers a posted array of K with the same array, sorted.
type sorter[K radix.Key] struct {
	engine *module.Engine
	config
}

func (s sorter[K]) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	format := formatOf[K](r.Header.Get("Content-Type"))
	body, err := s.read(w, r)
	if err == nil {
		body, err = s.sort(r.Context(), format, body)
	}
	if err != nil {
		http.Error(w, err.Error(), status(err))
		return
	}
	w.Header().Set("Content-Type", format.mediaType)
	_, _ = w.Write(body) // a client that has gone needs no answer
}

var (
	errBadBody  = errors.New("bad request body")
	errTooLarge = errors.New("request body too large")
	errEncoded  = errors.New("request body must have no Content-Encoding")
)

func (s sorter[K]) read(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if coding := r.Header.Get("Content-Encoding"); coding != "" && coding != "identity" {
		return nil, errEncoded // compressed bytes could pass for raw keys
	}
	tooLarge := fmt.Errorf("%w: the limit is %d bytes", errTooLarge, s.maxBody)
	if r.ContentLength > s.maxBody {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, s.maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadBody, err)
	}
	return body, nil
}

func (s sorter[K]) sort(ctx context.Context, format format[K], body []byte) ([]byte, error) {
	keys, err := format.decode(body)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadBody, err)
	}
	// The deadline covers the wait for the GPU's memory too. A client that hangs
	// up cancels ctx, and so gives up its place in the queue.
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	if err := radix.Sort(ctx, keys, radix.On(s.engine)); err != nil {
		return nil, err
	}
	return format.encode(keys)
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

package main

import (
	"context"
	"errors"

	"github.com/ptxsort/ptxsort/module"
)

// A workspace is the device memory of a case, and the first error in setting it up.
type workspace struct {
	*rig
	closers []func() error
	err     error
}

func alloc[T any](w *workspace, n int) *module.Buffer[T] {
	buffer, err := module.Alloc[T](context.Background(), w.engine, n)
	w.closers, w.err = append(w.closers, buffer.Close), errors.Join(w.err, err)
	return buffer
}

func allocFrom[T any](w *workspace, data []T) *module.Buffer[T] {
	buffer := alloc[T](w, len(data))
	w.err = errors.Join(w.err, buffer.Upload(context.Background(), data))
	return buffer
}

func (w *workspace) close() {
	for _, closeBuffer := range w.closers {
		_ = closeBuffer() // the next case would meet the same fault
	}
}

func (w *workspace) measure(r race, trials int) (result, error) {
	defer w.close()
	if w.err != nil {
		return result{}, w.err
	}
	return r.measure(trials)
}

package conformance_test

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// callForm says where a call's arrays are, and how it is made.
type callForm string

const (
	formSlices  callForm = "slices"
	formBuffers callForm = "buffers"
	formAsync   callForm = "async"
	formScratch callForm = "scratch" // the caller's: dirty, unaligned, and no larger than measured
)

var callForms = []callForm{formSlices, formBuffers, formAsync, formScratch}

// A radixSession holds the arrays of one call.
type radixSession struct {
	t       require.TestingT
	backend testkit.Backend
	form    callForm
	open    []io.Closer
}

func (s *radixSession) close() {
	for _, c := range s.open {
		require.NoError(s.t, c.Close())
	}
}

// call makes one of the two calls, as the session's form says, and waits.
func (s *radixSession) call(options []radix.Option, onSlices, onBuffers func(...radix.Option) error) {
	options = slices.Clip(options)
	switch s.form {
	case formSlices:
		require.NoError(s.t, onSlices(append(options, radix.On(s.backend.Engine))...))
	case formBuffers:
		require.NoError(s.t, onBuffers(options...))
	case formAsync:
		stream, err := s.backend.Engine.NewStream()
		require.NoError(s.t, err)
		s.open = append(s.open, stream)
		require.NoError(s.t, onBuffers(append(options, radix.Async(stream))...))
		require.NoError(s.t, stream.Sync(background))
	case formScratch:
		size := -1
		require.NoError(s.t, onBuffers(append(options, radix.MeasureScratch(&size))...))
		scratch := placeArray(s, bytes.Repeat([]byte{0xFF}, size))
		require.NoError(s.t, onBuffers(append(options, radix.Scratch(scratch.buffer))...))
		scratch.read()
	}
}

// Guard elements lie on both sides of every array. The odd number before it
// leaves it no alignment beyond its element's.
const (
	guardsBefore = 3
	guardsAfter  = 64
	guardByte    = 0xA5
)

// A guardedArray is a test's array, in the place that the session's form says.
type guardedArray[T any] struct {
	slice  []T // in the form of slices
	buffer *module.Buffer[T]
	read   func() []T // checks the guards, and returns the present elements
}

// placeArray copies data, which must hold no pointers.
func placeArray[T any](s *radixSession, data []T) guardedArray[T] {
	lo, hi := guardsBefore, guardsBefore+len(data)
	host := make([]T, hi+guardsAfter)
	guard := func(part []T) []byte { return bytes.Repeat([]byte{guardByte}, len(rawBytes(part))) }
	guarded := [][]T{host[:lo], host[hi:]}
	for _, part := range guarded {
		copy(rawBytes(part), guard(part))
	}
	copy(host[lo:], data)

	whole := module.Host(host)
	if s.form != formSlices {
		var err error
		whole, err = module.Alloc[T](context.Background(), s.backend.Engine, len(host))
		require.NoError(s.t, err)
		s.open = append(s.open, whole)
		require.NoError(s.t, whole.Upload(background, host))
	}
	view, err := whole.Slice(lo, hi)
	require.NoError(s.t, err)

	return guardedArray[T]{slice: host[lo:hi], buffer: view, read: func() []T {
		if s.form != formSlices {
			require.NoError(s.t, whole.Download(background, host))
		}
		for _, part := range guarded {
			require.NoError(s.t, sortcase.Diff(guard(part), rawBytes(part)), "a write outside an array of %T", host[0])
		}
		return host[lo:hi]
	}}
}

// A valueArray is a type of values for radix.Values. Its check requires that
// the values end in the order want.
type valueArray struct {
	name  string
	place func(s *radixSession, want []int) (option radix.Option, check func())
}

// plainValues are random bytes. V must have no padding, floats or pointers.
func plainValues[V comparable](name string) valueArray {
	return valueArray{name, func(s *radixSession, want []int) (radix.Option, func()) {
		input := make([]V, len(want))
		sortcase.Fill(rawBytes(input), sortcase.Uniform, uint64(len(s.open)))
		values := placeArray(s, input)
		return radix.Values(values.buffer), func() {
			require.NoError(s.t, sortcase.DiffValues(sortcase.Gather(input, want), values.read()), name)
		}
	}}
}

// hostValues stay in a slice wherever the keys are, and may hold pointers.
func hostValues[V comparable](name string, value func(i int) V) valueArray {
	return valueArray{name, func(s *radixSession, want []int) (radix.Option, func()) {
		values := make([]V, len(want))
		for i := range values {
			values[i] = value(i)
		}
		sorted := sortcase.Gather(values, want)
		return radix.Values(module.Host(values)), func() {
			require.NoError(s.t, sortcase.DiffValues(sorted, values), name)
		}
	}}
}

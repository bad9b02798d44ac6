package radix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/module"
)

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Key is any type that the package can sort by.
type Key interface {
	Integer | ~float32 | ~float64
}

// Sort sorts keys in place.
//
// Floats that carry no [Values] do not keep their input order where they tie,
// but are ordered by their bits: positive NaNs by rising payload, negative NaNs
// by falling payload, −Inf, ..., −0, +0, ..., +Inf. [Descending] gives exactly
// the reverse.
func Sort[K Key](ctx context.Context, keys []K, options ...Option) error {
	r := newRequest("radix.Sort", module.Host(keys))
	return r.sort(ctx, options)
}

// SortBuffer is [Sort] for a buffer.
func SortBuffer[K Key](ctx context.Context, keys *module.Buffer[K], options ...Option) error {
	r := newRequest("radix.SortBuffer", keys)
	return r.sort(ctx, options)
}

// SortPairs sorts keys in place, and moves each value with its key. Pairs whose
// keys tie keep their order. The slices must have one length and not overlap.
//
// V is any type, with or without pointers. [Values] carries further arrays.
func SortPairs[K Key, V any](ctx context.Context, keys []K, values []V, options ...Option) error {
	r := newRequest("radix.SortPairs", module.Host(keys))
	return r.sort(ctx, options, columnOf(module.Host(values)))
}

// SortPairsBuffer is [SortPairs] for buffers.
func SortPairsBuffer[K Key, V any](ctx context.Context, keys *module.Buffer[K], values *module.Buffer[V], options ...Option) error {
	r := newRequest("radix.SortPairsBuffer", keys)
	return r.sort(ctx, options, columnOf(values))
}

// Argsort fills index with the positions of the keys in sorted order, so that
// keys[index[0]] is the first. Keys that tie are listed by rising position. The
// keys are only read.
//
// The slices must have one length and not overlap, and I must be able to hold
// the last position.
func Argsort[I Integer, K Key](ctx context.Context, index []I, keys []K, options ...Option) error {
	r := newRequest("radix.Argsort", module.Host(keys))
	return r.argsort(ctx, options, engine.Untyped(module.Host(index)), keybits.Of[I]())
}

// ArgsortBuffer is [Argsort] for buffers.
func ArgsortBuffer[I Integer, K Key](ctx context.Context, index *module.Buffer[I], keys *module.Buffer[K], options ...Option) error {
	r := newRequest("radix.ArgsortBuffer", keys)
	return r.argsort(ctx, options, engine.Untyped(index), keybits.Of[I]())
}

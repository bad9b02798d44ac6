package radix

import (
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	gpuradix "github.com/ptxsort/ptxsort/internal/gpu/radix"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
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
	if short := new(op.Shortcut); len(keys) <= op.MaxShortcut && beginShortcut(ctx, short, &sorting, options) {
		cpuradix.SortFew(unsafe.Pointer(unsafe.SliceData(keys)), len(keys), int(unsafe.Sizeof(keys[0])), keybits.KindOf[K](), short.Descending())
		return short.End(ctx, "radix.Sort", len(keys))
	}
	return sort(ctx, "radix.Sort", op.Slice(keys), options)
}

// SortBuffer is [Sort] for a buffer.
func SortBuffer[K Key](ctx context.Context, keys *module.Buffer[K], options ...Option) error {
	return sort(ctx, "radix.SortBuffer", op.Buffer(keys), options)
}

// SortPairs sorts keys in place, and moves each value with its key. Pairs whose
// keys tie keep their order. The slices must have one length and not overlap.
//
// V is any type, with or without pointers. [Values] carries further arrays.
func SortPairs[K Key, V any](ctx context.Context, keys []K, values []V, options ...Option) error {
	return sort(ctx, "radix.SortPairs", op.Slice(keys), options, op.InOut("values", op.Slice(values)))
}

// SortPairsBuffer is [SortPairs] for buffers.
func SortPairsBuffer[K Key, V any](ctx context.Context, keys *module.Buffer[K], values *module.Buffer[V], options ...Option) error {
	return sort(ctx, "radix.SortPairsBuffer", op.Buffer(keys), options, op.InOut("values", op.Buffer(values)))
}

// Argsort fills index with the positions of the keys in sorted order, so that
// keys[index[0]] is the first. Keys that tie are listed by rising position. The
// keys are only read.
//
// The slices must have one length and not overlap, and I must be able to hold
// the last position.
func Argsort[I Integer, K Key](ctx context.Context, index []I, keys []K, options ...Option) error {
	return argsort(ctx, "radix.Argsort", op.Slice(index), op.Slice(keys), options)
}

// ArgsortBuffer is [Argsort] for buffers.
func ArgsortBuffer[I Integer, K Key](ctx context.Context, index *module.Buffer[I], keys *module.Buffer[K], options ...Option) error {
	return argsort(ctx, "radix.ArgsortBuffer", op.Buffer(index), op.Buffer(keys), options)
}

const sortOptions = op.Descending | op.Bits | op.Halves | op.Segments | op.Length | op.Progress | op.ForBuffers

var sorting = op.Operation{
	Options: sortOptions | op.Values,
	Bound:   op.BoundsAsSegment,
	Hints:   map[op.Kind]string{op.Groups: groupsHint},
	Check: func(a *call.Args) error {
		a.Order.ByBits = len(a.Values) == 0 // as Sort says of floats
		return nil
	},
	Idle:      func(a *call.Args) bool { return a.Keys.Len == 0 || a.Order.Empty() },
	Threshold: gpuradix.Threshold,
	Saving:    gpuradix.Saving,
	Plan:      op.Planner(gpuradix.NewPlan),
	Pieces:    pieces.Sort,
	CPU:       cpuradix.Run,
}

const groupsHint = ": the function sorted.Groups finds those of sorted numbers"

func sort(ctx context.Context, name string, keys call.Operand, options []Option, values ...call.Operand) error {
	c := sorting.Begin(name)
	c.Keys, c.Values, c.Order = op.InOut("keys", keys), append(c.Values, values...), keybits.OfType(keys.Type())
	return run(ctx, c, options)
}

var argsorting = op.Operation{
	Options:   sortOptions,
	Bound:     op.BoundsAsSegment,
	Hints:     map[op.Kind]string{op.Values: ", because an argsort moves nothing", op.Groups: groupsHint},
	Check:     func(a *call.Args) error { return op.SameLength(&a.Keys, &a.Index, call.Own) },
	Threshold: gpuradix.Threshold,
	Saving:    gpuradix.Saving,
	Plan:      op.Planner(gpuradix.NewPlan),
	Pieces:    pieces.Sort,
	CPU:       cpuradix.Run,
}

func argsort(ctx context.Context, name string, index, keys call.Operand, options []Option) error {
	c := argsorting.Begin(name)
	c.Keys, c.Index, c.Order = op.In("keys", keys), op.Out("index", index), keybits.OfType(keys.Type())
	return run(ctx, c, options)
}

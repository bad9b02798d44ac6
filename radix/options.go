package radix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Option changes how one call sorts. Only [Values] may be given more than once.
// The zero Option changes nothing, and one that does not apply to a call is an error.
type Option struct{ option op.Option }

// On runs the call on e, to which its buffers and stream must belong.
func On(e *module.Engine) Option {
	return Option{op.Option{Kind: op.On, Engine: e, Nil: e == nil}}
}

// Descending puts the greatest key first, and NaNs last. Ties still keep their
// input order.
func Descending() Option { return Option{op.Option{Kind: op.Descending}} }

// Bits sorts integer keys by bits [lo, hi) alone, where bit 0 is the least
// significant and the sign bit of a signed key is inverted. Keys that agree in
// those bits tie, so an empty range moves nothing.
//
// It is an error on floats, or unless 0 <= lo <= hi <= the key's width.
func Bits(lo, hi int) Option {
	return Option{op.Option{Kind: op.Bits, Lo: lo, Hi: hi}}
}

// Float16 reads each key as the bits of an IEEE 754 half-precision float. Their order
// and their ties are those of float32.
//
// It is an error unless the keys are integers of 16 bits, and together with [Bits].
func Float16() Option { return Option{op.Option{Kind: op.Float16}} }

// BFloat16 is [Float16] for bfloat16, which is the upper half of a float32.
func BFloat16() Option { return Option{op.Option{Kind: op.BFloat16}} }

// Values carries one more array along with the keys, as [SortPairs] does. It
// may be repeated, and takes a slice through [module.Host]. It is an error on
// an argsort, which moves nothing.
func Values[V any](values *module.Buffer[V]) Option {
	return Option{op.Option{Kind: op.Values, Operand: op.InOut("", op.Buffer(values))}}
}

// Segments sorts each segment on its own: segment i is the elements from
// offsets[i] up to offsets[i+1]. Elements before the first offset or from the
// last on stay where they are, and an argsort's positions still count from the
// start of the keys. A slice of offsets goes through [module.Host].
//
// It is an error if an offset is negative, passes the end of the keys, or is less
// than the one before it. Nothing is sorted then. Offsets on the GPU are checked
// there, so with [Async] their error comes from [module.Stream.Sync].
func Segments[O Integer](offsets *module.Buffer[O]) Option {
	return Option{op.Option{Kind: op.Segments, Nil: offsets == nil, Operand: op.In("offsets", op.Buffer(offsets))}}
}

// Groups has [SortBy], [SortStrings], [ArgsortBy] or [ArgsortColumns] also say which of
// its sorted rows tie in every key, so that grouping needs no second comparison. It sets
// *offsets to a new slice: group i is the sorted rows from offsets[i] up to offsets[i+1],
// as [Segments] and sorted.Sum take them. Without rows, it holds only a 0.
//
// After a sort of numbers, the function sorted.Groups finds the same.
func Groups(offsets *[]int) Option {
	return Option{op.Option{Kind: op.Groups, Groups: offsets, Nil: offsets == nil}}
}

// GroupsBuffer is [Groups] for [ArgsortColumns], with [Async] too. It fills offsets,
// repeating the last in those that no group needs, and sets the one element of count
// to the number of groups. Too few offsets are an error that says how many are needed,
// after which the results are unspecified.
func GroupsBuffer[O Integer](offsets *module.Buffer[O], count *module.Buffer[int]) Option {
	buffers := [...]call.Operand{op.Out("the offsets of the groups", op.Buffer(offsets)), op.Out("the count of the groups", op.Buffer(count))}
	return Option{op.Option{Kind: op.GroupsBuffer, Buffers: &buffers}}
}

// Length has the call take only the first length[0] keys, where length has one
// element. That may be the count that an earlier call of package sorted has left on
// the device, so the host need not wait for it.
//
// A sort leaves the later elements where they are, as if they were outside [Segments],
// with which Length does not apply. A top-k of fewer than k keys gives them all, and
// leaves the rest of its result as it was: so clear its index first if a gather is to
// follow all k positions. A top-k and [Select] take the option only on buffers. A gather
// follows only so many positions.
//
// A length that is negative, or passes the end, is an error, which comes as that of bad
// offsets does.
func Length(length *module.Buffer[int]) Option {
	return Option{op.Option{Kind: op.Length, Nil: length == nil, Operand: op.In("the length", op.Buffer(length))}}
}

// Async only enqueues the sort on stream: the result, or an error of the
// device, is there after [module.Stream.Sync]. The call may still block to load
// its kernels or to grow the engine's pool.
//
// It is an error with slices, or with buffers from [module.Host] or
// [module.Pinned], except for the offsets that cut the keys into segments: those
// are copied before the call returns.
func Async(stream *module.Stream) Option {
	return Option{op.Option{Kind: op.Async, Stream: stream, Nil: stream == nil}}
}

// Scratch has the sort work in the caller's device memory rather than the
// engine's pool. The buffer's contents do not matter and are overwritten; calls
// may share it if they run one after another, as those on one stream do.
//
// The keys and the scratch must come from [module.Alloc] or [module.Borrow].
// Too little scratch is an error; [MeasureScratch] says how much is enough.
func Scratch(scratch *module.Buffer[byte]) Option {
	return Option{op.Option{Kind: op.Scratch, Scratch: scratch, Nil: scratch == nil}}
}

// MeasureScratch turns the call into a query. It checks its arguments, sorts
// nothing, and sets *bytes to the size of [Scratch] that the same call needs,
// whatever the arrays then hold. That is zero on an engine without a GPU.
//
// The keys must come from [module.Alloc] or [module.Borrow]. It is an error
// together with [Scratch].
func MeasureScratch(bytes *int) Option {
	return Option{op.Option{Kind: op.MeasureScratch, Bytes: bytes, Nil: bytes == nil}}
}

// Progress has the call report how much of its work is done: 0 first, then
// rising fractions, and 1 if it succeeds. Fractions between come from large
// calls on the CPU and from calls in pieces, at most a hundred of them. A call
// that the GPU takes whole has none.
//
// report runs on the calling goroutine while the work goes on, so it must not
// touch the arrays. It may cancel the context. It is an error with [Async] or
// [MeasureScratch].
func Progress(report func(done float64)) Option {
	return Option{op.Option{Kind: op.Progress, Nil: report == nil, Report: report}}
}

// beginShortcut applies the options to a shortcut, and reports whether the call may take it.
func beginShortcut(ctx context.Context, s *op.Shortcut, o *op.Operation, options []Option) bool {
	for i := range options {
		s.Apply(&options[i].option)
	}
	return s.Begin(ctx, o)
}

// run applies the options to a call that has its operands, and runs it.
func run(ctx context.Context, c *op.Call, options []Option) error {
	for i := range options {
		c.Apply(&options[i].option)
	}
	return c.Run(ctx)
}

package radix

import (
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/option"
	"github.com/ptxsort/ptxsort/module"
)

// Option changes how one call sorts. Only [Values] may be given more than once.
// The zero Option changes nothing. [SortBy] and [TopK] take only those that they name.
type Option struct {
	common  option.Common
	report  func(float64)
	values  column
	offsets offsetArray
	lo, hi  int
}

// On runs the call on e, to which its buffers and stream must belong.
func On(e *module.Engine) Option {
	return Option{common: option.Common{Kind: option.On, Engine: e, Nil: e == nil}}
}

// Descending puts the greatest key first, and NaNs last. Ties still keep their
// input order.
func Descending() Option { return Option{common: option.Common{Kind: option.Descending}} }

// Bits sorts integer keys by bits [lo, hi) alone, where bit 0 is the least
// significant and the sign bit of a signed key is inverted. Keys that agree in
// those bits tie, so an empty range moves nothing.
//
// It is an error on floats, or unless 0 <= lo <= hi <= the key's width.
func Bits(lo, hi int) Option {
	return Option{common: option.Common{Kind: option.Bits}, lo: lo, hi: hi}
}

// Values carries one more array along with the keys, as [SortPairs] does. It
// may be repeated, and takes a slice through [module.Host]. It is an error on
// an argsort, which moves nothing.
func Values[V any](values *module.Buffer[V]) Option {
	return Option{common: option.Common{Kind: option.Values}, values: columnOf(values)}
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
	return Option{common: option.Common{Kind: option.Segments, Nil: offsets == nil}, offsets: offsetsOf(offsets)}
}

// Async only enqueues the sort on stream: the result, or an error of the
// device, is there after [module.Stream.Sync]. The call may still block to load
// its kernels or to grow the engine's pool.
//
// It is an error with slices, or with buffers from [module.Host] or
// [module.Pinned], except for the offsets that cut the keys into segments: those
// are copied before the call returns.
func Async(stream *module.Stream) Option {
	return Option{common: option.Common{Kind: option.Async, Stream: stream, Nil: stream == nil}}
}

// Scratch has the sort work in the caller's device memory rather than the
// engine's pool. The buffer's contents do not matter and are overwritten; calls
// may share it if they run one after another, as those on one stream do.
//
// The keys and the scratch must come from [module.Alloc] or [module.Borrow].
// Too little scratch is an error; [MeasureScratch] says how much is enough.
func Scratch(scratch *module.Buffer[byte]) Option {
	return Option{common: option.Common{Kind: option.Scratch, Scratch: scratch, Nil: scratch == nil}}
}

// MeasureScratch turns the call into a query. It checks its arguments, sorts
// nothing, and sets *bytes to the size of [Scratch] that the same call needs,
// whatever the arrays then hold. That is zero on an engine without a GPU.
//
// The keys must come from [module.Alloc] or [module.Borrow]. It is an error
// together with [Scratch].
func MeasureScratch(bytes *int) Option {
	return Option{common: option.Common{Kind: option.MeasureScratch, Bytes: bytes, Nil: bytes == nil}}
}

// Progress has the call report how much of its work is done: 0 first, then
// rising fractions, and 1 if it succeeds. Fractions between come from large
// sorts on the CPU and from sorts in pieces, at most a hundred of them. A sort
// that the GPU takes whole has none.
//
// report runs on the calling goroutine while the sort goes on, so it must not
// touch the arrays. It may cancel the context. It is an error with [Async] or
// [MeasureScratch].
func Progress(report func(done float64)) Option {
	return Option{common: option.Common{Kind: option.Progress, Nil: report == nil}, report: report}
}

// apply records the options in r, bar the values, which it appends to columns.
func (r *request) apply(options []Option, columns []column) ([]column, error) {
	var given option.Set
	for i := range options {
		o := &options[i]
		if err := given.Add(&o.common, &r.op); err != nil {
			return nil, engine.Named(r.op.Name, err)
		}
		switch o.common.Kind {
		case option.Descending:
			r.order.Descending = true
		case option.Bits:
			if err := r.setBits(o.lo, o.hi); err != nil {
				return nil, err
			}
		case option.Values:
			columns = append(columns, o.values)
		case option.Segments:
			r.offsets = o.offsets
		case option.Progress:
			r.report = o.report
		}
	}
	if r.report != nil && (r.op.Stream != nil || r.op.Measure != nil) {
		return nil, r.invalid("option Progress does not apply to a call that returns without having sorted")
	}
	err := option.CheckScratch(&r.op, "keys", r.keys)
	if err == nil && r.offsets.given() {
		err = r.offsets.check(r.keys.Len())
	}
	return columns, engine.Named(r.op.Name, err)
}

func (r *request) setBits(lo, hi int) error {
	if r.order.Kind == keybits.Float {
		return r.invalid("a bit range needs integer keys, not floats")
	}
	if width := 8 * r.order.Bytes; lo < 0 || lo > hi || hi > width {
		return r.invalid("bit range [%d, %d) does not satisfy 0 <= lo <= hi <= %d", lo, hi, width)
	}
	r.order.Lo, r.order.Hi = lo, hi
	return nil
}

package sorted

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	cpusorted "github.com/ptxsort/ptxsort/internal/cpu/sorted"
	"github.com/ptxsort/ptxsort/internal/engine"
	gpusorted "github.com/ptxsort/ptxsort/internal/gpu/sorted"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Sum returns the sum of each segment: the values from offsets[i] up to offsets[i+1].
// The offsets are those of [Groups], or any others, and the values need not be sorted.
// It is an error if an offset is negative, passes the end of the values, or is less than
// the one before it.
//
// An empty segment sums to 0. A sum has the type of its values, and integers wrap round
// as they do in Go, so widen narrow ones first.
//
// Floats are added in an order that depends on the segment's length alone, so a sum has
// the same bits on every machine. Each sum below starts from +0.
//
//   - Fewer than 32 values are added from left to right.
//   - Up to 1024 are added likewise into eight sums, value i into s[i%8]. The result is
//     ((s[0]+s[1]) + (s[2]+s[3])) + ((s[4]+s[5]) + (s[6]+s[7])).
//   - More are cut into chunks of 1024 and a last one. Each chunk is summed by these
//     rules, and then so is the list of their sums.
//
// A result that is a NaN is the positive, quiet one without a payload.
func Sum[O Integer, V Number](ctx context.Context, values []V, offsets []O, options ...Option) ([]V, error) {
	return reduceSlice(ctx, "sorted.Sum", call.Sum, values, offsets, options)
}

// Min returns the least value of each segment, as Go's min does: −0 is less than +0, and
// any NaN makes the result a NaN. An empty segment gives the type's greatest value, or
// +Inf. Offsets and the bits of a NaN are as in [Sum].
func Min[O Integer, V Number](ctx context.Context, values []V, offsets []O, options ...Option) ([]V, error) {
	return reduceSlice(ctx, "sorted.Min", call.Min, values, offsets, options)
}

// Max is [Min] for the greatest value. An empty segment gives the type's least, or −Inf.
func Max[O Integer, V Number](ctx context.Context, values []V, offsets []O, options ...Option) ([]V, error) {
	return reduceSlice(ctx, "sorted.Max", call.Max, values, offsets, options)
}

// SumBuffer is [Sum] for buffers. dst must have an element for each segment. With
// [Length], the later segments are left out, and their elements stay as they were.
func SumBuffer[O Integer, V Number](ctx context.Context, dst, values *module.Buffer[V], offsets *module.Buffer[O], options ...Option) error {
	return reduce(ctx, "sorted.SumBuffer", call.Sum, op.Buffer(dst), op.Buffer(values), op.Buffer(offsets), options)
}

// MinBuffer is [Min] for buffers, as [SumBuffer] describes.
func MinBuffer[O Integer, V Number](ctx context.Context, dst, values *module.Buffer[V], offsets *module.Buffer[O], options ...Option) error {
	return reduce(ctx, "sorted.MinBuffer", call.Min, op.Buffer(dst), op.Buffer(values), op.Buffer(offsets), options)
}

// MaxBuffer is [Max] for buffers, as [SumBuffer] describes.
func MaxBuffer[O Integer, V Number](ctx context.Context, dst, values *module.Buffer[V], offsets *module.Buffer[O], options ...Option) error {
	return reduce(ctx, "sorted.MaxBuffer", call.Max, op.Buffer(dst), op.Buffer(values), op.Buffer(offsets), options)
}

var reducing = op.Operation{
	Options: op.Length | op.ForBuffers,
	Bound:   op.BoundsSegments,
	Hints:   map[op.Kind]string{op.Descending: ", because a reduction takes values in any order"},
	Check: func(a *call.Args) error {
		if a.Result.Len != a.Segments() {
			return engine.Invalidf("lengths differ: the offsets make %d segments, and dst has %d elements", a.Segments(), a.Result.Len)
		}
		return nil
	},
	Idle:          func(a *call.Args) bool { return a.Segments() == 0 },
	Threshold:     gpusorted.Never,
	Plan:          op.Planner(gpusorted.NewReducePlan),
	OversizeOnCPU: true,
	CPU:           cpusorted.Reduce,
}

func reduceSlice[O Integer, V Number](ctx context.Context, name string, r call.Reduction, values []V, offsets []O, options []Option) ([]V, error) {
	if s := new(shortcut[V]); len(values) > 0 && len(offsets) > 1 && s.begin(ctx, &reducing, max(len(values), len(offsets)), options) {
		if results := cpusorted.ReduceFew(r, values, offsets); results != nil {
			return results, s.End(ctx, name, len(values))
		}
	}
	var dst []V
	return returned(&dst, reduce(ctx, name, r, op.New(&dst, max(len(offsets)-1, 0)), op.Slice(values), op.Slice(offsets), options))
}

func reduce(ctx context.Context, name string, r call.Reduction, dst, values, offsets call.Operand, options []Option) error {
	c := begin(&reducing, name, "values", values)
	c.Result, c.Offsets, c.Reduction = op.Out("dst", dst), op.In("offsets", offsets), r
	return run(ctx, c, options)
}

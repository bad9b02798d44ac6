package sorted

import (
	"cmp"
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	cpusorted "github.com/ptxsort/ptxsort/internal/cpu/sorted"
	gpusorted "github.com/ptxsort/ptxsort/internal/gpu/sorted"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

const defaultMaxPairs = 1 << 28 // 4 GiB of positions

// Join returns every pair of positions at which a and b have equal keys: a[left[i]] equals
// b[right[i]]. The pairs are ordered by left, and then by right. Both inputs must be
// sorted. radix.Gather then fetches any other column of either side.
//
// A key that is m times in a and n times in b makes m×n pairs. So Join counts them first,
// and more than 2^28, or than [MaxPairs] allows, is an error that says how many there
// are. The result is not allocated then.
func Join[K Number](ctx context.Context, a, b []K, options ...Option) (left, right []int, err error) {
	if s := new(shortcut[K]); s.begin(ctx, joining, len(a)+len(b), options) {
		left, right := s.Join(a, b)
		return left, right, s.End(ctx, "sorted.Join", len(a)+len(b))
	}
	return joinSlices(ctx, a, b, options)
}

func joinSlices[K Number](ctx context.Context, a, b []K, options []Option) (left, right []int, err error) {
	guess := max(len(a), len(b)) // of the room on the device, which is enough if either side has no repeats
	c := beginJoin(joining, "sorted.Join", op.New(&left, guess), op.New(&right, guess), newCount(), op.Slice(a), op.Slice(b))
	c.K = defaultMaxPairs
	if err := run(ctx, c, options); err != nil {
		return nil, nil, err
	}
	return left, right, nil
}

// JoinBuffer is [Join] for buffers. It sets count[0] to the number of pairs. Its limit is
// the room in left and right, and it writes no pair unless all of them fit. I must be able
// to hold the last position of each input.
func JoinBuffer[I Integer, K Number](ctx context.Context, left, right *module.Buffer[I], count *module.Buffer[int], a, b *module.Buffer[K], options ...Option) error {
	return run(ctx, beginJoin(joiningBuffers, "sorted.JoinBuffer", op.Buffer(left), op.Buffer(right), op.Buffer(count), op.Buffer(a), op.Buffer(b)), options)
}

var joining, joiningBuffers = newJoining(op.MaxPairs), newJoining(0)

func newJoining(limit op.Kind) *op.Operation {
	return &op.Operation{
		Options: twoInputs | limit,
		Hints: map[op.Kind]string{
			op.MaxPairs: ", because the buffers' room is the limit",
			op.Values:   ": radix.Gather fetches values by the positions",
		},
		Check: func(a *call.Args) error {
			return cmp.Or(checkHolds(&a.Index, a.Keys.Len-1), checkHolds(&a.Result, a.Other.Len-1))
		},
		Threshold:     gpusorted.MergeThreshold,
		Saving:        gpusorted.MergeSaving,
		Plan:          op.Planner(gpusorted.NewJoinPlan),
		OversizeOnCPU: true,
		CPU:           cpusorted.Join,
	}
}

func beginJoin(o *op.Operation, name string, left, right, count, a, b call.Operand) *op.Call {
	c := begin(o, name, "a", a)
	c.Other, c.Index, c.Result, c.Count = op.In("b", b), op.Out("left", left), op.Out("right", right), op.Out("count", count)
	return c
}

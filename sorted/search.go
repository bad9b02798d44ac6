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

// LowerBound returns, for each needle, the number of keys that go before it: the position
// that [slices.BinarySearch] finds. The needles may be in any order, but are found
// fastest in that of the keys.
func LowerBound[K Number](ctx context.Context, keys, needles []K, options ...Option) ([]int, error) {
	return searchSlices(ctx, "sorted.LowerBound", lower, keys, needles, options)
}

// UpperBound is [LowerBound] for the keys that go before each needle, or equal it.
func UpperBound[K Number](ctx context.Context, keys, needles []K, options ...Option) ([]int, error) {
	return searchSlices(ctx, "sorted.UpperBound", upper, keys, needles, options)
}

// LowerBoundBuffer is [LowerBound] for buffers. at must be as long as needles, and I must
// be able to hold the number of keys.
func LowerBoundBuffer[I Integer, K Number](ctx context.Context, at *module.Buffer[I], keys, needles *module.Buffer[K], options ...Option) error {
	return search(ctx, "sorted.LowerBoundBuffer", lower, op.Buffer(at), op.Buffer(keys), op.Buffer(needles), options)
}

// UpperBoundBuffer is [UpperBound] for buffers, as [LowerBoundBuffer] describes.
func UpperBoundBuffer[I Integer, K Number](ctx context.Context, at *module.Buffer[I], keys, needles *module.Buffer[K], options ...Option) error {
	return search(ctx, "sorted.UpperBoundBuffer", upper, op.Buffer(at), op.Buffer(keys), op.Buffer(needles), options)
}

// A bound is an end of the keys that equal a needle.
type bound bool

const lower, upper bound = false, true

var searching = op.Operation{
	Options: twoInputs,
	Check: func(a *call.Args) error {
		return cmp.Or(op.SameLength(&a.Other, &a.Index, call.Own), checkHolds(&a.Index, a.Keys.Len))
	},
	Idle:          func(a *call.Args) bool { return a.Other.Len == 0 },
	Threshold:     gpusorted.SearchThreshold,
	Saving:        gpusorted.SearchSaving,
	Plan:          op.Planner(gpusorted.NewSearchPlan),
	OversizeOnCPU: true,
	CPU:           cpusorted.Search,
}

func searchSlices[K Number](ctx context.Context, name string, b bound, keys, needles []K, options []Option) ([]int, error) {
	const fewNeedles = 8 // more are quicker together, because their cache misses overlap
	if s := new(shortcut[K]); len(needles) <= fewNeedles && s.begin(ctx, &searching, len(needles), options) {
		return s.Search(keys, needles, b == upper), s.End(ctx, name, len(keys)+len(needles))
	}
	var at []int
	return returned(&at, search(ctx, name, b, op.New(&at, len(needles)), op.Slice(keys), op.Slice(needles), options))
}

func search(ctx context.Context, name string, b bound, at, keys, needles call.Operand, options []Option) error {
	c := begin(&searching, name, "keys", keys)
	c.Other, c.Index, c.Upper = op.In("needles", needles), op.Out("at", at), b == upper
	return run(ctx, c, options)
}

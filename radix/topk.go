package radix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	cputopk "github.com/ptxsort/ptxsort/internal/cpu/topk"
	"github.com/ptxsort/ptxsort/internal/engine"
	gputopk "github.com/ptxsort/ptxsort/internal/gpu/topk"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
	"github.com/ptxsort/ptxsort/module"
)

// TopK returns the k greatest keys, the greatest first, and their positions. They
// are the first k of a stable descending sort: of keys that tie the earlier one
// wins, and NaNs come last. The keys are only read, and for a small k only once.
//
// It is an error unless 0 <= k <= len(keys). [On], [Bits] and [Progress] are the
// options that apply.
func TopK[K Key](ctx context.Context, keys []K, k int, options ...Option) (top []K, index []int, err error) {
	return selectSlice(ctx, "radix.TopK", wantGreatest, keys, k, options)
}

// BottomK is [TopK] for the k least keys, the least first. NaNs are the least.
func BottomK[K Key](ctx context.Context, keys []K, k int, options ...Option) (bottom []K, index []int, err error) {
	return selectSlice(ctx, "radix.BottomK", wantLeast, keys, k, options)
}

// TopKBuffer is [TopK] for buffers. It fills top and index, which must have k
// elements each. I must be able to hold the last position of keys. [Length],
// [Async], [Scratch] and [MeasureScratch] apply too.
func TopKBuffer[I Integer, K Key](ctx context.Context, top *module.Buffer[K], index *module.Buffer[I], keys *module.Buffer[K], k int, options ...Option) error {
	return run(ctx, beginTopK("radix.TopKBuffer", wantGreatest, op.Buffer(top), op.Buffer(index), op.Buffer(keys), k), options)
}

// BottomKBuffer is [BottomK] for buffers, as [TopKBuffer] describes.
func BottomKBuffer[I Integer, K Key](ctx context.Context, bottom *module.Buffer[K], index *module.Buffer[I], keys *module.Buffer[K], k int, options ...Option) error {
	return run(ctx, beginTopK("radix.BottomKBuffer", wantLeast, op.Buffer(bottom), op.Buffer(index), op.Buffer(keys), k), options)
}

// TopKSegments is [TopK] for each segment of keys, with offsets as [Segments]
// takes them. The results lie end to end: that of segment i is the elements of top
// and index from topOffsets[i] up to topOffsets[i+1]. Positions count from the
// start of keys.
//
// A segment with fewer than k keys is given whole, so only a negative k is an error.
func TopKSegments[O Integer, K Key](ctx context.Context, keys []K, offsets []O, k int, options ...Option) (top []K, index []int, topOffsets []O, err error) {
	return selectSliceSegments(ctx, "radix.TopKSegments", wantGreatest, keys, offsets, k, options)
}

// BottomKSegments is [BottomK] for each segment, as [TopKSegments] describes.
func BottomKSegments[O Integer, K Key](ctx context.Context, keys []K, offsets []O, k int, options ...Option) (bottom []K, index []int, bottomOffsets []O, err error) {
	return selectSliceSegments(ctx, "radix.BottomKSegments", wantLeast, keys, offsets, k, options)
}

// TopKSegmentsBuffer is [TopKSegments] for buffers, with the options of
// [TopKBuffer]. topOffsets must be as long as offsets. top and index need room for
// k elements a segment, or for all the keys if those are fewer; what lies past the
// last of topOffsets stays as it was. After bad offsets, nothing has been written.
func TopKSegmentsBuffer[I, O Integer, K Key](ctx context.Context, top *module.Buffer[K], index *module.Buffer[I], topOffsets *module.Buffer[O], keys *module.Buffer[K], offsets *module.Buffer[O], k int, options ...Option) error {
	c := beginTopK("radix.TopKSegmentsBuffer", wantGreatest, op.Buffer(top), op.Buffer(index), op.Buffer(keys), k)
	return runSegments(ctx, c, op.Buffer(topOffsets), op.Buffer(offsets), options)
}

// BottomKSegmentsBuffer is [BottomKSegments] for buffers, as [TopKSegmentsBuffer]
// describes.
func BottomKSegmentsBuffer[I, O Integer, K Key](ctx context.Context, bottom *module.Buffer[K], index *module.Buffer[I], bottomOffsets *module.Buffer[O], keys *module.Buffer[K], offsets *module.Buffer[O], k int, options ...Option) error {
	c := beginTopK("radix.BottomKSegmentsBuffer", wantLeast, op.Buffer(bottom), op.Buffer(index), op.Buffer(keys), k)
	return runSegments(ctx, c, op.Buffer(bottomOffsets), op.Buffer(offsets), options)
}

// An extreme is the end of the order that a call wants.
type extreme bool

const (
	wantLeast    extreme = false
	wantGreatest extreme = true
)

var selecting = op.Operation{
	Options: op.Bits | op.Halves | op.Length | op.Progress | op.ForBuffers,
	Bound:   op.BoundsAsSegment,
	Hints: map[op.Kind]string{
		op.Descending: ": TopK gives the greatest keys, and BottomK the least",
		op.Segments:   ": TopKSegments and BottomKSegments take offsets",
		op.Values:     ": Gather fetches values by the positions",
	},
	Check:     checkTopK,
	Idle:      func(a *call.Args) bool { return a.MostResults() == 0 && a.ResultOffsets.Len == 0 },
	Threshold: gputopk.Threshold,
	Saving:    gputopk.Saving,
	Plan:      op.Planner(gputopk.NewPlan),
	Pieces:    pieces.TopK,
	CPU:       cputopk.Run,
}

func beginTopK(name string, want extreme, top, index, keys call.Operand, k int) *op.Call {
	c := selecting.Begin(name)
	c.Keys, c.Result, c.Index, c.K = op.In("keys", keys), op.Out("the result", top), op.Out("index", index), k
	c.Order = keybits.OfType(keys.Type())
	c.Order.Descending = want == wantGreatest
	return c
}

func runSegments(ctx context.Context, c *op.Call, topOffsets, offsets call.Operand, options []Option) error {
	c.Offsets, c.ResultOffsets = op.In("offsets", offsets), op.Out("the result's offsets", topOffsets)
	return run(ctx, c, options)
}

func selectSlice[K Key](ctx context.Context, name string, want extreme, keys []K, k int, options []Option) (top []K, index []int, err error) {
	room := call.MostResults(len(keys), k, 1)
	if err := run(ctx, beginTopK(name, want, op.New(&top, room), op.New(&index, room), op.Slice(keys), k), options); err != nil {
		return nil, nil, err
	}
	return top, index, nil
}

func selectSliceSegments[O Integer, K Key](ctx context.Context, name string, want extreme, keys []K, offsets []O, k int, options []Option) (top []K, index []int, topOffsets []O, err error) {
	room := call.MostResults(len(keys), k, len(offsets)-1)
	c := beginTopK(name, want, op.New(&top, room), op.New(&index, room), op.Slice(keys), k)
	if err := runSegments(ctx, c, op.New(&topOffsets, len(offsets)), op.Slice(offsets), options); err != nil {
		return nil, nil, nil, err
	}
	if len(offsets) > 0 {
		room = int(topOffsets[len(offsets)-1])
	}
	return top[:room], index[:room], topOffsets, nil
}

func checkTopK(a *call.Args) error {
	n, top, index := a.Keys.Len, a.Result.Len, a.Index.Len
	switch segmented := a.Offsets.Given(); {
	case a.K < 0:
		return engine.Invalidf("k is %d, which is negative", a.K)
	case !segmented && a.K > n:
		return engine.Invalidf("k is %d, and there are only %d keys", a.K, n)
	case !segmented && (top != a.K || index != a.K):
		return engine.Invalidf("lengths differ: k is %d, the result has %d elements, and index has %d", a.K, top, index)
	case min(top, index) < a.MostResults():
		return engine.Invalidf("the result has %d elements and index has %d, but %d segments with k = %d may fill %d", top, index, a.Segments(), a.K, a.MostResults())
	case a.ResultOffsets.Len != a.Offsets.Len:
		return engine.Invalidf("lengths differ: there are %d offsets, and the result has room for %d", a.Offsets.Len, a.ResultOffsets.Len)
	}
	a.K = min(a.K, n)
	return nil
}

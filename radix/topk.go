package radix

import (
	"context"

	"github.com/ptxsort/ptxsort/module"
)

// TopK returns the k greatest keys, the greatest first, and their positions. They
// are the first k of a stable descending sort: of keys that tie the earlier one
// wins, and NaNs come last. The keys are only read, and for a small k only once.
//
// It is an error unless 0 <= k <= len(keys). [On] and [Bits] are the options that
// apply.
func TopK[K Key](ctx context.Context, keys []K, k int, options ...Option) (top []K, index []int, err error) {
	return selectSlice(ctx, "radix.TopK", wantGreatest, keys, k, options)
}

// BottomK is [TopK] for the k least keys, the least first. NaNs are the least.
func BottomK[K Key](ctx context.Context, keys []K, k int, options ...Option) (bottom []K, index []int, err error) {
	return selectSlice(ctx, "radix.BottomK", wantLeast, keys, k, options)
}

// TopKBuffer is [TopK] for buffers. It fills top and index, which must have k
// elements each. I must be able to hold the last position of keys. [Async],
// [Scratch] and [MeasureScratch] apply too.
func TopKBuffer[I Integer, K Key](ctx context.Context, top *module.Buffer[K], index *module.Buffer[I], keys *module.Buffer[K], k int, options ...Option) error {
	s := newSelection("radix.TopKBuffer", wantGreatest, top, index, keys, k)
	return s.run(ctx, options)
}

// BottomKBuffer is [BottomK] for buffers, as [TopKBuffer] describes.
func BottomKBuffer[I Integer, K Key](ctx context.Context, bottom *module.Buffer[K], index *module.Buffer[I], keys *module.Buffer[K], k int, options ...Option) error {
	s := newSelection("radix.BottomKBuffer", wantLeast, bottom, index, keys, k)
	return s.run(ctx, options)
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
	s := newSelection("radix.TopKSegmentsBuffer", wantGreatest, top, index, keys, k)
	return runSegments(ctx, &s, topOffsets, offsets, options)
}

// BottomKSegmentsBuffer is [BottomKSegments] for buffers, as [TopKSegmentsBuffer]
// describes.
func BottomKSegmentsBuffer[I, O Integer, K Key](ctx context.Context, bottom *module.Buffer[K], index *module.Buffer[I], bottomOffsets *module.Buffer[O], keys *module.Buffer[K], offsets *module.Buffer[O], k int, options ...Option) error {
	s := newSelection("radix.BottomKSegmentsBuffer", wantLeast, bottom, index, keys, k)
	return runSegments(ctx, &s, bottomOffsets, offsets, options)
}

func selectSlice[K Key](ctx context.Context, name string, want extreme, keys []K, k int, options []Option) ([]K, []int, error) {
	room := mostResults(len(keys), k, 1)
	top, index := make([]K, room), make([]int, room)
	s := newSelection(name, want, module.Host(top), module.Host(index), module.Host(keys), k)
	if err := s.run(ctx, options); err != nil {
		return nil, nil, err
	}
	return top, index, nil
}

func selectSliceSegments[O Integer, K Key](ctx context.Context, name string, want extreme, keys []K, offsets []O, k int, options []Option) ([]K, []int, []O, error) {
	room := mostResults(len(keys), k, len(offsets)-1)
	top, index, topOffsets := make([]K, room), make([]int, room), make([]O, len(offsets))
	s := newSelection(name, want, module.Host(top), module.Host(index), module.Host(keys), k)
	if err := runSegments(ctx, &s, module.Host(topOffsets), module.Host(offsets), options); err != nil {
		return nil, nil, nil, err
	}
	if len(offsets) > 0 {
		room = int(topOffsets[len(offsets)-1])
	}
	return top[:room], index[:room], topOffsets, nil
}

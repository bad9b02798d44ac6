package cpuradix

import (
	"context"
	"math/rand/v2"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// These are variables so that tests can reach every path with few keys.
var (
	// roomBytes is the most that is sorted with a spare copy. The two should fit in a
	// core's L2 cache.
	roomBytes = 512 << 10

	// quicksortBytes is the most that one core sorts without a sample sort. Up to
	// there, the halvings in main memory cost less than filling a second array.
	quicksortBytes = 16 << 20
)

// sortWords sorts keys that are equal if they tie, so that stability cannot show. It
// needs vector kernels. It overwrites spare, or finds its own room if that is nil. If ctx
// is done on return, the keys are in any order.
func sortWords[W keybits.Word](ctx context.Context, keys, spare []W, ranker keybits.Ranker[W], team *parallel.Team, meter *progress.Meter) {
	sampled, n := team != nil || bytesOf(keys) > quicksortBytes, len(keys)
	if !sampled {
		n = min(n, keysIn[W](roomBytes))
	}
	if spare == nil && (sampled || len(keys) > simd.Leaf[W]()) {
		var memory *scratch.Memory
		spare, memory = scratch.Get[W](n)
		defer memory.Release()
	}
	if sampled {
		s := sampleSort[W]{keys: keys, spare: spare, ranker: ranker, team: team, meter: meter}
		s.run(ctx)
		return
	}
	simd.ToRanks(keys, keys, ranker)
	meter.Add(len(keys))
	quicksort[W]{spare[:min(n, len(spare))], ranker, meter}.sort(ctx, keys, 0, ^W(0))
}

func bytesOf[T any](s []T) int { return len(s) * int(unsafe.Sizeof(s[0])) }

func keysIn[W keybits.Word](bytes int) int { return bytes / int(unsafe.Sizeof(W(0))) }

// A quicksort is one core's. It halves ranks in place until they fit its room.
type quicksort[W keybits.Word] struct {
	room   []W
	ranker keybits.Ranker[W]
	meter  *progress.Meter
}

// sort turns ranks that lie between two bounds into keys: sorted, unless ctx is done.
func (q quicksort[W]) sort(ctx context.Context, ranks []W, least, greatest W) {
	for len(ranks) > max(len(q.room), simd.Leaf[W]()) && least < greatest && ctx.Err() == nil {
		pivot := max(q.median(ranks), least+1)
		m := simd.SplitInPlace(ranks, q.room, pivot)
		q.sort(ctx, ranks[:m], least, pivot-1)
		ranks, least = ranks[m:], pivot
	}
	if least < greatest && ctx.Err() == nil {
		simd.Sort(ranks, q.room, ranks, least, greatest)
	}
	simd.ToKeys(ranks, ranks, q.ranker)
	q.meter.Add(len(ranks))
}

// median returns the median of a random sample, which no input is likely to defeat.
func (q quicksort[W]) median(ranks []W) W {
	sample := q.room[:min(len(q.room), simd.Leaf[W]())]
	draw(sample, ranks)
	simd.Sort(sample, nil, sample, 0, ^W(0))
	return sample[len(sample)/2]
}

func draw[W keybits.Word](sample, keys []W) {
	for i := range sample {
		sample[i] = keys[rand.IntN(len(keys))]
	}
}

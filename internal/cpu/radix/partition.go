package cpuradix

import (
	"context"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// These are variables so that tests can reach every path with few keys.
var (
	// cacheBytes is the most data that is finished without being partitioned.
	// With its spare copy, it should fit in a core's L2 cache.
	cacheBytes = 256 << 10

	// bucketBytes is the size that a partition aims at.
	bucketBytes = 32 << 10

	// maxPartitionBits keeps a partition's bursts, one for each bucket, in the
	// L2 cache.
	maxPartitionBits = 10

	// grain is the fewest rows that repay waking another core.
	grain = 1 << 15
)

// job is a range of rows to sort, with as much spare room. Home is where the
// caller wants them.
type job[W keybits.Word, P payload] struct {
	home, spare rows[W, P]
	away        bool   // the rows are now in spare
	mask        uint64 // the bits that count
}

// sort leaves the rows at home: sorted, unless ctx is done on return.
//
// It splits them by their leading digit until a bucket fits in the cache, so
// that only those passes go to main memory. The meter counts the rows after
// the first split, and again as each of its buckets is done.
func (j job[W, P]) sort(ctx context.Context, workers int, meter *progress.Meter) {
	src, dst := j.home, j.spare
	if j.away {
		src, dst = dst, src
	}
	n := len(src.ranks)
	size := n * int(unsafe.Sizeof(src.ranks[0])+unsafe.Sizeof(src.payloads[0]))
	if ctx.Err() != nil || isSorted(src.ranks, j.mask, workers) {
		j.copyBack(workers)
		return
	}
	if size <= cacheBytes && workers == 1 {
		j.copyBack(1)
		c := counterPool.Get().(*counters[uint32])
		finish(c, j.home, j.spare, j.mask)
		counterPool.Put(c)
		return
	}

	var s span
	if workers == 1 {
		s = spanOf(src.ranks, j.mask)
	} else {
		s = parallelSpan(src.ranks, j.mask, workers)
	}
	lo, hi := s.bits()
	cut := lo
	if hi-lo > maxPartitionBits {
		cut = hi - min(bits.Len(uint(max(size/bucketBytes, 4*workers)-1)), maxPartitionBits)
	}
	d, room := s.digit(cut, hi), positionPool.Get().(*counters[int])
	defer positionPool.Put(room)
	ends := room[:d.values()]
	partition(dst, src, room, d, workers)
	j.away = !j.away
	meter.Add(n)
	if cut == lo {
		j.copyBack(workers)
		return
	}
	if workers > 1 {
		j.sortBuckets(ctx, ends, workers, meter)
		return
	}
	for b := range ends {
		part := j.bucket(ends, b)
		part.sort(ctx, 1, nil)
		meter.Add(len(part.home.ranks))
	}
}

func (j job[W, P]) bucket(ends []int, b int) job[W, P] {
	lo, hi := 0, ends[b]
	if b > 0 {
		lo = ends[b-1]
	}
	return job[W, P]{j.home.slice(lo, hi), j.spare.slice(lo, hi), j.away, j.mask}
}

// sortBuckets sorts each bucket. Those that would keep one
// worker busy long after the others are shared among all, one after another.
func (j job[W, P]) sortBuckets(ctx context.Context, ends []int, workers int, meter *progress.Meter) {
	bucket := func(b int) (_ job[W, P], workersNeeded int) {
		part := j.bucket(ends, b)
		n := len(part.home.ranks)
		if n <= len(j.home.ranks)/(2*workers) {
			return part, 1
		}
		return part, min(parallel.Workers(n, grain), workers)
	}
	buckets := len(ends)
	parallel.Tasks(workers, buckets, func(_, b int) {
		if part, needed := bucket(b); needed == 1 {
			part.sort(ctx, 1, nil)
			meter.Add(len(part.home.ranks))
		}
	})
	for b := range buckets {
		if part, needed := bucket(b); needed > 1 {
			part.sort(ctx, needed, nil)
			meter.Add(len(part.home.ranks))
		}
	}
}

func (j job[W, P]) copyBack(workers int) {
	switch {
	case !j.away:
	case workers == 1:
		j.spare.copyTo(j.home)
	default:
		parallel.Ranges(workers, len(j.home.ranks), func(_, lo, hi int) {
			j.spare.slice(lo, hi).copyTo(j.home.slice(lo, hi))
		})
	}
}

func isSorted[W keybits.Word](ranks []W, mask uint64, workers int) bool {
	head := ranks
	if workers > 1 {
		head = ranks[:min(len(ranks), 64)] // most inputs show disorder before other cores could wake
	}
	if len(head) > 1 && nextDescent(head, 1, mask) < len(head) {
		return false
	}
	if len(head) == len(ranks) {
		return true
	}
	var descends atomic.Bool
	parallel.Ranges(workers, len(ranks)-1, func(_, lo, hi int) {
		if nextDescent(ranks[:hi+1], lo+1, mask) <= hi {
			descends.Store(true)
		}
	})
	return !descends.Load()
}

func parallelSpan[W keybits.Word](ranks []W, mask uint64, workers int) span {
	spans := make([]span, workers)
	parallel.Ranges(workers, len(ranks), func(w, lo, hi int) { spans[w] = spanOf(ranks[lo:hi], mask) })
	all := emptySpan
	for _, s := range spans {
		all = all.union(s)
	}
	return all
}

// partition writes src to dst in the stable order of d. It sets ends to where
// each digit's rows end.
func partition[W keybits.Word, P payload](dst, src rows[W, P], ends *counters[int], d digit, workers int) {
	if workers == 1 {
		count(ends, src.ranks, d)
		ends.toPositions(d)
		scatterInBursts(dst, src, ends, d)
		return
	}
	n := len(src.ranks)
	positions := make([]*counters[int], workers)
	parallel.Ranges(workers, n, func(w, lo, hi int) {
		positions[w] = positionPool.Get().(*counters[int])
		count(positions[w], src.ranks[lo:hi], d)
	})
	position := 0
	for value := range d.values() {
		for _, c := range positions {
			c[value], position = position, position+c[value]
		}
		ends[value] = position
	}
	parallel.Ranges(workers, n, func(w, lo, hi int) {
		scatterInBursts(dst, src.slice(lo, hi), positions[w], d)
		positionPool.Put(positions[w])
	})
}

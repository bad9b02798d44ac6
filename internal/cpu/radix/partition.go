package cpuradix

import (
	"context"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/simd"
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
	bucketBytes = 16 << 10

	// maxPartitionBits keeps a partition's bursts, one for each bucket, in the
	// L2 cache.
	maxPartitionBits = 10

	// grain is the least work that repays another core, in 4-byte keys that carry nothing.
	grain = 1 << 13
)

// rowCost is the work of a row that the vector quicksort cannot take as it is.
const rowCost = 3

// workersFor returns how many cores to use for n rows of a cost. It takes several grains
// to repay the passes that sharing them adds.
func workersFor(n, cost int) int {
	if n*cost < 5*grain {
		return 1
	}
	return parallel.Workers(n*cost, grain)
}

// job is a range of rows to sort, with as much spare room. Home is where the
// caller wants them.
type job[W keybits.Word, P payload] struct {
	home, spare rows[W, P]
	away        bool   // the rows are now in spare
	mask        uint64 // the bits that count
}

// sides returns where the rows are, and the other side.
func (j job[W, P]) sides() (src, dst rows[W, P]) {
	if j.away {
		return j.spare, j.home
	}
	return j.home, j.spare
}

// isPlain reports whether rows that tie are equal.
func (j job[W, P]) isPlain() bool {
	return unsafe.Sizeof(j.home.payloads[0]) == 0 && W(j.mask) == ^W(0)
}

// sort leaves the rows at home: sorted, unless ctx is done on return.
//
// It splits them by their leading digit until a bucket fits in the cache, so
// that only those passes go to main memory. The meter counts the rows after
// the first split, and again as each of its buckets is done.
func (j job[W, P]) sort(ctx context.Context, team *parallel.Team, meter *progress.Meter) {
	src, dst := j.sides()
	switch {
	case ctx.Err() != nil || isSorted(src.ranks, j.mask, team):
		j.copyBack(team)
		return
	case j.isPlain() && simd.Has[W](): // and so at home, because no partition below has such rows
		sortWords(ctx, j.home.ranks, j.spare.ranks, keybits.Unchanged[W](), team, meter)
		return
	case team == nil && j.fitsFinish():
		w := workspaces.Get().(*workspace)
		j.finish(w)
		workspaces.Put(w)
		return
	}

	s := spanOf(src.ranks, j.mask, team)
	lo, hi := s.Bits()
	cut := lo
	if hi-lo > maxPartitionBits {
		cut = hi - min(bits.Len(uint(max(src.bytes()/bucketBytes, 4*team.Size())-1)), maxPartitionBits)
	}
	d, room := digitOf(s, cut, hi), positionPool.Get().(*counters[int])
	defer positionPool.Put(room)
	ends := room[:d.values()]
	if partition(ctx, dst, src, room, d, team); ctx.Err() != nil {
		j.copyBack(team)
		return
	}
	j.away = !j.away
	meter.Add(len(src.ranks))
	if cut == lo {
		j.copyBack(team)
		return
	}
	if team != nil {
		j.sortBuckets(ctx, ends, team, meter)
		return
	}
	for b := range ends {
		part := j.bucket(ends, b)
		part.sort(ctx, nil, nil)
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
func (j job[W, P]) sortBuckets(ctx context.Context, ends []int, team *parallel.Team, meter *progress.Meter) {
	longest := max(len(j.home.ranks)/(2*team.Size()), 2*grain)
	team.Tasks(len(ends), func(_, b int) {
		if part := j.bucket(ends, b); len(part.home.ranks) <= longest {
			part.sort(ctx, nil, nil)
			meter.Add(len(part.home.ranks))
		}
	})
	for b := range ends {
		if part := j.bucket(ends, b); len(part.home.ranks) > longest {
			part.sort(ctx, team, nil)
			meter.Add(len(part.home.ranks))
		}
	}
}

func (j job[W, P]) copyBack(team *parallel.Team) {
	switch {
	case !j.away:
	case team == nil:
		j.spare.copyTo(j.home)
	default:
		team.Ranges(len(j.home.ranks), func(_, lo, hi int) {
			j.spare.slice(lo, hi).copyTo(j.home.slice(lo, hi))
		})
	}
}

func isSorted[W keybits.Word](ranks []W, mask uint64, team *parallel.Team) bool {
	head := ranks
	if team != nil {
		head = ranks[:min(len(ranks), 64)] // most inputs show disorder before other cores could wake
	}
	if len(head) > 1 && simd.NextDescent(head, 1, mask) < len(head) {
		return false
	}
	if len(head) == len(ranks) {
		return true
	}
	var descends atomic.Bool
	team.Ranges(len(ranks)-1, func(_, lo, hi int) {
		if simd.NextDescent(ranks[:hi+1], lo+1, mask) <= hi {
			descends.Store(true)
		}
	})
	return !descends.Load()
}

func spanOf[W keybits.Word](ranks []W, mask uint64, team *parallel.Team) simd.Span {
	if team == nil || len(ranks) < team.Size() {
		return simd.SpanOf(ranks, mask)
	}
	spans := make([]simd.Span, team.Size())
	team.Ranges(len(ranks), func(part, lo, hi int) { spans[part] = simd.SpanOf(ranks[lo:hi], mask) })
	for _, s := range spans[1:] {
		spans[0] = spans[0].Union(s)
	}
	return spans[0]
}

// partition writes src to dst in the stable order of d, unless ctx is done on return.
// It sets ends to where each digit's rows end.
func partition[W keybits.Word, P payload](ctx context.Context, dst, src rows[W, P], ends *counters[int], d digit, team *parallel.Team) {
	if team == nil {
		histogram(ctx, ends, src.ranks, d)
		ends.toPositions(d)
		scatterInBursts(ctx, dst, src, ends, d)
		return
	}
	n := len(src.ranks)
	positions := make([]*counters[int], team.Size())
	team.Ranges(n, func(part, lo, hi int) {
		positions[part] = positionPool.Get().(*counters[int])
		histogram(ctx, positions[part], src.ranks[lo:hi], d)
	})
	position := 0
	for value := range d.values() {
		for _, c := range positions {
			c[value], position = position, position+c[value]
		}
		ends[value] = position
	}
	team.Ranges(n, func(part, lo, hi int) {
		scatterInBursts(ctx, dst, src.slice(lo, hi), positions[part], d)
		positionPool.Put(positions[part])
	})
}

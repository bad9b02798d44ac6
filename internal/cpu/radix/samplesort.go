package cpuradix

import (
	"context"
	"slices"

	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// blockBytes is the size that a sample sort aims at, for blocks and for buckets. It is
// half of roomBytes, and a variable for tests.
var blockBytes = 256 << 10

const (
	maxBuckets   = 256 // more would cut a block into pieces too short for vectors
	oversampling = 32  // keys in the sample for each bucket
)

// A sampleSort crosses main memory twice, where a quicksort would for each halving. It
// cuts each block of the keys into pieces, one for each bucket, within a core's cache.
// It then collects each bucket's pieces, and sorts them there too.
type sampleSort[W keybits.Word] struct {
	keys, spare []W
	ranker      keybits.Ranker[W]
	team        *parallel.Team
	meter       *progress.Meter

	splitters []W // the least rank of each bucket but the first
	blocks    int
	starts    []uint32 // for each block, where its pieces start within it, and its length
}

// A bucket is the keys whose ranks lie between two bounds.
type bucket[W keybits.Word] struct {
	lo, hi          int // its place among the keys
	least, greatest W
}

func (s *sampleSort[W]) run(ctx context.Context) {
	n, workers := len(s.keys), s.team.Size()
	parts := (bytesOf(s.keys) + blockBytes - 1) / blockBytes
	if workers > 1 {
		parts = max(parts, min(2*n/grain, 8*workers))
	}
	s.blocks = parts
	s.chooseSplitters(min(max(parts, 4), maxBuckets))
	starts, startMemory := scratch.Get[uint32](s.blocks * (len(s.splitters) + 2))
	defer startMemory.Release()
	s.starts = starts

	roomKeys := min(2*n/min(parts, maxBuckets)+3, keysIn[W](roomBytes))
	rooms, roomMemory := scratch.Get[W](workers * roomKeys)
	defer roomMemory.Release()
	room := func(worker int) []W { return rooms[worker*roomKeys:][:roomKeys] }

	s.team.Tasks(s.blocks, func(worker, block int) {
		if ctx.Err() == nil {
			s.cutBlock(block, room(worker))
		}
	})
	if ctx.Err() != nil {
		return // and the keys were only read
	}
	buckets := make([]bucket[W], len(s.splitters)+1)
	s.team.Tasks(len(buckets), func(worker, i int) {
		b := s.bucket(i)
		if buckets[i] = b; b.least < b.greatest {
			s.collect(s.keys[b.lo:b.hi], i)
			quicksort[W]{room(worker), s.ranker, s.meter}.sort(ctx, s.keys[b.lo:b.hi], b.least, b.greatest)
		}
	})
	s.fillIn(slices.DeleteFunc(buckets, func(b bucket[W]) bool { return b.least < b.greatest }))
}

// chooseSplitters gives a rank that would fill a bucket one of its own, which needs no sorting.
func (s *sampleSort[W]) chooseSplitters(buckets int) {
	both, memory := scratch.Get[W](2 * buckets * oversampling)
	defer memory.Release()
	sample, spare := both[:len(both)/2], both[len(both)/2:]
	draw(sample, s.keys)
	simd.ToRanks(sample, sample, s.ranker)
	simd.Sort(sample, spare, sample, 0, ^W(0))
	s.splitters = make([]W, 0, 2*buckets)
	for i := oversampling; i < len(sample); i += oversampling {
		s.splitters = append(s.splitters, sample[i])
		if sample[i-oversampling/2] == sample[i] || sample[i] == sample[i+oversampling/2] {
			s.splitters = append(s.splitters, sample[i]+1)
		}
	}
	slices.Sort(s.splitters)
	s.splitters = slices.DeleteFunc(slices.Compact(s.splitters), func(rank W) bool { return rank == 0 })
}

func (s *sampleSort[W]) startsOf(block int) []uint32 {
	return s.starts[block*(len(s.splitters)+2):][:len(s.splitters)+2]
}

// cutBlock writes a block's ranks to its place in spare, bucket by bucket.
func (s *sampleSort[W]) cutBlock(block int, room []W) {
	lo, hi := parallel.Part(len(s.keys), s.blocks, block)
	ranks, starts := s.keys[lo:hi], s.startsOf(block)
	if !s.ranker.Identity() {
		ranks = room[:hi-lo]
		simd.ToRanks(ranks, s.keys[lo:hi], s.ranker)
	}
	starts[0], starts[len(starts)-1] = 0, uint32(hi-lo)
	simd.Distribute(s.spare[lo:hi], room, ranks, s.splitters, starts[:len(starts)-1])
	s.meter.Add(hi - lo)
}

func (s *sampleSort[W]) bucket(i int) bucket[W] {
	b := bucket[W]{greatest: ^W(0)}
	if i > 0 {
		b.least = s.splitters[i-1]
	}
	if i < len(s.splitters) {
		b.greatest = s.splitters[i] - 1
	}
	for block := range s.blocks {
		starts := s.startsOf(block)
		b.lo, b.hi = b.lo+int(starts[i]), b.hi+int(starts[i+1])
	}
	return b
}

func (s *sampleSort[W]) collect(dst []W, bucket int) {
	for block := range s.blocks {
		lo, _ := parallel.Part(len(s.keys), s.blocks, block)
		starts := s.startsOf(block)
		dst = dst[copy(dst, s.spare[lo:][starts[bucket]:starts[bucket+1]]):]
	}
}

// fillIn writes the buckets that have a single key. One may be most of the input.
func (s *sampleSort[W]) fillIn(buckets []bucket[W]) {
	if len(buckets) == 0 {
		return
	}
	s.team.Tasks(s.blocks, func(_, block int) {
		lo, hi := parallel.Part(len(s.keys), s.blocks, block)
		for _, b := range buckets {
			if lo, hi := max(lo, b.lo), min(hi, b.hi); lo < hi {
				keys := s.keys[lo:hi]
				keys[0] = s.ranker.Key(b.least)
				for done := 1; done < len(keys); done *= 2 {
					copy(keys[done:], keys[:done])
				}
				s.meter.Add(len(keys))
			}
		}
	})
}

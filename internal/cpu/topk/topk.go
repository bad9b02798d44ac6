// Package cputopk is the CPU back end of top-k: it finds the first k keys of a
// stable sort, and their positions, without sorting the rest.
//
// A sample gives a threshold that a few more than k keys should reach. One read,
// on all cores, collects those, and package cpuradix sorts them (sift.go). The
// code is instantiated by width alone, so arrays arrive untyped; callers check
// them.
package cputopk

import (
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// grain is the fewest keys that repay a goroutine.
const grain = 1 << 16

// Integers is an array of integers of Size bytes each.
type Integers struct {
	Data unsafe.Pointer
	Size int
}

func (a Integers) set(i, value int) {
	switch p := unsafe.Add(a.Data, i*a.Size); a.Size {
	case 1:
		*(*uint8)(p) = uint8(value)
	case 2:
		*(*uint16)(p) = uint16(value)
	case 4:
		*(*uint32)(p) = uint32(value)
	default:
		*(*uint64)(p) = uint64(value)
	}
}

// A Selection asks for the first K of N keys in a stable order, or for those of
// each segment, one segment after another.
type Selection struct {
	Keys     unsafe.Pointer
	N, K     int
	Order    keybits.Order
	Segments *segments.Offsets // nil for the keys as a whole
	Argsort  []int             // the answer of an argsort, if one has been run already

	Top        unsafe.Pointer
	Index      Integers
	TopOffsets unsafe.Pointer // as many as Segments has, and of their type
}

// Run fills the result. The only error is the context's.
func (s Selection) Run(ctx context.Context) error {
	switch s.Order.Bytes {
	case 1:
		return run[uint8](ctx, &s)
	case 2:
		return run[uint16](ctx, &s)
	case 4:
		return run[uint32](ctx, &s)
	default:
		return run[uint64](ctx, &s)
	}
}

func run[W keybits.Word](ctx context.Context, s *Selection) error {
	if s.Segments == nil {
		return newSifter[W](s).sift(ctx, 0, s.N, 0, parallel.Workers(s.N, grain))
	}
	siftSegments[W](ctx, s)
	return ctx.Err()
}

// siftSegments stops early once ctx is done.
func siftSegments[W keybits.Word](ctx context.Context, s *Selection) {
	offsets, topOffsets := *s.Segments, *s.Segments
	topOffsets.Data = s.TopOffsets
	for i, total := 0, 0; i < offsets.Len; i++ {
		if i > 0 {
			total += min(s.K, offsets.Length(i-1))
		}
		Integers{s.TopOffsets, offsets.Size}.set(i, total)
	}

	sifters := make([]*sifter[W], parallel.Workers(s.N, grain))
	for w := range sifters {
		sifters[w] = newSifter[W](s)
	}
	sift := func(worker, first, last, workers int) {
		for i := first; i < last; i++ {
			if sifters[worker].sift(ctx, offsets.At(i), offsets.At(i+1), topOffsets.At(i), workers) != nil {
				return
			}
		}
	}
	offsets.Share(ctx, s.N, grain, len(sifters),
		func(worker, first, last int) { sift(worker, first, last, 1) },
		func(i, workers int) { sift(0, i, i+1, workers) })
}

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

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// grain is the fewest keys that repay a goroutine.
const grain = 1 << 16

// Run finds the first K keys, or those of each segment. The only error is the context's.
func Run(ctx context.Context, a *call.Args) error {
	switch a.Order.Bytes {
	case 1:
		return run[uint8](ctx, a)
	case 2:
		return run[uint16](ctx, a)
	case 4:
		return run[uint32](ctx, a)
	default:
		return run[uint64](ctx, a)
	}
}

// PlaceResults fills in where each segment's result begins.
func PlaceResults(a *call.Args) {
	offsets := segments.Of(a)
	for i, total := 0, 0; i < offsets.Len; i++ {
		if i > 0 {
			total += min(a.K, offsets.Length(i-1))
		}
		a.ResultOffsets.Set(i, total)
	}
}

func run[W keybits.Word](ctx context.Context, a *call.Args) error {
	n, offsets := a.Keys.Len, segments.Of(a)
	if offsets == nil {
		return newSifter[W](a).sift(ctx, 0, n, 0, parallel.Workers(n, grain))
	}
	PlaceResults(a)
	sifters := make([]*sifter[W], parallel.Workers(n, grain))
	for w := range sifters {
		sifters[w] = newSifter[W](a)
	}
	sift := func(worker, first, last, workers int) {
		for i := first; i < last; i++ {
			if sifters[worker].sift(ctx, offsets.At(i), offsets.At(i+1), a.ResultOffsets.At(i), workers) != nil {
				return
			}
		}
	}
	offsets.Share(ctx, n, grain, len(sifters),
		func(worker, first, last int) { sift(worker, first, last, 1) },
		func(i, workers int) { sift(0, i, i+1, workers) })
	return ctx.Err()
}

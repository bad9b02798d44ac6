// Package pieces sorts host arrays by means of a sort that takes only a part of
// them at a time, such as that of a GPU which cannot hold them.
//
// The rows are cut into pieces, which are copied to a spare and sorted there.
// The output is cut at the same places into slabs. A slab's rows are then one
// run in each piece (split.go), so those runs are gathered and sorted again.
// Every row is sorted twice, and parts have one size whatever the keys.
//
// At any moment either the arrays or the spare hold all the rows, with ties in
// their first order. So a failure loses nothing, and any stable sort can take
// over from it.
package pieces

import (
	"context"
	"runtime"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/internal/cpuradix"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// AtOnce is how many parts are sorted at a time, so that one's upload overlaps
// another's download and a third's gathering.
const AtOnce = 3

// Most is the most pieces. The work of finding the slabs grows with their square.
const Most = 1024

// copyGrain is the fewest bytes whose copying repays waking another core.
const copyGrain = 1 << 20

// An Array is the keys or one array of values. It holds no Go pointers.
type Array struct {
	Data unsafe.Pointer
	Size int // bytes an element; at least 1
}

// bytes returns the memory of elements [lo, hi).
func (a Array) bytes(lo, hi int) []byte {
	return unsafe.Slice((*byte)(a.Data), hi*a.Size)[lo*a.Size:]
}

// A Sort is one sort in pieces.
type Sort struct {
	Arrays []Array // the keys first
	N      int
	Order  keybits.Order
	Pieces int             // from 1 to N
	Meter  *progress.Meter // counts each row twice

	// Part sorts rows [lo, hi) of arrays like Arrays, stably and in place. If it
	// fails, it may leave anything there.
	Part func(ctx context.Context, arrays []Array, lo, hi int) error
}

// A run is rows [lo, hi).
type run struct{ lo, hi int }

// Run sorts the arrays. After an error they hold all their rows.
func (s Sort) Run(ctx context.Context) error {
	spare := make([]Array, len(s.Arrays))
	for i, a := range s.Arrays {
		memory, scratch := cpuradix.Borrow[byte](s.N * a.Size)
		defer scratch.Release()
		spare[i] = Array{unsafe.Pointer(&memory[0]), a.Size}
	}
	if err := s.round(ctx, spare, s.Arrays, func(piece int) []run { return []run{s.part(piece)} }); err != nil {
		return err
	}
	slabs, err := s.split(ctx, spare[0].Data)
	if err != nil {
		return err
	}
	if err = s.round(ctx, s.Arrays, spare, func(slab int) []run { return slabs[slab] }); err != nil {
		gather(s.Arrays, 0, spare, []run{{0, s.N}})
	}
	return err
}

// part returns where the i-th piece lies, and the i-th slab.
func (s Sort) part(i int) run {
	lo, hi := parallel.Part(s.N, s.Pieces, i)
	return run{lo, hi}
}

// round fills each part of dst with its runs of src, and sorts it.
func (s Sort) round(ctx context.Context, dst, src []Array, runsOf func(part int) []run) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(AtOnce)
	for i := range s.Pieces {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			part := s.part(i)
			gather(dst, part.lo, src, runsOf(i))
			err := s.Part(ctx, dst, part.lo, part.hi)
			if err == nil {
				s.Meter.Add(part.hi - part.lo)
			}
			return err
		})
	}
	return group.Wait()
}

// gather copies runs of src to dst, end to end from row at. It leaves half the
// cores to the transfers of other parts.
func gather(dst []Array, at int, src []Array, runs []run) {
	rows, rowBytes := 0, 0
	for _, r := range runs {
		rows += r.hi - r.lo
	}
	for _, a := range src {
		rowBytes += a.Size
	}
	workers := min(parallel.Workers(rows*rowBytes, copyGrain), max(runtime.GOMAXPROCS(0)/2, 1))
	parallel.Ranges(workers, rows, func(_, lo, hi int) {
		start := 0 // of the run, among the gathered rows
		for _, r := range runs {
			if from, to := max(lo, start), min(hi, start+r.hi-r.lo); from < to {
				for i, a := range src {
					copy(dst[i].bytes(at+from, at+to), a.bytes(r.lo+from-start, r.lo+to-start))
				}
			}
			start += r.hi - r.lo
		}
	})
}

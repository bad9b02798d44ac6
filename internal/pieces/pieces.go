// Package pieces sorts host arrays by means of a sort that takes only a part of
// them at a time, such as that of a GPU which cannot hold them.
//
// The rows are cut into pieces, which are sorted into a spare.
// The output is cut at the same places into slabs. A slab's rows are then one
// run in each piece (split.go), so those runs are sorted together into its place.
// Every row is sorted twice, and parts have one size whatever the keys.
//
// At any moment either the arrays or the spare hold all the rows, with ties in
// their first order. So a failure loses nothing, and any stable sort can take
// over from it.
package pieces

import (
	"context"
	"unsafe"

	"golang.org/x/sync/errgroup"

	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// AtOnce is how many parts are sorted at a time, so that one's upload, another's
// sort and a third's download overlap.
const AtOnce = 3

// An Order returns the function that says whether row i of n keys goes before
// row j. That is called from several goroutines.
type Order func(keys unsafe.Pointer, n int) (less func(i, j int) bool)

// An Array is the keys or one array of values. It holds no Go pointers.
type Array struct {
	Data unsafe.Pointer
	Size int // bytes an element; at least 1
}

func (a Array) bytes(r run) []byte {
	return unsafe.Slice((*byte)(a.Data), r.hi*a.Size)[r.lo*a.Size:]
}

// A Sort is one sort in pieces.
type Sort struct {
	Arrays []Array // the keys first
	N      int
	Order  Order
	Pieces int             // from 1 to N
	Meter  *progress.Meter // counts each row twice

	// Part stably sorts some rows, whose arrays are in the order of Arrays. It
	// may fail after writing anything to their destination.
	Part func(ctx context.Context, arrays []engine.Move) error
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
	cuts, err := s.split(ctx, spare[0].Data)
	if err != nil {
		return err
	}
	runsOf := func(slab int) (runs []run) {
		for piece, lo := range cuts[slab] {
			runs = append(runs, run{lo, cuts[slab+1][piece]})
		}
		return runs
	}
	if err = s.round(ctx, s.Arrays, spare, runsOf); err != nil {
		for i, a := range s.Arrays {
			cpuradix.Copy(a.bytes(run{0, s.N}), spare[i].bytes(run{0, s.N}))
		}
	}
	return err
}

// part returns where the i-th piece lies, and the i-th slab.
func (s Sort) part(i int) run {
	lo, hi := parallel.Part(s.N, s.Pieces, i)
	return run{lo, hi}
}

// round sorts into each part of dst its runs of src.
func (s Sort) round(ctx context.Context, dst, src []Array, runsOf func(part int) []run) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(AtOnce)
	for i := range s.Pieces {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			part, runs, moves := s.part(i), runsOf(i), make([]engine.Move, len(dst))
			for a := range moves {
				moves[a].To = dst[a].bytes(part)
				for _, r := range runs {
					moves[a].From = append(moves[a].From, src[a].bytes(r))
				}
			}
			err := s.Part(ctx, moves)
			if err == nil {
				s.Meter.Add(part.hi - part.lo)
			}
			return err
		})
	}
	return group.Wait()
}

// Package pieces carries out calls on host arrays that the device cannot hold, as
// several smaller calls of the same operation.
package pieces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
)

// A Device runs pieces of one operation. All their operands are on the host.
type Device interface {
	// Capacity returns the most memory that the pieces can have together.
	Capacity() (bytes int, err error)
	// Need returns the memory that a piece needs. It looks at sizes alone.
	Need(piece *call.Args) (bytes int, err error)
	// Run may fail after writing anything to the piece's outputs.
	Run(ctx context.Context, piece *call.Args) error
}

// ErrFaster says that a call on host arrays is faster in pieces, even if the device could hold it.
var ErrFaster = errors.New("faster in pieces")

const (
	// atOnce is how many pieces run at a time, so that one's upload, another's
	// kernels and a third's download overlap.
	atOnce = 3

	// most is the most pieces. The work of finding where they meet grows with their square.
	most = 1024
)

// Usable is how much of a capacity is planned for. The pool and the driver round sizes up.
func Usable(capacity int) int { return capacity * 9 / 10 }

// count returns the fewest pieces of a's rows, of which d holds atOnce. largest
// returns the most demanding piece that has so many rows.
func count(d Device, a *call.Args, largest func(rows int) call.Args) (int, error) {
	capacity, err := d.Capacity()
	if err != nil {
		return 0, err
	}
	n := a.Keys.Len
	limit := min(n, most)
	pieces := 1 + sort.Search(limit, func(i int) bool {
		piece := largest(gpu.DivideUp(n, 1+i))
		bytes, failure := d.Need(&piece)
		err = cmp.Or(err, failure)
		return bytes <= Usable(capacity)/atOnce
	})
	if err == nil && pieces > limit {
		err = fmt.Errorf("%w: %d bytes on the device are too few for %d keys, even in %d pieces", engine.ErrOutOfMemory, capacity, n, limit)
	}
	return pieces, err
}

// A task runs one piece.
type task = func(ctx context.Context) error

// runAll runs the tasks, atOnce at a time, until one fails.
func runAll(ctx context.Context, tasks iter.Seq[task]) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for t := range tasks {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error { return t(groupCtx) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// rows returns a with its keys and values cut down to those from lo up to hi.
func rows(a *call.Args, lo, hi int) call.Args {
	piece := *a
	piece.Values = slices.Clone(a.Values)
	for o := range piece.Columns {
		narrow(o, lo, hi)
	}
	return piece
}

func narrow(o *call.Operand, lo, hi int) { o.Array = o.Slice(lo, hi, o.Size) }

// spare gives an operand n elements of scratch in place of its own.
func spare(o *call.Operand, n int) *scratch.Memory {
	bytes, memory := scratch.Get[byte](n * o.Size)
	o.Array = engine.Array{Host: unsafe.Pointer(unsafe.SliceData(bytes)), Len: n}
	return memory
}

func copyRows(dst, src *call.Operand) { gather.Copy(dst.Bytes(dst.Size), src.Bytes(src.Size)) }

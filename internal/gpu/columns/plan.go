// Package gpucolumns is the scheduler of the sort by columns. This file makes the plan,
// and launch.go runs its rounds, which ptx/columns/groups.cuh describes.
package gpucolumns

import (
	"fmt"
	"math"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	gpuradix "github.com/ptxsort/ptxsort/internal/gpu/radix"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Threshold returns the fewest host rows that an automatic engine sends to the GPU:
// about where an H100 overtakes its host, as the benchmark's table cases show.
func Threshold(*call.Args) int { return 8_000 }

// Saving returns what the GPU saves on a row, in nanoseconds of one of that host's cores.
func Saving(a *call.Args) float64 {
	const perNumber, perText = 40, 150
	saving := 0.0
	for i := range a.Table.Columns {
		if saving += perNumber; a.Table.Columns[i].IsText() {
			return saving + perText // and seldom a look at the later columns
		}
	}
	return saving
}

// The sizes of what a round has for each row.
const keyBytes, rowBytes = 8, 4

// A Plan is a [gpu.Plan].
type Plan struct {
	gpu.Layout
	parts parts

	engine     *engine.Engine
	kernels    *kernels.Columns
	processors int
	n, tiles   int
	fields     int // the most that are measured
}

// parts are those of Groups in ptx/columns/groups.cuh, and a few more.
type parts struct {
	order                      gpu.Part // absent if the index can serve
	heads, open, before, again gpu.Part
	keys, rows, offsets        gpu.Part
	fields, sort               gpu.Part
}

// NewPlan plans the sort. Its scratch is for rounds in which every row has one other
// that it ties with, which need the most.
func NewPlan(e *engine.Engine, a *call.Args) (p Plan, err error) {
	n := a.Keys.Len
	if uint64(n) > math.MaxUint32 {
		return p, fmt.Errorf("%w: %w: it sorts at most %d rows by columns, not %d", engine.ErrTooLarge, engine.ErrOutOfMemory, uint32(math.MaxUint32), n)
	}
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	p = Plan{engine: e, processors: device.Multiprocessors, n: n}
	if p.kernels, err = kernels.LoadColumns(e); err != nil {
		return p, err
	}
	first, err := p.planSort(n, 0)
	if err != nil {
		return p, err
	}
	later, err := p.planSort(n, max(n/2, 1))
	if err != nil {
		return p, err
	}
	for i := range a.Table.Columns {
		for range fieldsOf(&a.Table.Columns[i]) {
			p.fields++
		}
	}

	const wordBytes, tallyBytes = 4, 8
	p.tiles = n/p.kernels.TilePositions() + 1
	if a.Index.Size != rowBytes || a.Index.Len < n {
		p.parts.order = p.Add(n * rowBytes)
	}
	p.parts.heads, p.parts.open = p.Add((p.words()+1)*wordBytes), p.Add(p.words()*wordBytes)
	p.parts.before, p.parts.again = p.Add((p.tiles+1)*tallyBytes), p.Add(wordBytes)
	p.parts.keys, p.parts.rows, p.parts.offsets = p.Add(n*keyBytes), p.Add(n*rowBytes), p.Add((n/2+2)*rowBytes)
	p.parts.fields = p.Add(p.fields * p.kernels.FieldBytes())
	p.parts.sort = p.Add(max(first.ScratchBytes(), later.ScratchBytes()))
	return p, nil
}

// words is the length of a bitmap.
func (p *Plan) words() int { return p.tiles * p.kernels.TilePositions() / 32 }

// planSort plans a round's sort, of so many slots in so many groups. The first round's
// one group counts as none.
func (p *Plan) planSort(slots, groups int) (gpuradix.Plan, error) {
	s := gpuradix.Sort{N: slots, Order: keybits.Of[uint64](), ValueBytes: rowBytes, Segmented: groups > 0, Segments: groups}
	return s.Plan(p.engine)
}

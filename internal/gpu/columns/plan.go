// Package gpucolumns is the scheduler of the sort by columns. This file makes the plan,
// and launch.go runs its rounds, which ptx/columns/groups.cuh describes.
package gpucolumns

import (
	"fmt"
	"math"
	"structs"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	gpuradix "github.com/ptxsort/ptxsort/internal/gpu/radix"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Threshold returns the fewest host rows that an automatic engine sends to the GPU:
// about where an H200 overtakes its host, as the benchmark's table cases show.
func Threshold(a *call.Args) int {
	if first := &a.Table.Columns[0].Data; !first.Given() || first.Fill != nil {
		return 400_000 // the host calls a function for each row either way
	}
	return 6_000
}

// Saving returns what the GPU saves on a row, in nanoseconds of one of that host's cores.
func Saving(a *call.Args) float64 {
	const perNumber, perText = 40, 190
	saving := 0.0
	for i := range a.Table.Columns {
		if saving += perNumber; a.Table.Columns[i].IsText() {
			return saving + perText // and seldom a look at the later columns
		}
	}
	return saving
}

// The sizes of what a round has for each row.
const keyBits, keyBytes, rowBytes = 64, 8, 4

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
	order               gpu.Part // absent if the index can serve
	heads, open, before gpu.Part
	totals, again       gpu.Part
	keys, rows, offsets gpu.Part
	fields, sort        gpu.Part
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
	sortBytes := 0
	for _, groups := range [...]int{0, max(n/2, 1)} {
		for _, valueBytes := range [...]int{0, rowBytes} {
			sort, err := p.planSort(totals{slots: uint32(n), groups: uint32(groups)}, valueBytes)
			if err != nil {
				return p, err
			}
			sortBytes = max(sortBytes, sort.ScratchBytes())
		}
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
	p.parts.before, p.parts.totals, p.parts.again = p.Add((p.tiles+1)*tallyBytes), p.Add(int(unsafe.Sizeof(totals{}))), p.Add(wordBytes)
	p.parts.keys, p.parts.rows, p.parts.offsets = p.Add(n*keyBytes), p.Add(n*rowBytes), p.Add((n/2+2)*rowBytes)
	p.parts.fields = p.Add(p.fields * p.kernels.FieldBytes())
	p.parts.sort = p.Add(sortBytes)
	return p, nil
}

// words is the length of a bitmap.
func (p *Plan) words() int { return p.tiles * p.kernels.TilePositions() / 32 }

// totals is Totals in ptx/columns/groups.cuh. The first round's one group counts as none.
type totals struct {
	_                structs.HostLayout
	slots, groups    uint32
	innerTiles, bits uint32
}

// planSort plans a round's sort.
func (p *Plan) planSort(t totals, valueBytes int) (gpuradix.Plan, error) {
	return gpuradix.Sort{
		N: int(t.slots), Order: keybits.Of[uint64](), ValueBytes: valueBytes,
		Segmented: t.groups > 0, Segments: int(t.groups), InLongSegments: int(t.innerTiles) * p.kernels.TilePositions(),
	}.Plan(p.engine)
}

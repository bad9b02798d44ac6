package merge

import (
	"slices"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/kernels"
)

// A launcher enqueues the passes of a plan.
type launcher struct {
	plan
	*request
	call    *engine.Call
	scratch driver.DevicePtr
}

// A source gives the address, in column c, of a launch's i-th run.
type source func(c, i int) driver.DevicePtr

// target returns where a pass writes column c. The passes alternate with the
// spares, so that the last one ends in the caller's array.
func (l *launcher) target(pass, c int) driver.DevicePtr {
	if (l.passes-pass)%2 == 0 {
		return l.scratch + driver.DevicePtr(l.spares[c])
	}
	return l.call.Addr(l.operand(c, output))
}

// sort sorts each tile, as pass -1, and then merges runs of equal length.
func (l *launcher) sort() error {
	whole := []span{{n: l.op.N}}
	params := l.describe(whole, 0, 2, l.sortShift)
	caller := func(c, _ int) driver.DevicePtr { return l.call.Addr(l.operand(c, output)) }
	// The built-in orders, from which the typed launchers come, have no such kernel.
	err := l.eachColumn(&params, -1, 1, caller, func() error {
		packed := (*[unsafe.Sizeof(params)]byte)(unsafe.Pointer(&params))
		return (*engine.Kernels)(l.kernels).Launch(l.call.Stream, "sort_tiles", int(params.Tiles), 0, packed[:])
	})
	for pass := 0; pass < l.passes && err == nil; pass++ {
		params = l.describe(whole, 0, l.ways(pass), l.mergeShift)
		params.RunShift = uint8(l.sortShift + 2*pass)
		err = l.mergeTiles(&params, pass, 1, func(c, _ int) driver.DevicePtr { return l.target(pass-1, c) })
	}
	return err
}

// merge merges the caller's runs, as many to a launch as it can list.
func (l *launcher) merge() error {
	runs := l.filledRuns()
	for pass := range l.passes {
		begin := 0
		for batch := range slices.Chunk(runs, maxRuns) {
			params := l.describe(batch, begin, l.ways(pass), l.mergeShift)
			err := l.mergeTiles(&params, pass, len(batch), func(c, i int) driver.DevicePtr {
				if pass == 0 {
					return l.call.Addr(l.operand(c, batch[i].input))
				}
				return l.target(pass-1, c) + driver.DevicePtr(params.Begin[i])*driver.DevicePtr(l.columns[c].dst.ElemSize())
			})
			if err != nil {
				return err
			}
			begin = int(params.Begin[maxRuns])
		}
		runs = joined(runs, l.ways(pass))
	}
	return nil
}

// joined returns the runs that a pass makes of the given ones, which it overwrites.
func joined(runs []span, ways int) []span {
	merged := runs[:0]
	for group := range slices.Chunk(runs, ways) {
		n := 0
		for _, run := range group {
			n += run.n
		}
		merged = append(merged, span{n: n})
	}
	return merged
}

// describe returns the parameters, bar addresses, for runs whose output starts at begin.
func (l *launcher) describe(runs []span, begin, ways, tileShift int) kernels.MergePass {
	params := kernels.MergePass{TileShift: uint8(tileShift), Ways: uint8(ways), Kind: l.order.kind, Descending: l.descending}
	for i := range params.Begin {
		params.Begin[i] = uint64(begin)
		if i < len(runs) {
			begin += runs[i].n
		}
	}
	for i := 0; i < len(runs); i += ways {
		params.Tiles += uint32(tiles(int(params.Begin[i+ways]-params.Begin[i]), tileShift))
	}
	return params
}

// mergeTiles finds the splits of one launch's runs, and merges every column by them.
func (l *launcher) mergeTiles(params *kernels.MergePass, pass, runs int, from source) error {
	stream, blocks := l.call.Stream, int(params.Tiles)
	return l.eachColumn(params, pass, runs, from, func() error {
		if blocks > l.selfSearchTiles && params.Splits == 0 {
			params.Splits = l.scratch
			tilesPerBlock := l.kernels.FindSplitsThreads() / searchLanes(params.Ways)
			if err := l.kernels.FindSplits(stream, (blocks+tilesPerBlock-1)/tilesPerBlock, *params); err != nil {
				return err
			}
		}
		return l.kernels.MergeTiles(stream, blocks, *params)
	})
}

// searchLanes is the function of that name in ptx/merge/pass.cuh.
func searchLanes(ways uint8) int {
	if ways == 2 {
		return 4
	}
	return 32
}

// eachColumn fills in the addresses, and calls launch once for each array of values,
// or else once. Every launch orders the keys again, which costs no more than reading
// an index would, but only the first one writes them.
func (l *launcher) eachColumn(params *kernels.MergePass, pass, runs int, from source, launch func() error) error {
	params.KeysOut = l.target(pass, 0)
	for i := range runs {
		params.Keys[i] = from(0, i)
	}
	if !l.movesValues() {
		return launch()
	}
	for c := 1; c < len(l.columns); c++ {
		if params.ValueBytes = uint32(l.columns[c].dst.ElemSize()); params.ValueBytes == 0 {
			continue
		}
		params.ValuesOut = l.target(pass, c)
		for i := range runs {
			params.Values[i] = from(c, i)
		}
		if err := launch(); err != nil {
			return err
		}
		params.KeysOut = 0
	}
	return nil
}

package gpumerge

import (
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// A launcher enqueues the passes of a plan.
type launcher struct {
	*Plan
	args    *call.Args
	stream  *engine.Stream
	scratch driver.DevicePtr
}

// Launch enqueues the merge, or the sort.
func (p *Plan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	l := launcher{p, a, stream, scratch}
	if a.InPlace() {
		return l.sort()
	}
	err := l.merge()
	for c := 0; c <= len(a.Values) && p.n > a.Keys.Len && err == nil; c++ {
		column := a.Column(c)
		err = stream.CopyOnDevice(column.Addr, l.target(p.passes-1, c), column.Len*column.Size)
	}
	return err
}

// A stage is the place of a launch in the plan: which pass it belongs to, and which
// runs it reads.
type stage struct {
	pass int
	runs []span
}

// sortPass is the number of the pass that sorts tiles, before any merging.
const sortPass = -1

// sort sorts each tile, and then merges runs of equal length.
func (l *launcher) sort() error {
	n := l.args.Keys.Len
	whole := []span{{input: call.Own, n: n}}
	pair := kernels.MergePair{Settings: l.settings(l.sortShift), Length: [2]uint64{uint64(n)}, BlockTiles: 1}
	err := l.eachColumn(stage{sortPass, whole}, &pair.Settings, pair.Keys[:], pair.Values[:], func() error {
		// The built-in orders, from which the typed launchers come, have no such kernel.
		packed := (*[unsafe.Sizeof(pair)]byte)(unsafe.Pointer(&pair))
		return (*engine.Kernels)(l.kernels).Launch(l.stream, "sort_tiles", tiles(n, l.sortShift), 0, packed[:])
	})
	for pass := 0; pass < l.passes && err == nil; pass++ {
		if runShift := l.sortShift + 2*pass; l.fourWay(pass) {
			err = l.mergeFour(stage{pass, whole}, runShift)
		} else {
			first := min(n, 1<<runShift)
			err = l.mergeTwo(stage{pass, []span{{n: first}, {begin: first, n: n - first}}})
		}
	}
	return err
}

// merge merges the caller's runs, as many to a launch as it can list.
func (l *launcher) merge() (err error) {
	runs := filledRuns(make([]span, 0, usualRuns), l.args)
	for pass := 0; pass < l.passes && err == nil; pass++ {
		if !l.fourWay(pass) {
			return l.mergeTwo(stage{pass, runs})
		}
		for first := 0; first < len(runs) && err == nil; first += maxRuns {
			err = l.mergeFour(stage{pass, runs[first:min(first+maxRuns, len(runs))]}, 0)
		}
		runs = joined(runs)
	}
	return err
}

// joined returns the runs that a four-way pass makes of the given ones, which it overwrites.
func joined(runs []span) []span {
	for i, run := range runs {
		if i%maxWays == 0 {
			runs[i/maxWays] = run
		} else {
			runs[i/maxWays].n += run.n
		}
	}
	return runs[:gpu.DivideUp(len(runs), maxWays)]
}

// mergeTwo merges the last one or two runs.
func (l *launcher) mergeTwo(s stage) error {
	all := tiles(l.n, l.mergeShift)
	pair := kernels.MergePair{Settings: l.settings(l.mergeShift), BlockTiles: uint32(l.blockTiles)}
	for i, run := range s.runs {
		pair.Length[i] = uint64(run.n)
	}
	return l.eachColumn(s, &pair.Settings, pair.Keys[:], pair.Values[:], func() error {
		if l.splitPair && pair.Splits == 0 { // once, for all columns
			pair.Splits = l.splits.In(l.scratch)
			if err := l.kernels.SplitTwo(l.stream, gpu.DivideUp(all, l.kernels.SplitTwoTiles()), pair); err != nil {
				return err
			}
		}
		return l.kernels.MergeTwo(l.stream, gpu.DivideUp(all, l.blockTiles), pair)
	})
}

// mergeFour merges runs four by four. With a runShift, the only run stands for many
// of that length.
func (l *launcher) mergeFour(s stage, runShift int) error {
	pass := kernels.MergePass{Settings: l.settings(l.mergeShift), RunShift: uint32(runShift)}
	last := s.runs[len(s.runs)-1]
	for i := range pass.Begin {
		if pass.Begin[i] = uint64(last.begin + last.n); i < len(s.runs) {
			pass.Begin[i] = uint64(s.runs[i].begin)
		}
	}
	blocks := 0
	for i := 0; i < len(s.runs); i += maxWays {
		blocks += tiles(int(pass.Begin[i+maxWays]-pass.Begin[i]), l.mergeShift)
	}
	pass.Tiles = uint32(blocks)

	return l.eachColumn(s, &pass.Settings, pass.Keys[:], pass.Values[:], func() error {
		if blocks > l.selfSearchTiles && pass.Splits == 0 { // once, for all columns
			pass.Splits = l.splits.In(l.scratch)
			if err := l.kernels.SplitFour(l.stream, gpu.DivideUp(blocks, l.kernels.SplitFourTiles()), pass); err != nil {
				return err
			}
		}
		return l.kernels.MergeFour(l.stream, blocks, pass)
	})
}

func (l *launcher) settings(tileShift int) kernels.MergeSettings {
	return kernels.MergeSettings{TileShift: uint8(tileShift), Kind: kinds[l.args.Order.Kind], Descending: l.args.Order.Descending}
}

// eachColumn fills in the addresses, and calls launch once for each array of values,
// or else once. Every launch orders the keys again, which costs about what reading an
// index would, but only the first one writes them.
func (l *launcher) eachColumn(s stage, settings *kernels.MergeSettings, keys, values []driver.DevicePtr, launch func() error) error {
	settings.KeysOut = l.target(s.pass, 0)
	l.sources(s, 0, keys)
	if len(l.args.Values) == 0 {
		return launch()
	}
	for c := 1; c <= len(l.args.Values); c++ {
		settings.ValueBytes, settings.ValuesOut = uint32(l.args.Column(c).Size), l.target(s.pass, c)
		l.sources(s, c, values)
		if err := launch(); err != nil {
			return err
		}
		settings.KeysOut = 0
	}
	return nil
}

// sources finds a stage's runs in column c: the caller's, or what the pass before wrote.
func (l *launcher) sources(s stage, c int, addrs []driver.DevicePtr) {
	for i, run := range s.runs {
		if s.pass == sortPass || s.pass == 0 && !l.args.InPlace() {
			addrs[i] = l.args.Column(c).Run(run.input).Addr
		} else {
			addrs[i] = l.target(s.pass-1, c) + driver.DevicePtr(run.begin*l.args.Column(c).Size)
		}
	}
}

// target returns where a pass writes column c. The passes alternate with the
// spares, so that the last one ends in the caller's array, if that holds it all.
func (l *launcher) target(pass, c int) driver.DevicePtr {
	part := l.spares
	if (l.passes-pass)%2 == 1 {
		if l.n == l.args.Keys.Len {
			return l.args.Column(c).Addr
		}
		part = l.merged
	}
	return part.In(l.scratch) + driver.DevicePtr(l.spareOffset(l.args, c))
}

// Package gpuradix is the scheduler of the radix sort, with or without segments. This
// file and shape.go make the plan, and launch.go enqueues it. docs/radix-passes.md describes
// the passes, and ptx/radix/sort.cuh the planning that is left to the device.
package gpuradix

import (
	"math"
	"runtime"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	gpugather "github.com/ptxsort/ptxsort/internal/gpu/gather"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Threshold returns the fewest host keys that an automatic engine sends to the GPU:
// about where an H100 overtakes its host, as the benchmark's gpu cases show.
func Threshold(a *call.Args) int {
	// The CPU's vector quicksort keeps up with the copies to the GPU while each of its
	// cores has fewer keys than this.
	const barePerCore = 30_000
	switch {
	case a.Index.Given():
		return 7_000
	case !isBare(a):
		return 13_000
	case a.Keys.Len < barePerCore: // and so the number of cores, which takes a lock, cannot matter
		return barePerCore
	}
	return barePerCore * runtime.GOMAXPROCS(0)
}

// isBare reports whether the CPU would give the keys to its vector quicksort as they are.
func isBare(a *call.Args) bool {
	return len(a.Values) == 0 && !a.Index.Given() && a.Order.Injective() && a.Order.Bytes >= 4 && simd.Has[uint32]()
}

// Saving returns what the GPU saves on a key, in nanoseconds of one of that host's cores. It
// is for a process's first sort, in which the CPU also waits for fresh pages.
func Saving(a *call.Args) float64 {
	const perRow, perByte, perBareByte = 8, 3, 2.5
	bytes := a.Index.Size
	for o := range a.Columns {
		bytes += o.Size
	}
	if isBare(a) {
		return perBareByte * float64(bytes)
	}
	return float64(perRow + perByte*bytes)
}

// A Sort is the sizes and types that decide a plan. At most one of the three kinds of
// values has a size.
type Sort struct {
	N     int
	Order keybits.Order

	IndexBytes    int // of the positions that an argsort writes; it only reads its keys
	ValueBytes    int // of one array of aligned machine words, which move with the keys
	GatheredBytes int // of the widest of any other values, which are fetched by index afterwards

	Segmented      bool
	Segments       int
	InLongSegments int // how many keys are known to lie in segments of thousands
}

// A Plan is a [gpu.Plan].
type Plan struct {
	Sort
	shape
	gpu.Layout
	parts parts

	kernels    *kernels.Radix
	gather     gpugather.Plan // if the values go by index
	processors int
	carried    int // the size of what moves with each key, or 0
	segmented  segmentPlan
	counting   countPlan
}

// NewPlan plans a sort or an argsort.
func NewPlan(e *engine.Engine, a *call.Args) (Plan, error) {
	s := Sort{N: a.Keys.Len, Order: a.Order, IndexBytes: a.Index.Size, Segmented: a.Offsets.Given(), Segments: a.Segments()}
	for i := range a.Values {
		s.GatheredBytes = max(s.GatheredBytes, a.Values[i].Size)
	}
	if size := s.GatheredBytes; len(a.Values) == 1 && size <= 8 && size&(size-1) == 0 && int(a.Values[0].Addr)%size == 0 {
		s.ValueBytes, s.GatheredBytes = size, 0
	}
	return s.Plan(e)
}

// Plan loads the kernels that s needs, and plans it.
func (s Sort) Plan(e *engine.Engine) (p Plan, err error) {
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	p = Plan{Sort: s, processors: device.Multiprocessors, carried: max(s.IndexBytes, s.ValueBytes)}
	switch {
	case s.N == 0, s.Order.Empty() && s.IndexBytes == 0: // nothing moves, but the offsets may be wrong
		p.N = 0
		err = p.loadSegments(e)
		return p, err
	case s.countable(&e.Config().Limits):
		err = p.planCount(e)
		return p, err
	case s.Order.Empty(): // the kernels need a bit to sort by
		p.Order, p.parts.zeros = keybits.Of[uint8](), p.Add(s.N)
	}
	if p.kernels, err = kernels.LoadRadix(e, 8*p.Order.Bytes); err != nil {
		return p, err
	}
	if s.GatheredBytes > 0 {
		p.carried = PositionBytes(s.N)
		if p.gather, err = gpugather.NewPlan(e, nil); err != nil {
			return p, err
		}
	}
	if s.Segmented {
		err = p.planSegments(e)
		return p, err
	}
	p.shape = p.wholeShape(&e.Config().Limits)
	p.layOut()
	return p, nil
}

// PositionBytes is the size of the integers in an index of n keys that only the
// device sees.
func PositionBytes(n int) int {
	if uint64(n) > math.MaxUint32+1 {
		return 8
	}
	return 4
}

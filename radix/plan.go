package radix

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// A deviceArray is an array on the GPU, of elements of any size.
type deviceArray struct {
	addr driver.DevicePtr
	size int
}

// A deviceSort is a sort whose arrays are all on the GPU.
type deviceSort struct {
	n      int           // at least 1
	order  keybits.Order // with a bit range that is not empty
	keys   driver.DevicePtr
	values []deviceArray
	index  deviceArray // has a size in an argsort, which only reads its keys
}

// separatePassesFrom is the fewest keys for which each pass gets a launch of its
// own. Below it, launches cost more than the drain's slower passes.
const separatePassesFrom = 1 << 21

// A plan is everything about a sort that its size and types decide. What depends
// on the keys is planned on the device, so that the host never waits for them;
// ptx/radix/sort.cuh describes that half.
type plan struct {
	deviceSort
	kernels *kernels.Radix
	gather  *kernels.Gather // if the values go by index
	shape
	processors int
}

// A shape says how the keys are cut up.
type shape struct {
	stable   bool // whether the order of ties can be seen
	jobLimit int  // the most keys that a block finishes
	runs     int  // the jobs of an input too small to partition, or 0
	bucket   int  // the mean bucket to aim for
	binLimit int  // the most bins of a segment
	span     int  // the keys that one row of counts covers
	levels   int  // those whose passes are launched one by one; the drain runs the rest
	seed     uint32
}

// planSort loads the kernels that s needs, and plans it.
func planSort(e *engine.Engine, s deviceSort) (p plan, err error) {
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	p = plan{deviceSort: s, processors: device.Multiprocessors}
	if p.kernels, err = kernels.LoadRadix(e, 8*s.order.Bytes); err != nil {
		return p, err
	}
	if !canCarry(s.values) {
		if p.gather, err = kernels.LoadGather(e); err != nil {
			return p, err
		}
	}
	p.shape = shapeOf(p.kernels, s, e.Config().Limits)
	return p, nil
}

// canCarry reports whether the passes can move values along with their keys.
func canCarry(values []deviceArray) bool {
	for _, v := range values {
		if v.size > 8 || v.size&(v.size-1) != 0 || int(v.addr)%v.size != 0 {
			return false
		}
	}
	return len(values) <= len(kernels.RadixSort{}.Values)
}

func shapeOf(k *kernels.Radix, s deviceSort, limits engine.Limits) shape {
	h := shape{
		stable:   !s.order.Injective() || len(s.values) > 0 || s.index.size > 0,
		jobLimit: cmp.Or(limits.Job, k.JobCapacity()),
	}
	if jobs := divideUp(s.n, h.jobLimit); jobs <= cmp.Or(limits.Runs, k.MaxRuns()) {
		h.runs = jobs
		return h
	}

	// The size of a bucket of uniform keys has a standard deviation of its square
	// root. The margin around a sampled range can add 2%.
	h.bucket = h.jobLimit - h.jobLimit/50 - 4*int(math.Sqrt(float64(h.jobLimit)))
	h.binLimit = cmp.Or(limits.Bins, k.MaxBins())
	h.seed = cmp.Or(limits.Seed, rand.Uint32())

	h.span = k.UnstableTile()
	if h.stable {
		// A span's row takes 4 bytes a bin. Keep it within a 24th of the span's data.
		size := s.order.Bytes + s.index.size
		for _, v := range s.values {
			size += min(v.size, 4)
		}
		h.span = k.StableTile() * divideUp(24*4*h.binLimit, k.StableTile()*size)
	}

	// Launch the levels that even keys need, until their buckets fit a job or
	// their bits are used up.
	if s.n >= cmp.Or(limits.PassesFrom, separatePassesFrom) {
		for buckets := 1; buckets*h.bucket < s.n && bits.Len(uint(buckets)) <= s.order.Hi-s.order.Lo; buckets *= h.binLimit {
			h.levels++
		}
	}
	return h
}

func divideUp(a, b int) int { return (a + b - 1) / b }

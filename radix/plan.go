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
const separatePassesFrom = 1 << 23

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
	stable    bool // whether the order of ties can be seen
	largeJobs bool // whether the finish takes its larger blocks
	jobLimit  int  // the most keys that a block finishes
	runs      int  // the jobs of an input too small to partition, or 0

	bucket   int // the mean bucket to aim for
	binLimit int // the most bins of a segment
	tile     int // the keys that a block scatters at a time
	levels   int // those whose passes are launched one by one; the drain runs the rest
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

// canCarry reports whether the passes can move values along with their keys:
// at most one array, whose elements are aligned machine words.
func canCarry(values []deviceArray) bool {
	if len(values) != 1 {
		return len(values) == 0
	}
	v := values[0]
	return v.size <= 8 && v.size&(v.size-1) == 0 && int(v.addr)%v.size == 0
}

func shapeOf(k *kernels.Radix, s deviceSort, limits engine.Limits) shape {
	h := shape{stable: !s.order.Injective() || len(s.values) > 0 || s.index.size > 0}
	small, large := cmp.Or(limits.Job, k.SmallJob()), cmp.Or(limits.Job, k.LargeJob())
	if runs := divideUp(s.n, large); runs <= cmp.Or(limits.Runs, k.MaxRuns()) {
		h.runs, h.jobLimit, h.largeJobs = runs, large, s.n > small
		return h
	}

	// Find the levels that even keys need, until their buckets fit a job or their
	// bits are used up.
	h.binLimit = cmp.Or(limits.Bins, k.MaxBins())
	levels, buckets := 0, 1
	for buckets*bucketFor(large) < s.n && bits.Len(uint(buckets)) <= s.order.Hi-s.order.Lo {
		levels, buckets = levels+1, buckets*h.binLimit
	}
	if s.n >= cmp.Or(limits.PassesFrom, separatePassesFrom) {
		h.levels = levels
	}

	// Small jobs are faster, if those levels have the bins for them. Skewed keys
	// take two and a half times as many as even ones.
	h.jobLimit = small
	if h.largeJobs = 2*buckets*bucketFor(small) < 5*s.n; h.largeJobs {
		h.jobLimit = large
	}
	h.bucket = bucketFor(h.jobLimit)
	h.tile = k.UnstableTile()
	if h.stable {
		h.tile = k.StableTile()
	}
	h.seed = cmp.Or(limits.Seed, rand.Uint32())
	return h
}

// bucketFor returns the mean size at which nearly all buckets of even keys fit a
// job. Their standard deviation is its square root, and the margin around a
// sampled range can add 2%.
func bucketFor(job int) int { return job - job/50 - 4*int(math.Sqrt(float64(job))) }

func divideUp(a, b int) int { return (a + b - 1) / b }

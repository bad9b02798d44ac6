package radix

import (
	"cmp"
	"math"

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

// limits lets tests reach every path of a plan with small inputs. A zero field
// leaves the choice to the tuning.
type limits struct {
	job        int // the most keys in a job of the finish
	bins       int // the most bins of a digit
	passesFrom int // replaces separatePassesFrom
}

var testLimits limits

// separatePassesFrom is the fewest keys for which each pass gets a launch of its
// own. Below it, launches cost more than the drain's slower passes.
const separatePassesFrom = 1 << 15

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
	stable     bool // whether the order of ties can be seen
	jobLimit   int  // the most keys that a block finishes
	bucket     int  // the mean bucket to aim for
	binLimit   int  // the most bins of a digit
	keysPerBin int  // below the first level, a segment has a bin for at most every so many keys
	span       int  // the keys that one row of counts covers
	levels     int  // how many even keys need; 0 if all fit one job
	firstBins  int  // the bins of the first level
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
	p.shape = shapeOf(p.kernels, s)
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

func shapeOf(k *kernels.Radix, s deviceSort) shape {
	h := shape{
		stable:     !s.order.Injective() || len(s.values) > 0 || s.index.size > 0,
		jobLimit:   cmp.Or(testLimits.job, k.JobCapacity()),
		binLimit:   cmp.Or(testLimits.bins, k.MaxBins()),
		keysPerBin: 512 / s.order.Bytes,
		span:       k.UnstableTile(),
	}
	// The size of a bucket of uniform keys has a standard deviation of its
	// square root. The digit's rounding, and the margin around the sampled
	// range, can add a few percent.
	h.bucket = h.jobLimit - h.jobLimit/50 - 4*int(math.Sqrt(float64(h.jobLimit)))

	// A row takes 4 bytes a bin. Keep the rows within a 24th of the data.
	rowBytes := s.order.Bytes + s.index.size
	for _, v := range s.values {
		rowBytes += min(v.size, 4)
	}
	if h.stable {
		h.span = k.StableTile() * divideUp(24*4*h.binLimit, k.StableTile()*rowBytes)
	}

	// Fewer bins make longer runs, so the levels share the work evenly.
	if s.n > h.jobLimit {
		buckets := float64(divideUp(s.n, h.bucket))
		h.levels = int(math.Ceil(math.Log(buckets) / math.Log(float64(h.binLimit))))
		h.firstBins = int(math.Ceil(math.Pow(buckets, 1/float64(h.levels)) * 17 / 16))
		h.firstBins = min(max(h.firstBins, k.MinBins()), h.binLimit)
	}
	return h
}

func divideUp(a, b int) int { return (a + b - 1) / b }

package radix

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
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
	carried    int // the size of the values that move with the keys, or 0
}

// A shape says how the keys are cut up.
type shape struct {
	referred int  // the most of the caller's own segments that may become jobs, or enter a level
	stable   bool // whether the order of ties can be seen
	jobLimit int  // the most keys in a job of the finish
	largeJob int  // the most that its large blocks take: twice what its small ones do
	runs     int  // the jobs of an input too small to partition, or 0

	bucket   int // the mean bucket to aim for
	binLimit int // the most bins of a segment
	levels   int // how many even keys need
	lowBits  int // if not 0, a level sorts by so many of the lowest bits, and another by the rest
	launched int // those whose passes get a launch each; the drain runs the rest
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
	switch {
	case s.index.size > 0:
		p.carried = s.index.size
	case len(s.values) == 1 && s.values[0].isWords():
		p.carried = s.values[0].size
	case len(s.values) > 0:
		p.carried = positionBytes(s.n)
		if p.gather, err = kernels.LoadGather(e); err != nil {
			return p, err
		}
	}
	p.shape = shapeOf(p.kernels, s, e.Config().Limits)
	return p, nil
}

// positionBytes is the size of the integers in an index of n keys that only the
// device sees.
func positionBytes(n int) int {
	if uint64(n) > math.MaxUint32+1 {
		return 8
	}
	return 4
}

// isWords reports whether the elements are aligned machine words, which the
// passes can move along with their keys.
func (v deviceArray) isWords() bool {
	return v.size <= 8 && v.size&(v.size-1) == 0 && int(v.addr)%v.size == 0
}

func shapeOf(k *kernels.Radix, s deviceSort, limits engine.Limits) shape {
	small, large := cmp.Or(limits.Job, k.SmallJob()), cmp.Or(2*limits.Job, k.LargeJob())
	h := shape{
		stable:   !s.order.Injective() || len(s.values) > 0 || s.index.size > 0,
		jobLimit: large,
		largeJob: large,
	}
	mostRuns := k.MaxRuns()
	if s.order.Bytes == 1 {
		mostRuns = mostRuns * 3 / 4 // a level pays sooner, with no sample and nothing to finish
	}
	if runs := divideUp(s.n, large); runs <= cmp.Or(limits.Runs, mostRuns) {
		h.runs = runs
		if s.n <= small {
			h.jobLimit = small
		}
		return h
	}

	h.bucket = bucketFor(large)
	h.binLimit = cmp.Or(limits.Bins, k.MaxBins())
	buckets, width := 1, s.order.Hi-s.order.Lo
	for buckets*h.bucket < s.n && bits.Len(uint(buckets)) <= width {
		h.levels, buckets = h.levels+1, buckets*h.binLimit
	}

	// Small buckets are finished faster, if those levels have the bins for them:
	// skewed keys take more than even ones.
	separate := s.n >= cmp.Or(limits.PassesFrom, separatePassesFrom)
	switch {
	case h.stable && h.levels > 1 && width/2+width%2 < bits.Len(uint(h.binLimit)):
		// Two stable levels with a bin for each value of a digit leave nothing to finish.
		h.levels, h.lowBits = 1, width/2
	case h.levels == 1 && 3*s.n <= 2*buckets*small, h.levels > 1 && 5*s.n <= 2*buckets*small:
		h.bucket, h.jobLimit = bucketFor(small), small
		if separate && h.levels > 1 {
			h.bucket = fullBucketFor(small)
		}
	}
	if separate {
		h.launched = h.levels
	}
	h.seed = cmp.Or(limits.Seed, rand.Uint32())
	return h
}

// bucketFor is the mean at which nearly all buckets of even keys fit a job. Their
// standard deviation is the square root of it, and a sampled range's margin adds 2%.
func bucketFor(job int) int { return max(1, job-job/50-4*int(math.Sqrt(float64(job)))) }

// fullBucketFor is a higher mean, for a sort that hardly notices a few oversize jobs.
func fullBucketFor(job int) int { return job - job/24 }

// oversizeLimit is the most keys in a job that large blocks finish afterwards. A
// single level saves that launch, and finishes its larger buckets in parts.
func (h *shape) oversizeLimit() int {
	if h.levels == 1 {
		return h.jobLimit
	}
	return h.largeJob
}

// tile is how many keys the scatter takes at a time.
func (p *plan) tile() int {
	if p.carried == 8 {
		return p.kernels.WideScatterTile()
	}
	return p.kernels.ScatterTile()
}

func (p *plan) tiles() int { return divideUp(p.n, p.tile()) }

// resident is how many blocks of a level's pass run at once.
func (p *plan) resident() int { return p.processors * p.kernels.PartitionBlocks() }

// firstBlocks is how many work on the first level. With only a few tiles for each,
// a second block on a multiprocessor would slow the first, and shorten its runs.
// Scatters in launches of their own take turns on it, so for them "few" is more.
func (p *plan) firstBlocks() int {
	if each := divideUp(p.tiles(), p.processors); p.levels == 1 && each <= 4 || p.launched > 0 && each <= 32 {
		return p.processors
	}
	return p.resident()
}

// chunks is how many a level cuts the whole input into. Each costs a start and
// partial sectors, so one for each block is best, unless long segments cut them
// unevenly, or the level has only leftovers.
func (p *plan) chunks(level int) int {
	const fewTiles, longChunk = 3, 12 // in tiles
	most := min(9*p.resident(), p.tiles())
	switch {
	case level == 0, level == 1 && p.levels > 1 && p.tiles() <= fewTiles*p.resident():
		return min(p.firstBlocks(), p.tiles())
	case level == 1:
		return min(max(5*p.resident(), p.tiles()/longChunk), most)
	default:
		return most
	}
}

// censusCells is the most slices that a census may count, or 0 for no census. Each
// takes a byte for every chunk, and together they may take a twentieth of the data.
func (p *plan) censusCells() int {
	if p.levels != 2 || p.launched == 0 {
		return 0 // also with the caller's segments, which skip the level that would count
	}
	const allowance = 1 << 20
	bytes := p.n*(p.order.Bytes+p.carried)/20 + allowance
	return min(p.kernels.CensusCells(), p.binLimit*p.binLimit, bytes/p.chunks(0))
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// Package gpuradix is the scheduler of the radix sort, with or without segments. This
// file makes the plan, and launch.go enqueues it. docs/radix-passes.md describes the
// passes, and ptx/radix/sort.cuh the planning that is left to the device.
package gpuradix

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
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

// These were measured on an H100.
const (
	// separatePassesFrom is the fewest keys for which each pass gets a launch of its
	// own. Below it, launches cost more than the drain's slower passes.
	separatePassesFrom = 1 << 23

	// byteRunsPercent is how many of the usual runs keys of one byte may have. A level
	// pays sooner for them, with no sample and nothing to finish.
	byteRunsPercent = 75

	// Small jobs are finished faster than large ones, but make more buckets. They are
	// chosen if the levels have this many times the bins that even keys would then
	// need, which leaves room for skewed keys.
	oneLevelHeadroom, levelsHeadroom = 1.5, 2.5

	// A bucket's mean stays this far below a job's size: by the share that a sampled
	// range's margins leave empty, and by so many standard deviations. A sort that hardly
	// notices a few oversize jobs leaves only fullMargin.
	rangeMargin, bucketDeviations, fullMargin = 50, 4, 24 // 1/50, 4 and 1/24

	// Up to this many tiles for each multiprocessor, a second block there would slow the
	// first, and shorten its runs: in the drain, and in a scatter's own launch.
	loneBlockTiles, loneScatterTiles = 4, 32

	// A level whose buckets are uneven has between these many chunks for each resident
	// block, of longChunk tiles if it can. Up to fewTiles for each block, one is enough.
	fewestWaves, mostWaves, longChunk, fewTiles = 5, 9, 12, 3

	// The census may take 1/censusShare of the data's size, and censusAllowance bytes more.
	censusShare, censusAllowance = 20, 1 << 20
)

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

// A shape says how the keys are cut up.
type shape struct {
	listed   int  // the most of the caller's own segments that may become jobs, or enter a level
	stable   bool // whether the order of ties can be seen
	jobLimit int  // the most keys in a job of the finish
	largeJob int  // the most that its large blocks take: twice what its small ones do
	runs     int  // the jobs of an input too small to partition, or 0

	meanBucket int // the size to aim for
	binLimit   int // the most bins of a bucket
	levels     int // how many even keys need
	lowBits    int // if not 0, a level sorts by so many of the lowest bits, and another by the rest
	launched   int // those whose passes get a launch each; the drain runs the rest
	seed       uint32
}

// PositionBytes is the size of the integers in an index of n keys that only the
// device sees.
func PositionBytes(n int) int {
	if uint64(n) > math.MaxUint32+1 {
		return 8
	}
	return 4
}

// anyShape returns the part of a shape that segments do not change, and the size of
// a small job.
func (p *Plan) anyShape(limits *engine.Limits) (h shape, small int) {
	large := cmp.Or(2*limits.Job, p.kernels.LargeJob())
	return shape{
		stable:   !p.Order.Injective() || p.carried > 0,
		jobLimit: large,
		largeJob: large,
		binLimit: cmp.Or(limits.Bins, p.kernels.MaxBins()),
		seed:     cmp.Or(limits.Seed, rand.Uint32()),
	}, cmp.Or(limits.Job, p.kernels.SmallJob())
}

// wholeShape is the shape of a sort without segments.
func (p *Plan) wholeShape(limits *engine.Limits) shape {
	h, small := p.anyShape(limits)
	large, mostRuns := h.largeJob, p.kernels.MaxRuns()
	if p.Order.Bytes == 1 {
		mostRuns = mostRuns * byteRunsPercent / 100
	}
	if runs := gpu.DivideUp(p.N, large); runs <= cmp.Or(limits.Runs, mostRuns) {
		h.runs = runs
		if p.N <= small {
			h.jobLimit = small
		}
		return h
	}

	h.meanBucket = bucketFor(large)
	buckets, width := 1, p.Order.Hi-p.Order.Lo
	for buckets*h.meanBucket < p.N && bits.Len(uint(buckets)) <= width {
		h.levels, buckets = h.levels+1, buckets*h.binLimit
	}

	headroom := levelsHeadroom
	if h.levels == 1 {
		headroom = oneLevelHeadroom
	}
	separate := p.N >= cmp.Or(limits.PassesFrom, separatePassesFrom)
	switch {
	case h.stable && h.levels > 1 && width/2+width%2 < bits.Len(uint(h.binLimit)):
		// Two stable levels with a bin for each value of a digit leave nothing to finish.
		h.levels, h.lowBits = 1, width/2
	case h.levels > 0 && headroom*float64(p.N) <= float64(buckets*small):
		h.meanBucket, h.jobLimit = bucketFor(small), small
		if separate && h.levels > 1 {
			h.meanBucket = fullBucketFor(small)
		}
	}
	if separate {
		h.launched = h.levels
	}
	return h
}

// bucketFor is the mean at which nearly all buckets of even keys fit a job. Their
// standard deviation is the square root of it.
func bucketFor(job int) int {
	return max(1, job-job/rangeMargin-bucketDeviations*int(math.Sqrt(float64(job))))
}

// fullBucketFor is a higher mean, at which a few buckets are oversize.
func fullBucketFor(job int) int { return job - job/fullMargin }

// oversizeLimit is the most keys in a job that large blocks finish afterwards. A
// single level saves that launch, and finishes its larger buckets in parts.
func (h *shape) oversizeLimit() int {
	if h.levels == 1 {
		return h.jobLimit
	}
	return h.largeJob
}

// tile is how many keys the scatter takes at a time.
func (p *Plan) tile() int {
	if p.carried == 8 {
		return p.kernels.WideScatterTile()
	}
	return p.kernels.ScatterTile()
}

func (p *Plan) tiles() int { return gpu.DivideUp(p.N, p.tile()) }

// resident is how many blocks of a level's pass run at once.
func (p *Plan) resident() int { return p.processors * p.kernels.PartitionBlocks() }

// firstBlocks is how many work on the first level.
func (p *Plan) firstBlocks() int {
	if each := gpu.DivideUp(p.tiles(), p.processors); p.levels == 1 && each <= loneBlockTiles || p.launched > 0 && each <= loneScatterTiles {
		return p.processors
	}
	return p.resident()
}

// chunks is how many a level cuts the whole input into. Each costs a start and
// partial sectors, so one for each block is best, unless long buckets cut them
// unevenly, or the level has only leftovers.
func (p *Plan) chunks(level int) int {
	most := min(mostWaves*p.resident(), p.tiles())
	switch {
	case level == 0, level == 1 && p.levels > 1 && p.tiles() <= fewTiles*p.resident():
		return min(p.firstBlocks(), p.tiles())
	case level == 1:
		return min(max(fewestWaves*p.resident(), p.tiles()/longChunk), most)
	default:
		return most
	}
}

// censusCells is the most slices that a census may count, or 0 for no census. Each
// takes a byte for every chunk.
func (p *Plan) censusCells() int {
	if p.levels != 2 || p.launched == 0 {
		return 0 // also with the caller's segments, which skip the level that would count
	}
	bytes := p.N*(p.Order.Bytes+p.carried)/censusShare + censusAllowance
	return min(p.kernels.CensusCells(), p.binLimit*p.binLimit, bytes/p.chunks(0))
}

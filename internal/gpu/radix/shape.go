package gpuradix

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
)

// These were measured on an H100 or an H200.
const (
	// separatePassesFrom is the fewest keys for which each pass gets a launch of its
	// own. Below it, launches cost more than the drain's slower passes.
	separatePassesFrom = 1 << 19

	// digitsFrom is the fewest keys for which two digits beat one level and a finish, unless
	// the keys are even. Short keys seldom are.
	digitsFrom = 1 << 19

	// byteRunsPercent is how many of the usual runs keys of one byte may have. A level
	// pays sooner for them, with no sample and nothing to finish.
	byteRunsPercent = 75

	// Smaller jobs are finished faster, but make more buckets. A size is chosen if the levels have
	// this many times the bins that even keys would then need, which leaves room for skewed keys.
	smallHeadroom, levelsHeadroom = 1.5, 2.5 // small jobs, after one level and after more
	largeHeadroom, hugeHeadroom   = 1.2, 1.2 // the others, after one level

	// A bucket's mean stays this far below a job's size: by the share that a sampled
	// range's margins leave empty, and by so many standard deviations. A sort that hardly
	// notices a few oversize jobs leaves only fullMargin.
	rangeMargin, bucketDeviations, fullMargin = 50, 4, 24 // 1/50, 4 and 1/24
)

// A shape says how the keys are cut up.
type shape struct {
	listed int  // the most of the caller's own segments that may become jobs, or enter a level
	stable bool // whether the order of ties can be seen

	small, large, huge int // the most keys that each size of the finish's blocks takes
	jobLimit           int // one of those: the most keys in a job
	oversizeLimit      int // the same for a second launch of the finish, unless they are equal
	runs               int // the jobs of an input too small to partition, or 0

	meanBucket int // the size to aim for
	binLimit   int // the most bins of a bucket
	levels     int // how many even keys need
	lowBits    int // if not 0, a level sorts by so many of the lowest bits, and another by the rest
	launched   int // those whose passes get a launch each; the drain runs the rest
	seed       uint32
}

// anyShape returns the part of a shape that segments do not change.
func (p *Plan) anyShape(limits *engine.Limits) shape {
	k := p.kernels
	large := cmp.Or(2*limits.Job, k.LargeJob())
	return shape{
		stable:        !p.Order.Injective() || p.carried > 0,
		small:         cmp.Or(limits.Job, k.SmallJob()),
		large:         large,
		huge:          cmp.Or(4*limits.Job, k.HugeJob()),
		jobLimit:      large,
		oversizeLimit: large,
		binLimit:      cmp.Or(limits.Bins, k.MaxBins()),
		seed:          cmp.Or(limits.Seed, rand.Uint32()),
	}
}

// wholeShape is the shape of a sort without segments.
func (p *Plan) wholeShape(limits *engine.Limits) shape {
	h, mostRuns := p.anyShape(limits), p.kernels.MaxRuns()
	if p.Order.Bytes == 1 {
		mostRuns = mostRuns * byteRunsPercent / 100
	}
	if runs := gpu.DivideUp(p.N, h.large); runs <= cmp.Or(limits.Runs, mostRuns) {
		h.runs = runs
		if p.N <= h.small {
			h.jobLimit = h.small
		}
		return h
	}

	buckets, width, digit := 1, p.Order.Hi-p.Order.Lo, bits.Len(uint(h.binLimit))-1
	for buckets*bucketFor(h.large) < p.N && bits.Len(uint(buckets)) <= width {
		h.levels, buckets = h.levels+1, buckets*h.binLimit
	}
	fits := func(buckets, job int, headroom float64) bool { return headroom*float64(p.N) <= float64(buckets*job) }
	separate := p.N >= cmp.Or(limits.PassesFrom, separatePassesFrom)
	switch {
	case h.stable && digit < width && width <= 2*digit && (h.levels > 1 || p.N >= digitsFrom):
		// Two stable levels with a bin for each value of a digit leave nothing to finish.
		h.oneLevel(h.large)
		h.lowBits = width / 2
	case fits(h.binLimit, h.small, smallHeadroom):
		h.oneLevel(h.small)
	case fits(h.binLimit, h.large, largeHeadroom), width <= digit:
		h.oneLevel(h.large)
	case fits(h.binLimit, h.huge, hugeHeadroom), h.levels == 1:
		h.oneLevel(h.huge)
	case !fits(buckets, h.small, levelsHeadroom):
		h.meanBucket = bucketFor(h.large)
	case separate:
		h.meanBucket, h.jobLimit = fullBucketFor(h.small), h.small
	default:
		h.meanBucket, h.jobLimit = bucketFor(h.small), h.small
	}
	if separate {
		h.launched = h.levels
	}
	return h
}

// oneLevel plans a single level. It saves the launch for oversize jobs, and finishes its
// larger buckets in parts.
func (h *shape) oneLevel(job int) {
	h.levels, h.meanBucket, h.jobLimit, h.oversizeLimit = 1, bucketFor(job), job, job
}

// bucketFor is the mean at which nearly all buckets of even keys fit a job. Their
// standard deviation is the square root of it.
func bucketFor(job int) int {
	return max(1, job-job/rangeMargin-bucketDeviations*int(math.Sqrt(float64(job))))
}

// fullBucketFor is a higher mean, at which a few buckets are oversize.
func fullBucketFor(job int) int { return job - job/fullMargin }

// binsAreOrdinals reports whether the first level has a bin for each ordinal.
func (p *Plan) binsAreOrdinals() bool { return p.Order.Mask()>>p.Order.Lo < uint64(p.binLimit) }

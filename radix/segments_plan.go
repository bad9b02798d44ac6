package radix

import (
	"cmp"
	"math/rand/v2"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// largeSegmentsFrom is the fewest keys whose sort outweighs a few more launches.
const largeSegmentsFrom = 1 << 21

// A segmentedPlan is the plan of a sort whose segments are sorted apart. Only the
// device sees their lengths: ptx/segments/batch.cuh describes that half.
type segmentedPlan struct {
	plan
	segments int
	short    *kernels.Segments
	medium   *kernels.SegmentsMedium // or nil

	narrowJob, wideJob int // the most keys that medium's blocks take, or 0
}

func loadSegments(e *engine.Engine, s deviceSort) (*kernels.Segments, error) {
	return kernels.LoadSegments(e, max(8*s.order.Bytes, 32))
}

// planSegments loads the kernels that s needs, and plans it for so many offsets.
func planSegments(e *engine.Engine, s deviceSort, offsets int) (p segmentedPlan, err error) {
	p.segments = max(offsets-1, 0)
	if p.plan, err = planSort(e, s); err != nil {
		return p, err
	}
	if p.short, err = loadSegments(e, s); err != nil {
		return p, err
	}
	limits := e.Config().Limits
	p.shape = p.segmentedShape(limits)

	// A launch costs the same when its list is empty, and other kernels can take
	// its segments, so the mean length decides whether it is likely to pay.
	if s.order.Bytes < 8 && p.meanLength() > p.short.ShortLength()/2 {
		if p.medium, err = kernels.LoadSegmentsMedium(e); err != nil {
			return p, err
		}
		p.narrowJob, p.wideJob = p.medium.NarrowJob(), p.medium.WideJob()
	}
	if p.large(limits) && p.meanLength() > p.longestJob() {
		p.launched = 1
		if p.meanLength() > p.bucket*p.binLimit && p.order.Mask()>>p.order.Lo >= uint64(p.binLimit) {
			p.launched = 2
		}
	}
	return p, nil
}

// segmentedShape always has levels. Unless the input is large, one launch of the
// finish takes all jobs.
func (p *segmentedPlan) segmentedShape(limits engine.Limits) shape {
	small := cmp.Or(limits.Job, p.kernels.SmallJob())
	h := shape{
		stable:   p.stable,
		referred: p.most(p.short.ShortLength()),
		jobLimit: p.largeJob,
		largeJob: p.largeJob,
		bucket:   fullBucketFor(small),
		binLimit: cmp.Or(limits.Bins, p.kernels.MaxBins()),
		seed:     cmp.Or(limits.Seed, rand.Uint32()),
	}
	if p.large(limits) {
		h.jobLimit = small
	}
	return h
}

func (p *segmentedPlan) large(limits engine.Limits) bool {
	return p.n >= cmp.Or(limits.PassesFrom, largeSegmentsFrom)
}

func (p *segmentedPlan) meanLength() int { return p.n / max(p.segments, 1) }

func (p *segmentedPlan) shortTiles() int { return (p.n+p.segments)/p.short.TileSteps() + 1 }

// longestJob is the most keys in a segment that needs no level.
func (p *segmentedPlan) longestJob() int { return max(p.largeJob, p.wideJob) }

// most bounds the number of segments with more keys than length.
func (p *segmentedPlan) most(length int) int { return min(p.segments, p.n/(length+1)) }

// segmentedArguments are what a segmented plan's kernels are launched with.
type segmentedArguments struct {
	arguments
	batch     kernels.SegmentsBatch
	zeroBytes int // how much must start as zeros, from the sort's Progress on
}

func (p *segmentedPlan) scratchBytes() int {
	var a arena
	p.layOut(&a)
	return int(a.next)
}

// layOut adds the tiles and the lists of segments to what any sort needs.
func (p *segmentedPlan) layOut(a *arena) (args segmentedArguments) {
	const countBytes = 4
	args.arguments = p.plan.layOut(a)
	b := &args.batch
	b.Tiles = a.take(p.shortTiles() * p.short.ShareBytes())
	b.Refused, b.Narrow.Count, b.Wide.Count = a.take(countBytes), a.take(countBytes), a.take(countBytes)
	args.zeroBytes = int(a.next - args.sort.Progress)
	jobs := func(longerThan int) driver.DevicePtr { return a.take(p.most(longerThan) * p.kernels.JobBytes()) }
	b.Narrow.Jobs, b.Narrow.Limit = jobs(p.short.ShortLength()), uint32(p.narrowJob)
	b.Wide.Jobs, b.Wide.Limit = jobs(p.largeJob), uint32(p.wideJob)
	return args
}

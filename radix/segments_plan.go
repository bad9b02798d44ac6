package radix

import (
	"cmp"
	"math/rand/v2"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/kernels"
)

// A segmentedPlan is the plan of a sort whose segments are sorted apart. Only the
// device sees their lengths: ptx/segments/batch.cuh describes that half.
type segmentedPlan struct {
	plan
	segments int
	short    *kernels.Segments
	medium   *kernels.SegmentsMedium // nil for 64-bit keys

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
	if s.order.Bytes < 8 {
		if p.medium, err = kernels.LoadSegmentsMedium(e); err != nil {
			return p, err
		}
		p.narrowJob, p.wideJob = p.medium.NarrowJob(), p.medium.WideJob()
	}
	p.shape = p.segmentedShape(e.Config().Limits)
	return p, nil
}

// segmentedShape always has levels, and small jobs. Only the levels that a segment
// of the mean length needs get launches of their own.
func (p *segmentedPlan) segmentedShape(limits engine.Limits) shape {
	small := cmp.Or(limits.Job, p.kernels.SmallJob())
	h := shape{
		stable:   p.stable,
		referred: p.most(p.short.ShortLength()),
		jobLimit: small,
		largeJob: p.largeJob,
		bucket:   small - small/24,
		binLimit: cmp.Or(limits.Bins, p.kernels.MaxBins()),
		seed:     cmp.Or(limits.Seed, rand.Uint32()),
	}
	if mean := p.n / max(p.segments, 1); mean > p.longestJob() && p.n >= cmp.Or(limits.PassesFrom, separatePassesFrom) {
		h.launched = 1
		if mean > h.bucket*h.binLimit && p.order.Mask()>>p.order.Lo >= uint64(h.binLimit) {
			h.launched = 2
		}
	}
	return h
}

// longestJob is the most keys in a segment that needs no level.
func (p *segmentedPlan) longestJob() int { return max(p.largeJob, p.wideJob) }

// most bounds the number of segments with more keys than length.
func (p *segmentedPlan) most(length int) int { return min(p.segments, p.n/(length+1)) }

// segmentedArguments are what a segmented plan's kernels are launched with.
type segmentedArguments struct {
	arguments
	batch      kernels.SegmentsBatch
	zeroed     driver.DevicePtr // what must start as zeros
	zeroedSize int
}

func (p *segmentedPlan) scratchBytes() int {
	var a arena
	p.layOut(&a)
	return int(a.next)
}

// layOut adds the tiles and the lists of segments to what any sort needs.
func (p *segmentedPlan) layOut(a *arena) (args segmentedArguments) {
	const countBytes, indexBytes = 4, 8
	args.arguments = p.plan.layOut(a)
	list := func(longerThan, limit int) kernels.SegmentsList {
		return kernels.SegmentsList{Jobs: a.take(p.most(longerThan) * p.kernels.JobBytes()), Limit: uint32(limit)}
	}
	tiles := (p.n+p.segments)/p.short.TileSteps() + 1
	b := &args.batch
	*b = kernels.SegmentsBatch{
		Tiles:        uint32(tiles),
		FirstSegment: a.take((tiles + 1) * indexBytes),
		Narrow:       list(p.short.ShortLength(), p.narrowJob),
		Wide:         list(p.largeJob, p.wideJob),
	}
	args.zeroed = a.next
	args.sort.Progress = a.take(p.kernels.ProgressBytes())
	b.Refused, b.Narrow.Count, b.Wide.Count = a.take(countBytes), a.take(countBytes), a.take(countBytes)
	args.zeroedSize = int(a.next - args.zeroed)
	return args
}

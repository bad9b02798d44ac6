package gpuradix

import (
	"cmp"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// largeSegmentsFrom is the fewest keys whose sort outweighs a few more launches.
const largeSegmentsFrom = 1 << 21

// A segmentPlan is what segments add to a plan. Only the device sees their lengths:
// ptx/segments/batch.cuh describes what it does with them.
type segmentPlan struct {
	short  *kernels.Segments
	medium *kernels.SegmentsMedium // or nil

	shortLength        int // the most keys that the kernel for short segments takes, or 0 if they are few, and so all listed
	narrowJob, wideJob int // the most keys that medium's blocks take, or 0

	tiles, refused, narrowCount, wideCount gpu.Part
	zeroBytes                              int // those start as zeros, with the sort's progress before them
	narrowJobs, wideJobs                   gpu.Part
}

func (p *Plan) loadSegments(e *engine.Engine) (err error) {
	p.segmented.short, err = kernels.LoadSegments(e, max(8*p.Order.Bytes, 32))
	return err
}

// planSegments completes the plan of a sort with segments. It always has levels.
func (p *Plan) planSegments(e *engine.Engine) (err error) {
	if err := p.loadSegments(e); err != nil {
		return err
	}
	limits, s := &e.Config().Limits, &p.segmented
	large := p.N >= cmp.Or(limits.PassesFrom, largeSegmentsFrom)
	var small int
	p.shape, small = p.anyShape(limits)
	fewSegments := cmp.Or(limits.FewSegments, s.short.ListThreads()-1)
	few := p.Segments <= fewSegments
	if !few {
		s.shortLength = s.short.ShortLength()
	}
	// Fewer segments must never need more scratch: a sort by columns reserves it for the most.
	p.listed = max(p.most(s.short.ShortLength()), min(p.most(0), fewSegments))
	p.meanBucket = fullBucketFor(small)
	if large { // or else one launch of the finish takes all jobs
		p.jobLimit = small
	}

	// A launch costs the same when its list is empty, and other kernels can take
	// its segments, so the mean length decides whether it is likely to pay.
	mean := p.N / max(p.Segments, 1)
	if p.Order.Bytes < 8 && (mean > p.largeJob/2 || !few && mean > s.shortLength/2) {
		if s.medium, err = kernels.LoadSegmentsMedium(e); err != nil {
			return err
		}
		if s.wideJob = s.medium.WideJob(); !few {
			s.narrowJob = s.medium.NarrowJob()
		}
	}
	if large && mean > p.longestJob() || p.InLongSegments >= cmp.Or(limits.PassesFrom, largeSegmentsFrom) {
		p.launched = 1
		if mean > p.meanBucket*p.binLimit && p.Order.Mask()>>p.Order.Lo >= uint64(p.binLimit) {
			p.launched = 2
		}
	}

	const countBytes = 4
	p.layOut()
	s.tiles = p.Add(p.shortTiles() * s.short.ExtentBytes())
	s.refused, s.narrowCount, s.wideCount = p.Add(countBytes), p.Add(countBytes), p.Add(countBytes)
	s.zeroBytes = p.BytesFrom(p.parts.state)
	s.narrowJobs, s.wideJobs = p.Add(p.listed*p.kernels.JobBytes()), p.Add(p.most(p.largeJob)*p.kernels.JobBytes())
	return nil
}

func (p *Plan) shortTiles() int { return (p.N+p.Segments)/p.segmented.short.TileSteps() + 1 }

// longestJob is the most keys in a segment that needs no level.
func (p *Plan) longestJob() int { return max(p.largeJob, p.segmented.wideJob) }

// most bounds the number of segments with more keys than length.
func (p *Plan) most(length int) int { return min(p.Segments, p.N/(length+1)) }

// batch returns what the kernels for segments are launched with, beside the sort's arguments.
func (p *Plan) batch(scratch driver.DevicePtr, offsets kernels.SegmentsOffsets) kernels.SegmentsBatch {
	s := &p.segmented
	return kernels.SegmentsBatch{
		Offsets: offsets, Tiles: s.tiles.In(scratch), Refused: s.refused.In(scratch),
		Narrow: kernels.SegmentsList{Jobs: s.narrowJobs.In(scratch), Count: s.narrowCount.In(scratch), Limit: uint32(s.narrowJob)},
		Wide:   kernels.SegmentsList{Jobs: s.wideJobs.In(scratch), Count: s.wideCount.In(scratch), Limit: uint32(s.wideJob)},
	}
}

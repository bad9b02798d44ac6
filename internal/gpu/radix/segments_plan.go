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
	block  *mediumBlock            // the size of medium's that is launched

	shortLength             int // the most keys that the kernel for short segments takes, or 0 if they are few, and so all listed
	mediumAbove, mediumUpTo int // the lengths that medium takes

	tiles, refused, mediumCount gpu.Part
	zeroBytes                   int // those start as zeros, with the sort's progress before them
	mediumJobs                  gpu.Part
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
	p.shape = p.anyShape(limits)
	fewSegments := cmp.Or(limits.FewSegments, s.short.ListThreads()-1)
	few := p.Segments <= fewSegments
	if !few {
		s.shortLength = s.short.ShortLength()
	}
	// No number of segments may need more scratch than N/2 do: a sort by columns reserves it for those.
	p.listed = max(p.most(s.short.ShortLength()), min(p.most(0), fewSegments))

	// A launch costs the same when its list is empty, and other kernels can take
	// its segments, so the mean length decides whether it is likely to pay.
	mean := gpu.DivideUp(p.N, max(p.Segments, 1))
	p.meanBucket = fullBucketFor(p.small)
	if !few && p.Order.Bytes < 8 && mean > s.shortLength/2 {
		if err := p.planMedium(e, mean); err != nil {
			return err
		}
	}
	if max(p.large, s.mediumUpTo) < mean && mean <= p.huge {
		p.jobLimit, p.oversizeLimit = p.huge, p.huge
	}
	if large { // or else one launch of the finish takes all jobs
		p.jobLimit = p.small
	}
	if large && mean > p.longestJob() || p.InLongSegments >= cmp.Or(limits.PassesFrom, largeSegmentsFrom) {
		p.launched = 1
		if mean > p.meanBucket*p.binLimit && !p.binsAreOrdinals() {
			p.launched = 2
		}
	}

	const countBytes = 4
	p.layOut()
	s.tiles = p.Add(p.shortTiles() * s.short.ExtentBytes())
	s.refused, s.mediumCount = p.Add(countBytes), p.Add(countBytes)
	s.zeroBytes = p.BytesFrom(p.parts.state)
	s.mediumJobs = p.Add(p.listed * p.kernels.JobBytes())
	return nil
}

// A mediumBlock is one size of the kernels in ptx/segments_medium.cu.
type mediumBlock struct {
	threads          int
	stable, unstable func(k *kernels.SegmentsMedium, stream *engine.Stream, blocks int, s kernels.SegmentsMediumSort, jobs, count driver.DevicePtr) error
}

var mediumBlocks = [...]mediumBlock{
	{96, (*kernels.SegmentsMedium).Stable96, (*kernels.SegmentsMedium).Unstable96},
	{160, (*kernels.SegmentsMedium).Stable160, (*kernels.SegmentsMedium).Unstable160},
	{384, (*kernels.SegmentsMedium).Stable384, (*kernels.SegmentsMedium).Unstable384},
	{576, (*kernels.SegmentsMedium).Stable576, (*kernels.SegmentsMedium).Unstable576},
}

// planMedium chooses the smallest medium block that holds the mean segment, unless one of the
// finish's is no larger.
func (p *Plan) planMedium(e *engine.Engine, mean int) (err error) {
	s, k := &p.segmented, p.kernels
	above := 0
	for _, finish := range [...]int{k.SmallJob(), k.LargeJob(), k.HugeJob()} {
		if finish < mean {
			above = finish
			continue
		}
		for i, block := range mediumBlocks {
			if job := block.threads * k.JobItems(); mean <= job && job < finish {
				s.mediumAbove, s.mediumUpTo = min(above, p.large), job // which leaves no length without a block
				s.block = &mediumBlocks[i]
				s.medium, err = kernels.LoadSegmentsMedium(e)
				return err
			}
		}
		break
	}
	return nil
}

func (p *Plan) shortTiles() int { return (p.N+p.Segments)/p.segmented.short.TileSteps() + 1 }

// longestJob is the most keys in a segment that needs no level.
func (p *Plan) longestJob() int { return max(p.oversizeLimit, p.segmented.mediumUpTo) }

// most bounds the number of segments with more keys than length.
func (p *Plan) most(length int) int { return min(p.Segments, p.N/(length+1)) }

// batch returns what the kernels for segments are launched with, beside the sort's arguments.
func (p *Plan) batch(scratch driver.DevicePtr, offsets kernels.SegmentsOffsets) kernels.SegmentsBatch {
	s := &p.segmented
	return kernels.SegmentsBatch{
		Offsets: offsets, Tiles: s.tiles.In(scratch), Refused: s.refused.In(scratch),
		Medium: kernels.SegmentsList{Jobs: s.mediumJobs.In(scratch), Count: s.mediumCount.In(scratch), Above: uint32(s.mediumAbove), UpTo: uint32(s.mediumUpTo)},
	}
}

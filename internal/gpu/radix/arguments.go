package gpuradix

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// arguments returns what the sort's kernels are launched with.
func (p *Plan) arguments(scratch driver.DevicePtr, at Addresses) kernels.RadixSort {
	s := kernels.RadixSort{
		Count:     uint64(p.N),
		Order:     gpu.OrderOf(p.Order),
		Injective: p.Order.Injective(),
		KeepKeys:  p.IndexBytes == 0,
		Start:     kernels.RadixPlaceInput,
		JobLimit:  uint32(p.jobLimit),
		Runs:      uint32(p.runs),
	}
	keysOut, valuesIn, valuesOut := at.Keys, driver.DevicePtr(0), at.Values // null values are 0, 1, 2, ...
	switch {
	case p.IndexBytes > 0:
		keysOut = p.parts.sortedKeys.In(scratch)
	case p.GatheredBytes > 0:
		valuesOut = p.parts.index.In(scratch)
	default:
		s.Start, valuesIn = kernels.RadixPlaceOutput, at.Values
	}
	s.Keys = kernels.RadixColumn{At: [...]driver.DevicePtr{at.Keys, p.parts.spareKeys.In(scratch), keysOut}, Size: uint32(p.Order.Bytes)}
	s.Values = kernels.RadixColumn{At: [...]driver.DevicePtr{valuesIn, p.parts.spareValues.In(scratch), valuesOut}, Size: uint32(p.carried)}
	if p.runs > 0 {
		return s
	}

	s.MeanBucket, s.BinLimit, s.Seed = uint32(p.meanBucket), uint32(p.binLimit), p.seed
	s.OversizeLimit, s.CensusLimit = uint32(p.oversizeLimit), uint32(p.censusCells())
	s.MostShares, s.LeastShare = [...]uint32{uint32(p.firstShares()), uint32(p.laterShares())}, uint32(p.leastShare())
	s.Blocks, s.DrainFollows = uint32(p.levelBlocks()), p.launched == 0
	s.Shares, s.Sample, s.SampleCount = p.parts.shares.In(scratch), p.parts.sample.In(scratch), uint32(p.sampleCount())
	if p.levels == 1 {
		s.Parts = uint32(p.kernels.MaxParts())
	}
	s.Buckets = [...]driver.DevicePtr{p.parts.buckets[0].In(scratch), p.parts.buckets[1].In(scratch)}
	s.Extents, s.Census, s.Tables = p.parts.extents.In(scratch), p.parts.census.In(scratch), p.parts.tables.In(scratch)
	s.Jobs, s.OversizeJobs, s.State = p.parts.jobs.In(scratch), p.parts.oversizeJobs.In(scratch), p.parts.state.In(scratch)
	return s
}

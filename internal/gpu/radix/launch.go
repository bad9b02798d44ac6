package gpuradix

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

func init() { engine.WarmWith(kernels.RadixFamilies()...) }

// Addresses say where the arrays of a [Sort] are.
type Addresses struct {
	Keys    driver.DevicePtr
	Values  driver.DevicePtr // those that move with the keys, or an argsort's index
	Offsets kernels.SegmentsOffsets
}

// Launch enqueues the sort.
func (p *Plan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) (err error) {
	at := Addresses{Keys: a.Keys.Addr, Values: a.Index.Addr}
	if p.ValueBytes > 0 {
		at.Values = a.Values[0].Addr
	}
	if at.Offsets, err = gpu.OffsetsOf(stream, a); err != nil {
		return err
	}
	if err := p.Enqueue(stream, scratch, at); err != nil || p.GatheredBytes == 0 || p.N == 0 {
		return err
	}
	return p.gatherValues(stream, scratch, a.Values)
}

// Enqueue is Launch without the gather, for a sort that is a step of another plan.
func (p *Plan) Enqueue(stream *engine.Stream, scratch driver.DevicePtr, at Addresses) error {
	if p.N == 0 {
		return p.checkOffsets(stream, &kernels.SegmentsBatch{Offsets: at.Offsets})
	}
	if p.counting.kernels != nil {
		return p.sortByCounting(stream, scratch, at.Keys)
	}
	if zeros := p.parts.zeros.In(scratch); zeros != 0 {
		at.Keys = zeros
		if err := stream.Memset(zeros, 0, p.N); err != nil {
			return err
		}
	}
	switch s := p.arguments(scratch, at); {
	case p.Segmented:
		return p.sortSegments(stream, &s, p.batch(scratch, at.Offsets))
	case p.runs > 0:
		return p.sortRuns(stream, &s)
	case p.lowBits > 0:
		return p.sortDigits(stream, s)
	default:
		return p.sortBuckets(stream, &s)
	}
}

// A launch for a list that is usually short gets this many blocks for each resident one. They loop.
const digitFinishWaves, oversizeFinishWaves = 2, 4

// sortRuns sorts a small input: each run on its own, then all of them together.
func (p *Plan) sortRuns(stream *engine.Stream, s *kernels.RadixSort) error {
	if err := p.finish(stream, p.runs, s, false); err != nil || p.runs == 1 {
		return err
	}
	return p.kernels.Interleave(stream, gpu.DivideUp(p.N, p.kernels.InterleaveKeys()), *s)
}

// sortDigits is a least-significant-digit sort in two passes: by the low bits, from the
// input to the spare, and then by the rest, from there to the output. Each pass is one
// level, which always moves Spare to Output, so the first gets its arrays under those names.
func (p *Plan) sortDigits(stream *engine.Stream, s kernels.RadixSort) error {
	const spare, output = kernels.RadixPlaceSpare, kernels.RadixPlaceOutput
	input := s.Start
	s.Start, s.Injective = spare, false
	low, high := s, s
	low.KeepKeys, low.Order.Mask = true, 1<<p.lowBits-1
	low.Keys.At[spare], low.Keys.At[output] = s.Keys.At[input], s.Keys.At[spare]
	low.Values.At[spare], low.Values.At[output] = s.Values.At[input], s.Values.At[spare]
	high.Order.Mask >>= p.lowBits
	high.Order.Shift += uint32(p.lowBits)
	if err := p.sortBuckets(stream, &low); err != nil {
		return err
	}
	return p.sortBuckets(stream, &high)
}

// sortBuckets partitions the input until every bucket fits a block, and finishes
// the buckets.
func (p *Plan) sortBuckets(stream *engine.Stream, s *kernels.RadixSort) error {
	if err := p.kernels.Sample(stream, 1+p.sampleCount()/p.kernels.PlacedKeys(), *s, 0); err != nil {
		return err
	}
	for level, buckets := 0, 1; level < p.launched; level++ {
		if err := p.partition(stream, s, level, buckets); err != nil {
			return err
		}
		buckets = min(buckets*p.binLimit, p.mostBuckets())
	}
	// A level with a bin for each ordinal leaves none after it.
	if p.launched == 0 || s.Order.Mask >= uint64(p.binLimit) {
		if err := p.kernels.Drain(stream, p.drainBlocks(), *s, uint32(p.launched)); err != nil {
			return err
		}
	}

	// A block for each job is faster than fewer that loop, but a digit seldom leaves any.
	jobs := gpu.DivideUp(p.N, p.meanBucket)
	if p.lowBits > 0 {
		jobs = min(jobs, digitFinishWaves*p.resident())
	}
	if err := p.finish(stream, jobs, s, false); err != nil || p.jobLimit == p.oversizeLimit {
		return err
	}
	return p.finish(stream, min(jobs/2, oversizeFinishWaves*p.resident()), s, true)
}

// partition enqueues the passes of a level that has at most so many buckets.
// The first level's sample has been taken.
func (p *Plan) partition(stream *engine.Stream, s *kernels.RadixSort, level, buckets int) error {
	k, blocks := p.kernels, int(s.MostShares[min(level, 1)])
	count := k.Histogram
	switch {
	case level > 0:
		if err := k.Sample(stream, buckets, *s, uint32(level)); err != nil {
			return err
		}
	case s.CensusLimit > 0:
		count = k.Census
	}
	if err := count(stream, blocks, *s, uint32(level)); err != nil {
		return err
	}
	if level == 0 {
		blocks++ // for the scan
	} else if err := k.Scan(stream, buckets, *s, uint32(level)); err != nil {
		return err
	}
	switch {
	case p.carried == 8:
		return k.ScatterWide(stream, blocks, *s, uint32(level))
	case p.stable:
		return k.ScatterStable(stream, blocks, *s, uint32(level))
	default:
		return k.ScatterUnstable(stream, blocks, *s, uint32(level))
	}
}

// finish enqueues the finish of the ordinary jobs, or of the oversize ones.
func (p *Plan) finish(stream *engine.Stream, blocks int, s *kernels.RadixSort, oversize bool) error {
	k, limit := p.kernels, p.jobLimit
	if oversize {
		limit = p.oversizeLimit
	}
	stable, unstable := k.FinishHugeStable, k.FinishHugeUnstable
	switch limit {
	case p.small:
		stable, unstable = k.FinishSmallStable, k.FinishSmallUnstable
	case p.large:
		stable, unstable = k.FinishLargeStable, k.FinishLargeUnstable
	}
	if p.stable {
		return stable(stream, blocks, *s, oversize)
	}
	return unstable(stream, blocks, *s, oversize)
}

// gatherValues puts each value array in the order of the sorted index.
func (p *Plan) gatherValues(stream *engine.Stream, scratch driver.DevicePtr, values []call.Operand) error {
	gathered := p.parts.gathered.In(scratch)
	index := kernels.GatherIntegers{At: p.parts.index.In(scratch), Size: uint32(p.carried)}
	for i := range values {
		v := &values[i]
		arrays := kernels.GatherArrays{To: gathered, From: v.Addr, Index: index, Count: kernels.GatherLength{Most: uint64(p.N)}, Size: uint64(v.Size), Limit: uint64(p.N)}
		if err := p.gather.Enqueue(stream, arrays); err != nil {
			return err
		}
		if err := stream.CopyOnDevice(v.Addr, gathered, p.N*v.Size); err != nil {
			return err
		}
	}
	return nil
}

package gpuradix

import "github.com/ptxsort/ptxsort/internal/gpu"

// parts are where in scratch a sort keeps everything besides the caller's arrays.
type parts struct {
	zeros                  gpu.Part // stand for the keys of an argsort by no bits
	sortedKeys             gpu.Part // of an argsort, which leaves its input alone
	index, gathered        gpu.Part // the order of values that go by index, and room for the widest
	spareKeys, spareValues gpu.Part

	// The work lists of ptx/radix/sort.cuh.
	buckets                 [2]gpu.Part
	extents, census, tables gpu.Part
	shares, sample          gpu.Part
	jobs, oversizeJobs      gpu.Part
	state                   gpu.Part // last, so that a segmented sort clears it with what follows
}

// layOut states the sort's scratch.
func (p *Plan) layOut() {
	spare := func(size int) gpu.Part {
		if p.runs == 1 || size == 0 { // a single run goes straight to its output
			return gpu.Part{}
		}
		return p.Add(p.N * size)
	}
	if p.IndexBytes > 0 {
		p.parts.sortedKeys = spare(p.Order.Bytes)
	}
	if p.GatheredBytes > 0 {
		p.parts.index, p.parts.gathered = p.Add(p.N*p.carried), p.Add(p.N*p.GatheredBytes)
	}
	p.parts.spareValues, p.parts.spareKeys = spare(p.carried), spare(p.Order.Bytes)
	if p.runs == 0 {
		p.layOutLevels()
	}
}

// layOutLevels sizes the work lists for the worst of inputs.
func (p *Plan) layOutLevels() {
	k := p.kernels

	// A bucket's table has a row of splitters, and a row of counts for each chunk
	// and for each group of chunks. Its first of each has MinBins entries for
	// every oversize job's worth of keys, at most. All buckets together have no
	// more further chunks than there are shares.
	buckets, moreChunks := p.mostBuckets(), p.mostShares()
	const splitter, groupCount, chunkCount, rounding = 8, 8, 4, 4
	tableBytes := (p.binLimit+buckets*k.MinBins())*(splitter+groupCount+chunkCount) +
		p.binLimit*(moreChunks*chunkCount+moreChunks/k.ChunkGroup()*groupCount) + buckets*rounding
	// Two neighbouring jobs would not fit one, unless a larger bucket or the end
	// of a bucket lies between them. Parts are at least half full.
	jobs := 3*gpu.DivideUp(p.N, p.jobLimit) + 2*buckets*k.MaxLevels() + p.listed

	p.parts.buckets = [2]gpu.Part{p.Add(buckets * k.BucketBytes()), p.Add(buckets * k.BucketBytes())}
	p.parts.extents = p.Add((buckets + moreChunks) * k.ExtentBytes())
	p.parts.shares, p.parts.sample = p.Add((buckets+moreChunks)*k.ShareBytes()), p.Add(p.sampleCount()*splitter)
	p.parts.census = p.Add(p.censusCells() * p.firstShares())
	p.parts.tables = p.Add(tableBytes)
	p.parts.jobs = p.Add(jobs * k.JobBytes())
	p.parts.oversizeJobs = p.Add(p.N / p.jobLimit * k.JobBytes())
	p.parts.state = p.Add(k.StateBytes())
}

// mostBuckets bounds the buckets of any one level.
func (p *Plan) mostBuckets() int {
	if p.listed == 0 && p.binsAreOrdinals() {
		return 1
	}
	return p.N / p.oversizeLimit // each is too large for a job
}

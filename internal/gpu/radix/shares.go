package gpuradix

import (
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/gpu"
)

// This file sizes the work of a level's blocks, which ptx/radix/share.cuh divides among them.

const (
	// Up to this many tiles for each multiprocessor, a second block of the drain there would
	// slow the first, and shorten its runs.
	loneBlockTiles = 4

	// In the later levels of an uneven input, some keys cost more than others. So each
	// block gets up to mostWaves shares, if they are still longShare tiles long.
	mostWaves, longShare = 10, 12

	// The input's sample has samplesPerBin keys for each bin that splitters may get, of which
	// there are up to binsPerBucket for each that even keys need. It has at least leastSample.
	samplesPerBin, binsPerBucket, leastSample = 8, 3, 256

	// The census may take 1/censusShare of the data's size, and censusAllowance bytes more.
	censusShare, censusAllowance = 20, 1 << 20
)

// tile is how many keys the scatter takes at a time.
func (p *Plan) tile() int {
	if p.carried == 8 {
		return p.kernels.WideScatterTile()
	}
	return p.kernels.ScatterTile()
}

func (p *Plan) tiles() int { return gpu.DivideUp(p.N, p.tile()) }

// leastShare is the fewest keys that are worth a block of their own.
func (p *Plan) leastShare() int { return p.tile() / 2 }

// usefulBlocks is the most that the keys give work to, and one that scans meanwhile.
func (p *Plan) usefulBlocks() int { return gpu.DivideUp(p.N, p.leastShare()) + 1 }

// resident is how many blocks of the drain run at once.
func (p *Plan) resident() int { return p.processors * p.kernels.PartitionBlocks() }

// levelBlocks is how many blocks work on a level at once. Only the drain may have several on a multiprocessor.
func (p *Plan) levelBlocks() int {
	blocks := p.resident()
	if p.launched > 0 || p.levels == 1 && p.tiles() <= loneBlockTiles*p.processors {
		blocks = p.processors
	}
	return min(blocks, p.usefulBlocks())
}

// firstShares is the most that the first level is cut into. Each costs a start and partial sectors.
func (p *Plan) firstShares() int { return max(p.levelBlocks()-1, 1) }

// laterShares is the same for any other level.
func (p *Plan) laterShares() int {
	blocks := p.levelBlocks()
	return blocks * max(1, min(p.tiles()/longShare/blocks, mostWaves))
}

// mostShares bounds those, whichever levels are launched.
func (p *Plan) mostShares() int {
	return max(min(p.resident(), p.usefulBlocks()), min(p.tiles()/longShare, mostWaves*p.resident()))
}

// drainBlocks is the drain's grid.
func (p *Plan) drainBlocks() int { return min(p.resident(), p.laterShares()) }

// sampleCount is the keys in the input's sample, or 0 if the first level cannot have splitters.
func (p *Plan) sampleCount() int {
	if p.Segmented || p.lowBits > 0 || p.Order.Bytes == 1 || p.binsAreOrdinals() {
		return 0
	}
	bins := min(p.binLimit, binsPerBucket*gpu.DivideUp(p.N, p.meanBucket))
	return max(leastSample, samplesPerBin<<bits.Len(uint(bins-1)))
}

// censusCells is the most slices that a census may count, or 0 for no census. Each
// takes a byte for every chunk.
func (p *Plan) censusCells() int {
	if p.levels != 2 || p.launched == 0 {
		return 0 // also with the caller's segments, which skip the level that would count
	}
	bytes := p.N*(p.Order.Bytes+p.carried)/censusShare + censusAllowance
	return min(p.kernels.CensusCells(), p.binLimit*p.binLimit, bytes/p.firstShares())
}

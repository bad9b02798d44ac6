package cpuradix

import (
	"math/bits"
	"slices"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

const (
	// insertionLimit is the most rows for which insertion beats counting.
	insertionLimit = 24

	// spareBits is how many bits beyond log2(n) the counting passes cover. They
	// leave about one evenly spread key in 2^spareBits tied with its neighbour.
	spareBits = 5
)

// finish sorts data, which is out of order, by the bits of mask. It overwrites
// spare.
//
// n keys are mostly told apart by their leading log2(n) bits and a few more, so
// it orders by those in at most two passes, whatever the key's width, and then
// repairs the few runs that they leave out of order.
func finish[W keybits.Word, P payload](c *counters[uint32], data, spare rows[W, P], mask uint64) {
	n := len(data.ranks)
	if n <= insertionLimit {
		insertionSort(data, mask)
		return
	}
	if fallsStrictly(data.ranks, mask) { // with no ties, reversing is stable
		slices.Reverse(data.ranks)
		slices.Reverse(data.payloads)
		return
	}
	s := spanOf(data.ranks, mask)
	lo, hi := s.bits()
	logN := bits.Len(uint(n - 1))
	widest := min(logN, maxDigitBits) // wider digits have more counters than keys
	if hi-lo <= widest {
		countingPass(spare, data, c, s.digit(lo, hi))
		spare.copyTo(data)
		return
	}
	cut := lo
	if hi-lo > 2*widest {
		cut = hi - min(logN+spareBits, 2*widest)
	}
	countingPass(spare, data, c, s.digit(cut, (cut+hi)/2))
	countingPass(data, spare, c, s.digit((cut+hi)/2, hi))
	if cut > lo {
		repair(c, data, spare, mask, s.least, cut)
	}
}

// countingPass writes src to dst in the stable order of d.
func countingPass[W keybits.Word, P payload](dst, src rows[W, P], c *counters[uint32], d digit) {
	count(c, src.ranks, d)
	c.toPositions(d)
	scatter(dst, src, c, d)
}

// repair completes the sort of data that is in order of (rank-base)>>cut.
func repair[W keybits.Word, P payload](c *counters[uint32], data, spare rows[W, P], mask, base uint64, cut int) {
	ranks := data.ranks
	prefix := func(i int) uint64 { return (uint64(ranks[i])&mask - base) >> (cut & 63) }
	for i := nextDescent(ranks, 1, mask); i < len(ranks); {
		lo, hi, run := i-1, i+1, prefix(i)
		for lo > 0 && prefix(lo-1) == run {
			lo--
		}
		for hi < len(ranks) && prefix(hi) == run {
			hi++
		}
		finish(c, data.slice(lo, hi), spare.slice(lo, hi), mask)
		i = nextDescent(ranks, hi, mask)
	}
}

// nextDescent returns the first place, from i >= 1 on, where a rank is lower
// than the one before it, or else len(ranks).
//
//go:noinline
func nextDescent[W keybits.Word](ranks []W, i int, mask uint64) int {
	previous := ranks[i-1] & W(mask)
	for j, rank := range ranks[i:] {
		if rank &= W(mask); rank < previous {
			return i + j
		}
		previous = rank
	}
	return len(ranks)
}

func fallsStrictly[W keybits.Word](ranks []W, mask uint64) bool {
	for i := 1; i < len(ranks); i++ {
		if ranks[i]&W(mask) >= ranks[i-1]&W(mask) {
			return false
		}
	}
	return true
}

func insertionSort[W keybits.Word, P payload](data rows[W, P], mask uint64) {
	ranks, payloads := data.ranks, data.payloads[:len(data.ranks)]
	for i := 1; i < len(ranks); i++ {
		rank, payload, at := ranks[i], payloads[i], i
		for ; at > 0 && rank&W(mask) < ranks[at-1]&W(mask); at-- {
			ranks[at], payloads[at] = ranks[at-1], payloads[at-1]
		}
		ranks[at], payloads[at] = rank, payload
	}
}

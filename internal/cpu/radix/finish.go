package cpuradix

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

const (
	// insertionLimit is the most rows for which insertion is quickest.
	insertionLimit = 12

	// spareBits is how many bits a finish covers beyond those that tell most ranks
	// apart. They leave about one in 2^spareBits tied with its neighbour.
	spareBits = 5

	// maxJoined is the most rows whose ranks are joined to their positions.
	maxJoined = 1 << 13

	// maxPasses is the most counting passes before a repair.
	maxPasses = 4
)

// A workspace is the memory in which one core finishes rows.
type workspace struct {
	counters counters[uint32]
	words    [2 * maxJoined]uint64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// fitsFinish reports whether the rows are few enough for finish.
func (j job[W, P]) fitsFinish() bool {
	return j.home.bytes() <= cacheBytes && (len(j.home.ranks) <= maxJoined || !simd.Has[W]())
}

// finish sorts rows that fit in the cache.
//
// n ranks are mostly told apart by their leading log2(n) bits and a few more. So it
// orders by those, whatever the width, and then repairs the few runs that they leave
// out of order.
func (j job[W, P]) finish(w *workspace) {
	src, _ := j.sides()
	n := len(src.ranks)
	if n <= insertionLimit {
		j.copyBack(nil)
		insertionSort(j.home, j.mask)
		return
	}
	if fallsStrictly(src.ranks, j.mask) { // with no ties, reversing is stable
		j.copyBack(nil)
		slices.Reverse(j.home.ranks)
		slices.Reverse(j.home.payloads)
		return
	}
	s := simd.SpanOf(src.ranks, j.mask)
	lo, hi := s.Bits()
	logN := bits.Len(uint(n - 1))
	widest := min(logN, maxDigitBits) // wider digits have more counters than keys
	cut := lo                         // the bits below it are ignored
	if hi-lo > widest {
		cut = max(lo, min(spread(src.ranks, j.mask), hi)-logN-spareBits)
	}
	switch {
	case hi-lo <= widest || n > maxJoined || !simd.Has[uint32]():
		passes := min((hi-cut+widest-1)/widest, maxPasses)
		if hi-lo <= passes*widest {
			cut = lo
		}
		cut = max(cut, hi-passes*widest)
		for pass := range passes {
			src, dst := j.sides()
			countingPass(dst, src, &w.counters, digitOf(s, cut+(hi-cut)*pass/passes, cut+(hi-cut)*(pass+1)/passes))
			j.away = !j.away
		}
	case hi-cut+logN <= 32:
		cut = max(lo, hi+logN-32)
		sortJoined[uint32](&j, w, simd.Joint{Mask: j.mask, Least: s.Least, Cut: cut, PositionBits: logN})
	default:
		cut = max(lo, hi+logN-64)
		sortJoined[uint64](&j, w, simd.Joint{Mask: j.mask, Least: s.Least, Cut: cut, PositionBits: logN})
	}
	j.copyBack(nil)
	if cut > lo {
		j.repair(w, s.Least, cut)
	}
}

// spread estimates the length in bits of a range that would hold the ranks, if they were
// everywhere as dense as they typically are. Floats, for one, crowd into a few exponents.
//
// In an even range, the third closest of 16 pairs lies about a tenth of it apart. The
// estimate errs by a bit or two on the long side, so that even ranks seldom look crowded.
func spread[W keybits.Word](ranks []W, mask uint64) int {
	const pairs = 16
	step := len(ranks) / (2 * pairs)
	if step < 2 {
		return 64
	}
	first, second, third := ^W(0), ^W(0), ^W(0)
	for i := range pairs {
		a, b := ranks[i*step]&W(mask), ranks[(2*pairs-1-i)*step]&W(mask)
		gap := max(a, b) - min(a, b) - 1 // equal ranks need no telling apart
		first, gap = min(first, gap), max(first, gap)
		second, gap = min(second, gap), max(second, gap)
		third = min(third, gap)
	}
	return bits.Len64(uint64(third)) + 4
}

// sortJoined moves the rows to the other side, in the order of words of type J that
// hold their leading bits and their positions.
func sortJoined[J uint32 | uint64, W keybits.Word, P payload](j *job[W, P], w *workspace, joint simd.Joint) {
	src, dst := j.sides()
	n := len(src.ranks)
	room := (*[2 * maxJoined]J)(unsafe.Pointer(&w.words))
	words, spare := room[:n], room[n:2*n]
	simd.Join(words, src.ranks, joint, 0)
	simd.Sort(words, spare, words, 0, ^J(0))
	fetch(dst, src, words, 1<<joint.PositionBits-1)
	j.away = !j.away
}

//go:noinline
func fetch[J uint32 | uint64, W keybits.Word, P payload](dst, src rows[W, P], words []J, positionMask J) {
	ranks, payloads, from := dst.ranks[:len(words)], dst.payloads[:len(words)], src.payloads[:len(src.ranks)]
	for i, word := range words {
		ranks[i], payloads[i] = src.ranks[word&positionMask], from[word&positionMask]
	}
}

// countingPass writes src to dst in the stable order of d.
func countingPass[W keybits.Word, P payload](dst, src rows[W, P], c *counters[uint32], d digit) {
	clear(c[:d.values()])
	count(c, src.ranks, d)
	c.toPositions(d)
	scatter(dst, src, c, d)
}

// repair completes the sort of rows at home that are in order of (rank-base)>>cut.
func (j job[W, P]) repair(w *workspace, base uint64, cut int) {
	ranks := j.home.ranks
	prefix := func(i int) uint64 { return (uint64(ranks[i])&j.mask - base) >> (cut & 63) }
	for i := simd.NextDescent(ranks, 1, j.mask); i < len(ranks); {
		lo, hi, run := i-1, i+1, prefix(i)
		for lo > 0 && prefix(lo-1) == run {
			lo--
		}
		for hi < len(ranks) && prefix(hi) == run {
			hi++
		}
		if hi-lo <= insertionLimit {
			insertionSort(j.home.slice(lo, hi), j.mask)
		} else {
			job[W, P]{home: j.home.slice(lo, hi), spare: j.spare.slice(lo, hi), mask: j.mask}.finish(w)
		}
		i = simd.NextDescent(ranks, hi, j.mask)
	}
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

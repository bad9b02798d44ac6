package arrowsort

import (
	"math"
	"sync/atomic"
	"unsafe"
)

// A move takes elements [lo, hi) of chunk k to position to of the output.
type move struct{ to, k, lo, hi int }

// A mover is given many moves at once, so that their cache misses can overlap.
type mover func([]move)

// gatherRanges gathers rows that offsets of type O delimit, among the size(k)
// elements of chunk k. It writes the new offsets, and has the elements moved by
// what prepare returns for their number.
func gatherRanges[O int32 | int64](g *gatherer, size func(k int) int, prepare func(elements int) mover) error {
	in, out := g.from.values, allocate[O](g, len(g.rows)+1)
	starts := make([]int, blockCount(len(g.rows))+1)
	var outside atomic.Bool
	err := eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		elements := 0
		for _, row := range g.rows[lo:hi] {
			k, i := g.from.locate(int(row))
			first, end := *element[O](in[k], i), *element[O](in[k], i+1)
			if !inside(first, end, size(k)) {
				outside.Store(true)
			}
			elements += int(end - first)
		}
		starts[lo/blockRows+1] = elements
	})
	if err != nil {
		return err
	}
	if outside.Load() {
		return errOutside
	}
	for block := 1; block < len(starts); block++ {
		starts[block] += starts[block-1]
	}
	total := starts[len(starts)-1]
	if unsafe.Sizeof(O(0)) == 4 && total > math.MaxInt32 {
		return errOverflow
	}
	out[len(g.rows)] = O(total)
	carryOut := prepare(total)
	return eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		to, moves := starts[lo/blockRows], make([]move, 256)
		for ; lo < hi; lo += len(moves) {
			moves = moves[:min(len(moves), hi-lo)]
			for j := range moves {
				k, i := g.from.locate(int(g.rows[lo+j]))
				first, end := int(*element[O](in[k], i)), int(*element[O](in[k], i+1))
				moves[j] = move{to, k, first, end}
				out[lo+j], to = O(to), to+end-first
			}
			carryOut(moves)
		}
	})
}

func gatherBytes[O int32 | int64](g *gatherer) error {
	in := g.from.chars
	return gatherRanges[O](g, func(k int) int { return len(in[k]) }, func(bytes int) mover {
		out := allocate[uint8](g, bytes)
		return func(moves []move) {
			// Copies branch on their length, and so would wait for memory one by one.
			for _, m := range moves {
				if m.lo < m.hi {
					out[m.to] = in[m.k][m.lo]
				}
			}
			for _, m := range moves {
				copy(out[m.to:], in[m.k][m.lo:m.hi])
			}
		}
	})
}

func gatherLists[O int32 | int64](g *gatherer) error {
	child := g.from.children[0]
	var rows []uint64
	err := gatherRanges[O](g, func(k int) int { return child.chunks[k].rows() }, func(elements int) mover {
		rows = make([]uint64, elements)
		return func(moves []move) {
			for _, m := range moves {
				number(rows[m.to:][:m.hi-m.lo], child.chunks[m.k].start+m.lo)
			}
		}
	})
	if err != nil {
		return err
	}
	return g.child(child, rows)
}

func (g *gatherer) fixedSizeLists(size int) error {
	rows := make([]uint64, len(g.rows)*size)
	err := eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		for j := lo; j < hi; j++ {
			number(rows[j*size:][:size], int(g.rows[j])*size)
		}
	})
	if err != nil {
		return err
	}
	return g.child(g.from.children[0], rows)
}

// number fills rows with first and its successors.
func number(rows []uint64, first int) {
	for i := range rows {
		rows[i] = uint64(first + i)
	}
}

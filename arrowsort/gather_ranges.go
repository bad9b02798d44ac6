package arrowsort

import (
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ptxsort/ptxsort/internal/cpu/gather"
)

// A mover copies a batch of rows. Row j begins at element firsts[j] of the chunk
// places[j].k, and goes to the output's elements from offsets[j] on. The last one
// goes up to end.
type mover[O int32 | int64] func(places []place, firsts, offsets []O, end O)

// gatherRanges gathers rows that offsets of type O delimit, among the elements of
// their chunks. It writes the new offsets, and has the elements moved by what
// prepare returns for their number, which takes so many bytes for each.
func gatherRanges[O int32 | int64](g *gatherer, elementBytes int, prepare func(elements int) mover[O]) error {
	// The one pass over the input's offsets leaves each row's length in out.
	out, firsts := allocate[O](g, len(g.rows)+1), make([]O, len(g.rows))
	starts := make([]int, (len(g.rows)+batchRows-1)/batchRows+1)
	var outside atomic.Bool
	err := g.eachBatch(func(lo int, places []place) {
		in, firsts, lengths, elements := g.from.values, firsts[lo:][:len(places)], out[lo:][:len(places)], 0
		for j, p := range places {
			firsts[j], lengths[j] = *element[O](in[p.k], p.i), *element[O](in[p.k], p.i+1)
		}
		for j, p := range places {
			if !inside(firsts[j], lengths[j], g.from.elementCounts[p.k]) {
				outside.Store(true)
			}
			lengths[j] -= firsts[j]
			elements += int(lengths[j])
		}
		starts[lo/batchRows+1] = elements
	})
	if err != nil {
		return err
	}
	if outside.Load() {
		return errOutside
	}
	for batch := 1; batch < len(starts); batch++ {
		starts[batch] += starts[batch-1]
	}
	total := starts[len(starts)-1]
	if unsafe.Sizeof(O(0)) == 4 && total > math.MaxInt32 {
		return errOverflow
	}
	if err := g.spend(total * elementBytes); err != nil {
		return err
	}
	out[len(g.rows)] = O(total)
	move := prepare(total)
	return g.eachBatch(func(lo int, places []place) {
		out, to := out[lo:][:len(places)], O(starts[lo/batchRows])
		for j, length := range out {
			out[j], to = to, to+length
		}
		move(places, firsts[lo:][:len(places)], out, to)
	})
}

func gatherBytes[O int32 | int64](g *gatherer) error {
	return gatherRanges(g, 1, func(bytes int) mover[O] {
		out := allocate[uint8](g, bytes)
		return func(places []place, firsts, offsets []O, end O) {
			copyStrings(out[:end], g.from.chars, places, firsts, offsets)
		}
	})
}

// copyStrings is the [mover] of bytes. The last string ends where out does.
//
// A copy of any length branches on it, and after each wrong guess would wait for
// memory alone. So short strings are copied as a fixed number of bytes, and the
// next string overwrites the excess.
func copyStrings[O int32 | int64](out []byte, in [][]byte, places []place, firsts, offsets []O) {
	const short = 64
	for j, p := range places {
		from, to := in[p.k][firsts[j]:], out[offsets[j]:]
		length := len(to)
		if j+1 < len(offsets) {
			length = int(offsets[j+1] - offsets[j])
		}
		if length <= short && len(from) >= short && len(to) >= short {
			bytes := [short]byte(from)
			*(*[short]byte)(to) = bytes
		} else {
			copy(to, from[:length])
		}
	}
}

func gatherLists[O int32 | int64](g *gatherer) error {
	child := g.from.children[0]
	var rows []uint64
	err := gatherRanges(g, arrow.Uint64SizeBytes, func(elements int) mover[O] {
		rows = make([]uint64, elements)
		return func(places []place, firsts, offsets []O, end O) {
			for j, p := range slices.Backward(places) {
				gather.Count(rows[offsets[j]:end], child.chunks[p.k].start+int(firsts[j]))
				end = offsets[j]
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
			gather.Count(rows[j*size:][:size], int(g.rows[j])*size)
		}
	})
	if err != nil {
		return err
	}
	return g.child(g.from.children[0], rows)
}

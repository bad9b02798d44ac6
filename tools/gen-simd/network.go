package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// network emits the kernel that sorts a few hundred keys without a branch on any. It
// picks the lowest matrix of vectors that holds them, and pads that with the greatest key.
func (t target) network() {
	t.begin("network", "func(dst, src *byte, n int)")
	dst, src, n := argument("dst"), argument("src"), argument("n")
	slots := t.spillSlots(slices.Max(t.heights))
	t.prepareNetwork()
	for _, height := range t.heights[:len(t.heights)-1] {
		CMPQ(n, U32(height*t.lanes()))
		JLE(LabelRef(fmt.Sprint("height", height)))
	}
	for i, height := range slices.Backward(t.heights) {
		Label(fmt.Sprint("height", height))
		whole := 0 // the rows that are sure to be full
		if i > 0 {
			whole = t.heights[i-1]
		}
		m := newMatrix(t, height, slots)
		m.load(src, n, whole)
		m.sort()
		m.store(dst, n, whole)
		end()
	}
}

// sort is a bitonic sort in which the keys count down the columns, so that most steps
// compare whole rows, and need no shuffle.
func (m *matrix) sort() {
	Comment("Sort each column.")
	m.sortColumns(m.rows)
	for distance := m.lanes() / 2; distance > 0; distance /= 2 {
		Comment(fmt.Sprintf("Merge into runs of %d columns.", m.lanes()/distance))
		m.mergeAcross(distance)
		m.mergeDown(m.rows)
	}
	Comment("Turn the columns into rows.")
	for distance := 1; distance < m.lanes(); distance *= 2 {
		even, odd := alternate(m.rows)
		for i := range even {
			m.transpose(even[i], odd[i], distance)
		}
		m.rows = slices.Concat(even, odd)
	}
}

// sortColumns is Batcher's odd-even merge sort.
func (m *matrix) sortColumns(rows []*row) {
	if half := len(rows) / 2; half > 0 {
		m.sortColumns(rows[:half])
		m.sortColumns(rows[half:])
		copy(rows, m.mergeOddEven(rows[:half], rows[half:]))
	}
}

// mergeOddEven returns the rows of two sorted runs in their merged order.
func (m *matrix) mergeOddEven(a, b []*row) []*row {
	if len(a)*len(b) <= 1 {
		if len(a)*len(b) == 1 {
			m.exchange(a[0], b[0])
		}
		return slices.Concat(a, b)
	}
	evenA, oddA := alternate(a)
	evenB, oddB := alternate(b)
	even, odd := m.mergeOddEven(evenA, evenB), m.mergeOddEven(oddA, oddB)
	merged := []*row{even[0]}
	for even = even[1:]; len(even) > 0 && len(odd) > 0; even, odd = even[1:], odd[1:] {
		m.exchange(odd[0], even[0])
		merged = append(merged, odd[0], even[0])
	}
	return slices.Concat(merged, even, odd)
}

func alternate(rows []*row) (even, odd []*row) {
	var sides [2][]*row
	for i, r := range rows {
		sides[i%2] = append(sides[i%2], r)
	}
	return sides[0], sides[1]
}

// mergeAcross makes the steps of a bitonic merge that compare different columns. Each
// run, whose columns lie 2*distance lanes apart, meets the reverse of the one that
// starts distance lanes on. That leaves each key in its column, and the columns bitonic.
//
// A row is paired with its mirror image. Each transposition of the pair brings the
// next step's partners face to face, and the last one parts the two rows again.
func (m *matrix) mergeAcross(distance int) {
	const together = 4 // pairs whose steps are interleaved, to hide their latency
	for first := 0; first < len(m.rows)/2; first += together {
		each := func(step func(a, b *row)) {
			for i := first; i < min(first+together, len(m.rows)/2); i++ {
				step(m.rows[i], m.rows[len(m.rows)-1-i])
			}
		}
		each(func(_, b *row) { m.flip(b, m.lanes()-distance) })
		for d := m.lanes() / 2; d >= distance; d /= 2 {
			each(m.exchange)
			each(func(a, b *row) { m.transpose(a, b, d) })
		}
	}
}

// mergeDown sorts columns that are bitonic.
func (m *matrix) mergeDown(rows []*row) {
	if len(rows)%2 == 1 {
		m.sortColumns(rows)
		return
	}
	half := len(rows) / 2
	for i := range half {
		m.exchange(rows[i], rows[half+i])
	}
	m.mergeDown(rows[:half])
	m.mergeDown(rows[half:])
}

func (m *matrix) load(src, n GPVirtual, whole int) {
	m.eachRow(src, n, whole, func(r *row, at Mem, mask Register) {
		if mask == nil {
			m.move(at, r.register)
		} else {
			m.loadMasked(at, mask, r.register, m.free)
		}
		m.bias(r.register)
	})
}

func (m *matrix) store(dst, n GPVirtual, whole int) {
	m.eachRow(dst, n, whole, func(r *row, at Mem, mask Register) {
		m.bias(r.register)
		if mask == nil {
			m.move(r.register, at)
		} else {
			m.storeMasked(r.register, mask, at)
		}
	})
}

// eachRow visits the rows with their places in an array of n keys and, unless they are
// among the first whole ones, the masks of their lanes that lie within it.
func (m *matrix) eachRow(array, n GPVirtual, whole int, visit func(r *row, at Mem, mask Register)) {
	for i, r := range m.rows {
		m.fetch(r)
		var mask Register
		if i == whole {
			m.pastEnd(n, i*m.lanes(), m.reserved)
		} else if i > whole {
			m.add(repeated(m.width, m.lanes()), m.reserved, m.reserved)
		}
		if i >= whole {
			mask = m.negative(m.reserved)
		}
		visit(r, Mem{Base: array, Disp: i * m.bytes()}, mask)
	}
}

// pastEnd sets each lane of v to how far it lies past the end of n keys, if v begins
// at key first. So the lanes within the keys are negative.
func (t target) pastEnd(n GPVirtual, first int, v Register) {
	distance := GP64()
	MOVQ(U32(first), distance)
	SUBQ(n, distance)
	t.broadcast(distance, v)
	t.add(t.laneNumbers(), v, v)
}

// Package segments reads and checks the offsets that cut an array into segments,
// and shares those among the cores.
package segments

import (
	"cmp"
	"fmt"
	"sort"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Offsets is an operand of integers in host memory. Segment i is the elements from
// At(i) up to At(i+1).
type Offsets call.Operand

// Of returns the offsets of a call, or nil if it has none.
func Of(a *call.Args) *Offsets {
	if !a.Offsets.Given() {
		return nil
	}
	return (*Offsets)(&a.Offsets)
}

// Count returns the number of segments.
func (o *Offsets) Count() int { return max(o.Len-1, 0) }

// At returns offset i. It requires that Check has passed.
func (o *Offsets) At(i int) int { return (*call.Operand)(o).At(i) }

// Length returns the number of elements in segment i.
func (o *Offsets) Length(i int) int { return o.At(i+1) - o.At(i) }

// Load fills to with the offsets from first on, and returns it.
func (o *Offsets) Load(to []int, first int) []int {
	switch o.Size {
	case 1:
		load(to, call.Elements[uint8](o.Array)[first:])
	case 2:
		load(to, call.Elements[uint16](o.Array)[first:])
	case 4:
		load(to, call.Elements[uint32](o.Array)[first:])
	default:
		load(to, call.Elements[uint64](o.Array)[first:])
	}
	return to
}

func load[W keybits.Word](to []int, from []W) {
	for i, offset := range from[:len(to)] {
		to[i] = int(offset)
	}
}

// from returns the first segment that begins at or after an element, or Count.
func (o *Offsets) from(element int) int {
	return sort.Search(o.Count(), func(i int) bool { return o.At(i) >= element })
}

// Check describes the first offset that is negative, lies past n of the elements, or is less
// than the one before it.
func (o *Offsets) Check(n int, elements string) error {
	const grain = 1 << 16
	workers := parallel.Workers(o.Len, grain)
	errs := make([]error, workers)
	parallel.Ranges(workers, o.Len, func(w, lo, hi int) { errs[w] = o.check(max(lo-1, 0), hi, n, elements) })
	return cmp.Or(errs...)
}

// rise reports whether the offsets never decrease, and end at most at limit.
func rise[W keybits.Word](offsets []W, limit uint64) bool {
	var previous W
	for _, offset := range offsets {
		if offset < previous {
			return false
		}
		previous = offset
	}
	return uint64(previous) <= limit
}

func (o *Offsets) check(lo, hi, n int, elements string) error {
	limit := min(uint64(n), (*call.Operand)(o).Greatest())
	if o.Size == 4 && rise(call.Elements[uint32](o.Array)[lo:hi], limit) || o.Size == 8 && rise(call.Elements[uint64](o.Array)[lo:hi], limit) {
		return nil
	}
	var previous uint64
	sign := ^(*call.Operand)(o).Greatest() // and the bits above it
	for i := lo; i < hi; i++ {
		offset := (*call.Operand)(o).Uint(i)
		switch {
		case offset&sign != 0:
			return fmt.Errorf("offsets[%d] is %d, which is negative", i, int64(offset|sign))
		case offset > uint64(n):
			return fmt.Errorf("offsets[%d] is %d, past the end of %d %s", i, offset, n, elements)
		case offset < previous:
			return fmt.Errorf("offsets decrease: offsets[%d] is %d, after %d", i, offset, previous)
		}
		previous = offset
	}
	return nil
}

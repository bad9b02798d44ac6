// Package segments reads and checks the offsets that cut an array into segments,
// and shares those among the cores.
package segments

import (
	"fmt"
	"sort"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Offsets is an array of Len integers in host memory. Segment i is the elements
// from At(i) up to At(i+1).
type Offsets struct {
	Data   unsafe.Pointer
	Len    int
	Size   int // bytes an offset
	Signed bool
}

// Count returns the number of segments.
func (o Offsets) Count() int { return max(o.Len-1, 0) }

// At returns offset i. It requires that Check has passed.
func (o Offsets) At(i int) int { return int(o.bits(i)) }

// Length returns the number of elements in segment i.
func (o Offsets) Length(i int) int { return o.At(i+1) - o.At(i) }

func (o Offsets) bits(i int) uint64 {
	switch p := unsafe.Add(o.Data, i*o.Size); o.Size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
}

// from returns the first segment that begins at or after an element, or Count.
func (o Offsets) from(element int) int {
	return sort.Search(o.Count(), func(i int) bool { return o.At(i) >= element })
}

// Check describes the first offset that is negative, lies past n, or is less
// than the one before it.
func (o Offsets) Check(n int) error {
	const grain = 1 << 16
	workers := parallel.Workers(o.Len, grain)
	errs := make([]error, workers)
	parallel.Ranges(workers, o.Len, func(w, lo, hi int) { errs[w] = o.check(max(lo-1, 0), hi, n) })
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func (o Offsets) check(lo, hi, n int) error {
	var sign, previous uint64
	if o.Signed {
		sign = 1 << (8*o.Size - 1)
	}
	for i := lo; i < hi; i++ {
		offset := o.bits(i)
		switch {
		case offset&sign != 0:
			return fmt.Errorf("offsets[%d] is %d, which is negative", i, int64(offset|-sign))
		case offset > uint64(n):
			return fmt.Errorf("offsets[%d] is %d, past the end of %d keys", i, offset, n)
		case offset < previous:
			return fmt.Errorf("offsets decrease: offsets[%d] is %d, after %d", i, offset, previous)
		}
		previous = offset
	}
	return nil
}

// Package call describes one call of an operation, without its type parameters.
// The public packages fill in [Args], package op checks them, and both back ends
// read them.
package call

import (
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// Args are the arguments of a call. An operation leaves out the operands that it
// has no use for.
type Args struct {
	Keys          Operand   // in a merge, the output, with the inputs as its Runs
	Values        []Operand // move with the keys, and have their shape
	Other         Operand   // a second input of keys
	Result        Operand   // the keys that were chosen, or whatever else is computed
	Index         Operand   // positions among the keys
	Offsets       Operand   // cut the keys into segments
	ResultOffsets Operand   // cut the result likewise; the last is its length
	Table         *Table    // of a sort by columns

	// These hold one int each.
	Count               Operand // gets the length of the [Args.Results], which Values then are among
	Length, OtherLength Operand // bound the inputs; only those on the device reach a back end

	OffsetsAreLength bool // they were made from the Length

	Order      keybits.Order  // of keys that are not numbers, only the direction
	Comparison Comparison     // of package merge
	Family     *engine.Family // the kernels of a generated order
	K          int            // how many keys are wanted; with a Count, the most that new slices may have
	SetRule    SetRule        // of an operation on sets
	Reduction  Reduction      // of segments
	Upper      bool           // a search wants upper bounds
	Async      bool           // the host must not wait for the device

	Meter *progress.Meter // counts each key twice
}

// A Comparison is the part of a merge that needs the keys' type.
type Comparison interface {
	// Less compares two keys, in ascending order.
	Less(a, b unsafe.Pointer) bool
	// OnCPU merges, or sorts in place.
	OnCPU(ctx context.Context, a *Args) error
}

// Operands yields the operands that were given.
func (a *Args) Operands(yield func(*Operand) bool) {
	for o := range a.Columns {
		if !yield(o) {
			return
		}
	}
	for _, o := range [...]*Operand{&a.Other, &a.Result, &a.Index, &a.Offsets, &a.ResultOffsets, &a.Count, &a.Length, &a.OtherLength} {
		if o.Given() && !yield(o) {
			return
		}
	}
	if a.Table != nil {
		a.Table.operands(yield)
	}
}

// Columns yields the keys, and then each array of values.
func (a *Args) Columns(yield func(*Operand) bool) {
	for i, more := 0, yield(&a.Keys); more && i < len(a.Values); i++ {
		more = yield(&a.Values[i])
	}
}

// Column returns the keys for 0, and then each array of values.
func (a *Args) Column(c int) *Operand {
	if c == 0 {
		return &a.Keys
	}
	return &a.Values[c-1]
}

// Size returns the number of keys in all the inputs.
func (a *Args) Size() int { return a.Keys.Len + a.Other.Len }

// InPlace reports whether the keys are sorted where they are.
func (a *Args) InPlace() bool { return a.Keys.Access == engine.ReadWrite }

// Segments returns how many segments there are. Keys without offsets are one.
func (a *Args) Segments() int {
	if a.Offsets.Given() {
		return max(a.Offsets.Len-1, 0)
	}
	return 1
}

// MostResults bounds the length of a result that has up to K keys of each segment.
func (a *Args) MostResults() int { return MostResults(a.Keys.Len, a.K, a.Segments()) }

// MostResults is [Args.MostResults] for n keys, and any k.
func MostResults(n, k, segments int) int {
	if k <= 0 || segments <= 0 {
		return 0
	}
	if k > n/segments {
		return n
	}
	return k * segments
}

// Less returns the function that says whether one key in host memory goes before another.
func (a *Args) Less() func(x, y unsafe.Pointer) bool {
	switch c := a.Comparison; {
	case c == nil:
		rank := a.Order.RankAt()
		return func(x, y unsafe.Pointer) bool { return rank(x) < rank(y) }
	case a.Order.Descending:
		return func(x, y unsafe.Pointer) bool { return c.Less(y, x) }
	default:
		return c.Less
	}
}

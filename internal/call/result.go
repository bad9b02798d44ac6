package call

import "github.com/ptxsort/ptxsort/internal/engine"

// Results yields the arrays of a call that has a Count: each gets that many elements.
func (a *Args) Results(yield func(*Operand) bool) {
	for _, o := range [...]*Operand{&a.Result, &a.Index} {
		if o.Given() && !yield(o) {
			return
		}
	}
	for i := range a.Values {
		if !yield(&a.Values[i]) {
			return
		}
	}
}

// Room returns the greatest count that those arrays, and any ResultOffsets, can hold.
func (a *Args) Room() int {
	room := a.Result.Len
	for o := range a.Results {
		room = min(room, o.Len)
	}
	if a.ResultOffsets.Given() {
		room = min(room, a.ResultOffsets.Len-1)
	}
	return room
}

// Admit refuses a count that the caller's arrays cannot hold, or that passes the limit K,
// and otherwise gives the results that length. Either way, it sets a Count on the host.
func (a *Args) Admit(n int) error {
	if !a.Count.OnDevice() {
		a.Count.Set(0, n)
	}
	if a.Result.Into != nil && n > a.K {
		return engine.Invalidf("there are %d pairs, beyond the limit of %d, which option MaxPairs raises", n, a.K)
	}
	for o := range a.Results {
		if o.Into == nil && n > o.Len {
			return engine.Invalidf("too little room: the result has %d elements, and %s has room for %d", n, o.NameOf(Own), o.Len)
		}
	}
	switch o := &a.ResultOffsets; {
	case o.Into != nil:
		o.Len = n + 1
	case o.Given() && n >= o.Len:
		return engine.Invalidf("too little room: the result has %d elements and %d offsets, and %s has room for %d", n, n+1, o.Name, o.Len)
	}
	for o := range a.Results {
		o.Len = n
	}
	return nil
}

// Allocate gives memory to the results that are to be new slices.
func (a *Args) Allocate() {
	for o := range a.Operands {
		if o.Into != nil {
			o.Make(o)
		}
	}
}

// A SetRule says which keys of two multisets a result keeps. The i-th copy of a key in
// one is paired with its i-th copy in the other, and the first's stands for the pair.
type SetRule struct{ Paired, OnlyA, OnlyB bool }

// Most returns the greatest result of inputs that have these lengths.
func (r SetRule) Most(a, b int) int { return max(r.Length(a, b, 0), r.Length(a, b, min(a, b))) }

// Length returns the length of the result, for inputs of a and b keys that make so many pairs.
func (r SetRule) Length(a, b, pairs int) (n int) {
	if r.Paired {
		n += pairs
	}
	if r.OnlyA {
		n += a - pairs
	}
	if r.OnlyB {
		n += b - pairs
	}
	return n
}

// A Reduction is what becomes of the values of a segment.
type Reduction uint8

// The reductions.
const (
	Sum Reduction = iota
	Min
	Max
)

// CheckRanks refuses ranks that are no positions among n keys.
func CheckRanks(ranks []int, n int) error {
	for i, rank := range ranks {
		if rank < 0 || rank >= n {
			return engine.Invalidf("ranks[%d] is %d, which is outside [0, %d), the positions of the keys", i, rank, n)
		}
	}
	return nil
}

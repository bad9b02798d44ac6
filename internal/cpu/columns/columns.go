// Package columns orders the rows of a table by several columns, of numbers or
// strings, with a sort of plain uint64 keys.
//
// A key has the row's number in its low bits, which makes the order stable and
// the sorted keys the permutation. Above it go as many columns as fit, each cut
// to the bits in which the rows really differ (pack.go). Rows whose keys tie are
// then ordered in the same way, by what was left out (sort.go), or by insertion
// if they are few (short.go). Strings are ranked against one of their own
// (strings.go).
package columns

import (
	"context"
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// A Column yields one sort key for any row. Exactly one of its functions is set.
//
// The function sets dst[i] to the key of rows[i]. It is called from many
// goroutines, with a few hundred rows at most, which are consecutive at first
// and scattered where earlier columns tie. It must not keep or change rows.
//
// A column costs only the bits between its least and greatest rank. So a key
// wider than 64 bits is several columns, and so is one with a class in front,
// such as that of nulls. A row without a value should take some other row's.
type Column struct {
	Ranks      func(dst []uint64, rows []int) // ordered as unsigned numbers
	Strings    func(dst []string, rows []int) // ordered by their bytes
	Descending bool
}

// A Sorter sorts keys in place, on some engine. Calls may be concurrent. Even
// with no keys, it refuses a context or an engine that cannot be used.
type Sorter func(ctx context.Context, keys []uint64) error

// Argsort fills index with the first len(index) of the rows [0, n), in the
// stable order of the columns. After an error, index is unspecified. A panic in
// a column's function is raised again on the calling goroutine.
//
// It needs 8 bytes a row, or 16 if index is shorter than n, beside the needs
// of sort.
func Argsort(ctx context.Context, index []uint64, n int, columns []Column, sort Sorter) error {
	if err := sort(ctx, nil); err != nil || len(index) == 0 {
		return err
	}
	keys := index
	if len(index) < n {
		var memory *scratch.Memory
		keys, memory = scratch.Get[uint64](n)
		defer memory.Release()
	}
	ranks, memory := scratch.Get[uint64](n)
	defer memory.Release()
	gather.Iota(keys)

	t := table{rows: n, rowBits: bits.Len(uint(n - 1)), onEngine: sort}
	err := t.sort(ctx, group{keys, ranks, len(index)}, columns)
	if len(index) < n {
		copy(index, keys)
	}
	return err
}

// Rank turns the bits of numbers, zero-extended, into their ranks in the order
// o. NaNs tie with each other, and so do the zeros.
func Rank(words []uint64, o keybits.Order) {
	switch {
	case o.Kind == keybits.Signed:
		sign := o.Sign()
		for i := range words {
			words[i] ^= sign
		}
	case o.Kind == keybits.Float && o.Bytes == 4:
		rankFloats(words, keybits.NewRanker[uint32](o))
	case o.Kind == keybits.Float:
		rankFloats(words, keybits.NewRanker[uint64](o))
	}
}

func rankFloats[W uint32 | uint64](words []uint64, r keybits.Ranker[W]) {
	for i, word := range words {
		words[i] = uint64(r.Rank(keybits.Canonical(W(word))))
	}
}

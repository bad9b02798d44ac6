// Package columns orders the rows of a table by several columns, of numbers or
// strings, with a sort of plain uint64 keys.
//
// A key has the row's number in its low bits, which makes the order stable and
// the sorted keys the permutation. Above it go as many parts of the columns (parts.go) as fit, each cut
// to the bits in which the rows really differ (pack.go). Rows whose keys tie are
// then ordered in the same way, by what was left out (sort.go), or by insertion
// if they are few (short.go). Strings are ranked against one of their own
// (strings.go).
package columns

import (
	"context"
	"math/bits"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// A Part is some of a column's bits. Exactly one of its functions is set, which is
// called as those of a [call.Column] are.
//
// A part costs only the bits between its least and greatest rank. So a column
// wider than 64 bits is several parts, and so is one with a class in front,
// such as that of nulls. A row without a value should take some other row's.
type Part struct {
	Ranks      func(dst []uint64, rows []int) // ordered as unsigned numbers
	Strings    func(dst []string, rows []int) // ordered by their bytes
	Descending bool
}

// A Sorter sorts keys in place. Calls may be concurrent.
type Sorter func(ctx context.Context, keys []uint64) error

// Argsort fills index with the first len(index) of the rows [0, n), in the
// stable order of the parts. If there are heads, a bitmap of zeros, it sets the bit of each
// position whose row differs from the one before. After an error, both are unspecified. A panic in
// a part's function is raised again on the calling goroutine.
//
// It needs 8 bytes a row, or 16 if index is shorter than n, beside the needs
// of sort.
func Argsort(ctx context.Context, index []uint64, heads []uint32, n int, parts []Part, sort Sorter) error {
	if len(index) == 0 {
		return nil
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

	t := table{rows: n, rowBits: bits.Len(uint(n - 1)), onEngine: sort, heads: heads}
	err := t.sort(ctx, group{keys, ranks, 0, len(index)}, parts)
	if len(index) < n {
		copy(index, keys)
	}
	return err
}

func sortOnCPU(ctx context.Context, keys []uint64) error {
	return cpuradix.Sort(ctx, cpuradix.Keys{Data: unsafe.Pointer(&keys[0]), N: len(keys), Order: keybits.Of[uint64]()}, nil)
}

package pieces

import (
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

// ByRank returns the order of a radix sort.
func ByRank(o keybits.Order) Order {
	return func(keys unsafe.Pointer, n int) func(i, j int) bool {
		rank := ranks(keys, n, o)
		return func(i, j int) bool { return rank(i) < rank(j) }
	}
}

// ranks returns the function from a row to the rank of its key.
func ranks(keys unsafe.Pointer, n int, o keybits.Order) func(row int) uint64 {
	switch o.Bytes {
	case 1:
		return ranksOf(unsafe.Slice((*uint8)(keys), n), o)
	case 2:
		return ranksOf(unsafe.Slice((*uint16)(keys), n), o)
	case 4:
		return ranksOf(unsafe.Slice((*uint32)(keys), n), o)
	default:
		return ranksOf(unsafe.Slice((*uint64)(keys), n), o)
	}
}

func ranksOf[W keybits.Word](keys []W, o keybits.Order) func(row int) uint64 {
	ranker := keybits.NewRanker[W](o)
	if o.Kind == keybits.Float && !o.ByBits {
		return func(row int) uint64 { return uint64(ranker.Rank(keybits.Canonical(keys[row]))) }
	}
	return func(row int) uint64 { return uint64(ranker.Rank(keys[row])) }
}

package cpuradix

import (
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

const (
	// maxShort is the most ranks for which a quadratic sort beats counting.
	maxShort = 40

	// networkFrom is the fewest for which it takes longer than a sorting network's latency.
	networkFrom = 11
)

// SortFew is [Sort] for a few hundred keys at most, which carry nothing. It sorts by
// every bit, and tells all floats apart. Even to copy an Order would show in its time.
//
//go:noinline
func SortFew(keys unsafe.Pointer, n, size int, kind keybits.Kind, descending bool) {
	switch {
	case n < 2:
	case size == 1:
		sortFew(unsafe.Slice((*uint8)(keys), n), kind, descending)
	case size == 2:
		sortFew(unsafe.Slice((*uint16)(keys), n), kind, descending)
	case size == 4:
		sortFew(unsafe.Slice((*uint32)(keys), n), kind, descending)
	default:
		sortFew(unsafe.Slice((*uint64)(keys), n), kind, descending)
	}
}

func sortFew[W keybits.Word](keys []W, kind keybits.Kind, descending bool) {
	if len(keys) > max(maxShort, simd.Leaf[W]()) {
		order := keybits.Of[W]()
		order.Kind, order.Descending, order.ByBits = kind, descending, true
		_ = sorter[W]{keys: keys, order: order}.sortKeys(context.Background()) // whose only error is the context's
		return
	}
	ranker := keybits.RankerOf[W](kind, descending)
	if len(keys) >= networkFrom {
		simd.ToRanks(keys, keys, ranker)
		sortShort(keys)
		simd.ToKeys(keys, keys, ranker)
		return
	}
	for i, key := range keys {
		insert(keys[:i+1], ranker.Rank(key))
	}
	for i, rank := range keys {
		keys[i] = ranker.Key(rank)
	}
}

// sortShort sorts ranks that fit a sorting network, or maxShort where there is none. No
// branch depends on them, because mispredictions are most of the cost of sorting so few.
func sortShort[W keybits.Word](ranks []W) {
	if len(ranks) >= networkFrom && simd.Has[W]() {
		simd.Sort(ranks, nil, ranks, 0, ^W(0))
		return
	}
	for i, rank := range ranks {
		insert(ranks[:i+1], rank)
	}
}

// insert adds a rank to sorted ones, whose last place is free.
func insert[W keybits.Word](ranks []W, rank W) {
	for i, other := range ranks[:len(ranks)-1] {
		ranks[i], rank = min(other, rank), max(other, rank)
	}
	ranks[len(ranks)-1] = rank
}

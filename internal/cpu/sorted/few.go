package cpusorted

import (
	"cmp"
	"sort"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// A Few does calls on a few keys of their own type, in one pass and with no setting up.
// Its results have room to spare, where those of other calls are counted first.
type Few[K keybits.Number] struct{ Descending bool }

func (f Few[K]) less(x, y K) bool {
	if f.Descending {
		x, y = y, x
	}
	return cmp.Less(x, y)
}

// groupEnd returns where the keys that equal keys[i] end.
func (f Few[K]) groupEnd(keys []K, i int) int {
	first := keys[i]
	for i++; i < len(keys) && !f.less(first, keys[i]); {
		i++
	}
	return i
}

// Groups is the package's [Groups].
func (f Few[K]) Groups(keys []K, withOffsets bool) (distinct []K, offsets []int) {
	if distinct = make([]K, 0, len(keys)); withOffsets {
		offsets = make([]int, 1, len(keys)+1)
	}
	for i := 0; i < len(keys); {
		if distinct, i = append(distinct, keys[i]), f.groupEnd(keys, i); withOffsets {
			offsets = append(offsets, i)
		}
	}
	return distinct, offsets
}

// Until is the package's [Until].
func (f Few[K]) Until(keys []K) int {
	for i := 1; i < len(keys); i++ {
		if f.less(keys[i], keys[i-1]) {
			return i
		}
	}
	return len(keys)
}

// Search is the package's [Search]. Only the needles need be few.
func (f Few[K]) Search(keys, needles []K, upper bool) []int {
	at := make([]int, len(needles))
	for i, needle := range needles {
		if upper {
			at[i] = sort.Search(len(keys), func(j int) bool { return f.less(needle, keys[j]) })
		} else {
			at[i] = sort.Search(len(keys), func(j int) bool { return !f.less(keys[j], needle) })
		}
	}
	return at
}

// Combine is the package's [Combine], without values.
func (f Few[K]) Combine(rule call.SetRule, a, b []K) []K {
	dst := make([]K, 0, rule.Most(len(a), len(b)))
	for len(a) > 0 || len(b) > 0 {
		var key K
		var kept bool
		switch {
		case len(b) == 0 || len(a) > 0 && f.less(a[0], b[0]):
			key, kept, a = a[0], rule.OnlyA, a[1:]
		case len(a) == 0 || f.less(b[0], a[0]):
			key, kept, b = b[0], rule.OnlyB, b[1:]
		default:
			key, kept, a, b = a[0], rule.Paired, a[1:], b[1:]
		}
		if kept {
			dst = append(dst, key)
		}
	}
	return dst
}

// Join is the package's [Join].
func (f Few[K]) Join(a, b []K) (left, right []int) {
	usual := max(len(a), len(b))
	left, right = make([]int, 0, usual), make([]int, 0, usual)
	first := 0
	for i, key := range a {
		for first < len(b) && f.less(b[first], key) {
			first++
		}
		for j := first; j < len(b) && !f.less(key, b[j]); j++ {
			left, right = append(left, i), append(right, j)
		}
	}
	return left, right
}

// ReduceFew is [Reduce] for a few values. It returns nil if the offsets are bad.
func ReduceFew[O, V keybits.Number](r call.Reduction, values []V, offsets []O) []V {
	results := make([]V, len(offsets)-1)
	for i := range results {
		lo, hi := offsets[i], offsets[i+1]
		if lo < 0 || hi < lo || uint64(hi) > uint64(len(values)) {
			return nil
		}
		switch result, bounds := results[i:i+1], []int{int(lo), int(hi)}; r {
		case call.Sum:
			sums(result, values, bounds)
		case call.Min:
			minima(result, values, bounds)
		case call.Max:
			maxima(result, values, bounds)
		}
	}
	return results
}

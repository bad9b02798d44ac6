package cpusorted

import (
	"sort"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// mergeGrain is the fewest keys of two inputs that repay a goroutine that walks them.
const mergeGrain = 1 << 12

// A split is how many keys of each input come before a cut.
type split struct{ a, b int }

// splitInputs cuts two inputs into parts of about equal size, and returns one more split
// than parts. The splits never cross, even if the keys are not sorted.
//
// It follows the balanced path: the merge path, moved within a run of equal keys until
// both inputs have given as many of them, or one has no more.
func splitInputs[W keybits.Word, F floatness](a, b []W, o order[W, F], parts int) []split {
	splits := make([]split, parts+1)
	for part := range parts - 1 {
		from := splits[part]
		a, b := a[from.a:], b[from.b:]
		_, rank := parallel.Part(len(a)+len(b), parts-part, 0)
		least := max(rank-len(b), 0)
		i := least + sort.Search(min(rank, len(a))-least, func(k int) bool { return o.rank(b[rank-1-least-k]) < o.rank(a[least+k]) })
		j := rank - i
		if j < len(b) {
			next := o.rank(b[j])
			fromA := sort.Search(i, func(k int) bool { return o.rank(a[i-1-k]) != next })
			fromB := sort.Search(min(j, fromA), func(k int) bool { return o.rank(b[j-1-k]) != next })
			excess := fromA - fromB
			more := sort.Search(min(len(b)-j, (excess+1)/2), func(k int) bool { return o.rank(b[j+k]) != next })
			i, j = i-min(more, excess/2), j+more
		}
		splits[part+1] = split{from.a + i, from.b + j}
	}
	splits[parts] = split{len(a), len(b)}
	return splits
}

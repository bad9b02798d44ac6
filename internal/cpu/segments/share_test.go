package segments

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ptxsort/ptxsort/internal/engine"
)

func TestShareGivesOutEachSegmentOnce(t *testing.T) {
	const n, grain = 1000, 10
	list := []int32{3, 3, 5, 400, 401, 401, 420, 990}
	offsets := Offsets{Operand: engine.Operand{Array: engine.ArrayOf(list), Size: 4}}
	share := func(ctx context.Context, workers int) (visits, long []int) {
		visits = make([]int, offsets.Count())
		offsets.Share(ctx, n, grain, workers,
			func(_, first, last int) {
				for i := first; i < last; i++ {
					visits[i]++
				}
			},
			func(i, _ int) { visits[i]++; long = append(long, i) })
		return visits, long
	}

	for workers, want := range map[int][]int{1: nil, 4: {2, 6}} {
		visits, long := share(t.Context(), workers)
		assert.Equal(t, slices.Repeat([]int{1}, offsets.Count()), visits)
		assert.Equal(t, want, long)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	visits, _ := share(ctx, 4)
	assert.Equal(t, make([]int, offsets.Count()), visits)
}

package progress

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWatchReportsOneOnlyOnSuccess(t *testing.T) {
	failure := errors.New("failed")
	for outcome, want := range map[error][]float64{nil: {0, 0.25, 0.75, 1}, failure: {0, 0.25, 0.75}} {
		var got []float64
		seen := make(chan struct{}, len(want))
		err := Watch(t.Context(), 4, func(f float64) { got = append(got, f); seen <- struct{}{} }, func(_ context.Context, m *Meter) error {
			for _, units := range []int{1, 2, 5} {
				<-seen
				m.Add(units)
			}
			return outcome
		})
		require.ErrorIs(t, err, outcome)
		assert.Equal(t, want, got)
	}
}

func TestAPanicStopsTheWorkFirst(t *testing.T) {
	stopped := false
	report := func(f float64) {
		if f > 0 {
			panic("in the callback")
		}
	}
	assert.PanicsWithValue(t, "in the callback", func() {
		_ = Watch(t.Context(), 2, report, func(ctx context.Context, m *Meter) error {
			m.Add(1)
			<-ctx.Done()
			stopped = true
			return ctx.Err()
		})
	})
	assert.True(t, stopped)
}

// Package progress carries news of a sort's advance from the goroutines that do
// the work to the one that made the call.
package progress

import (
	"context"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// steps is the number of reports that work of many small parts gives rise to.
const steps = 100

// A Meter counts finished work. A nil one ignores it.
type Meter struct {
	total int64
	done  atomic.Int64
	moved chan struct{} // done has passed a step since the last report
}

// Add counts more units as finished. It never blocks.
func (m *Meter) Add(units int) {
	if m == nil || units == 0 {
		return
	}
	done := m.done.Add(int64(units))
	if done*steps/m.total > (done-int64(units))*steps/m.total {
		select {
		case m.moved <- struct{}{}:
		default:
		}
	}
}

// Watch runs work, which has about total units to count, on another goroutine.
// On the calling one it reports rising fractions: 0 first, and 1 if and only if
// work succeeds. If report panics, work is cancelled and waited for.
func Watch(ctx context.Context, total int, report func(float64), work func(context.Context, *Meter) error) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := &Meter{total: int64(max(total, 1)), moved: make(chan struct{}, 1)}
	report(0)
	parallel.Run(2, func(worker int) {
		if worker == 1 {
			defer close(m.moved)
			err = work(ctx, m)
			return
		}
		defer cancel()
		last := 0.0
		for range m.moved {
			if fraction := float64(m.done.Load()) / float64(m.total); last < fraction && fraction < 1 {
				last = fraction
				report(fraction)
			}
		}
	})
	if err == nil {
		report(1)
	}
	return err
}

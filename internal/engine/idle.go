package engine

import (
	"sync/atomic"
	"time"
)

// idlePeriod is the time between sweeps. Memory that no call has used from one
// sweep to the next is freed.
const idlePeriod = 10 * time.Second

// A sweeper's timer runs only while there is idle memory.
type sweeper struct {
	period time.Duration
	armed  atomic.Bool
	timer  *time.Timer
}

func (s *sweeper) init(period time.Duration, sweep func()) {
	s.period, s.timer = period, time.AfterFunc(time.Hour, sweep)
	s.timer.Stop()
}

// arm follows memory becoming idle.
func (s *sweeper) arm() {
	if !s.armed.Load() && s.armed.CompareAndSwap(false, true) {
		s.timer.Reset(s.period)
	}
}

// sweep frees the memory that was idle at the last sweep too.
func (g *gpu) sweep() {
	if g.engine.enter() != nil {
		return
	}
	defer g.engine.leave()
	if g.lost.Load() != nil {
		return
	}
	g.sweeper.armed.Store(false)
	if g.line.pass() { // or else a call is about to take the blocks
		g.note(g.do(g.pool.sweep))
		g.line.leave()
	}
	g.note(g.do(g.stagers.sweep))
	if g.pool.anyIdle() || g.stagers.anyIdle() {
		g.sweeper.arm()
	}
}

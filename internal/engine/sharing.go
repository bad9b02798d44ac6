package engine

import (
	"context"
	"errors"
	"sync/atomic"
)

// maxTurns bounds the calls that may block in the driver at once, each of which
// holds an operating system thread. Three large calls keep both directions of
// the bus and the GPU busy; the others let small calls pass them.
const maxTurns = 8

// maxFillers bounds those of them that fill operands, which runs their callers' functions.
// Those may be slow, or make calls of their own, and so must not have every turn.
const maxFillers = maxTurns / 2

// inTurn is do for a call that may block. Until its turn it holds no thread.
func (g *gpu) inTurn(ctx context.Context, f func() error) error {
	if err := g.wait(ctx, g.turns); err != nil {
		return err
	}
	defer g.turns.release()
	if err := g.engine.enter(); err != nil { // Close need not wait for a whole queue
		return err
	}
	defer g.engine.leave()
	return g.do(f)
}

// wait acquires s, and meanwhile counts the call as waiting.
func (g *gpu) wait(ctx context.Context, s semaphore) error {
	if s.tryAcquire() {
		return nil
	}
	g.waiting.Add(1)
	defer g.waiting.Add(-1)
	return s.acquire(ctx)
}

// A line orders the calls that need device memory. Only the call at its head may
// wait while it holds some. Every other holder has all that it needs, or gives
// up what it has, so the head's wait ends.
type line struct {
	head    semaphore
	short   atomic.Bool   // the head lacks memory, and nobody may take any
	holders atomic.Int32  // calls that hold pooled memory, or are getting it
	left    chan struct{} // a holder has left since the head last looked
	waits   atomic.Int64
}

// pass admits a call that will not wait, unless the head is short of memory.
// If it succeeds, leave must follow.
func (l *line) pass() bool {
	l.holders.Add(1) // first, so that a head which this misses sees it
	if l.short.Load() {
		l.leave()
		return false
	}
	return true
}

// leave follows a holder's return of its memory.
func (l *line) leave() {
	l.holders.Add(-1)
	select {
	case l.left <- struct{}{}:
	default:
	}
}

// collect calls take, at the head of the line, until that no longer lacks
// memory. take may keep what it got from one attempt to the next. It is told
// when the call is alone, which makes that attempt the last.
//
// The caller is a holder from then on, whatever the outcome: leave must follow.
func (g *gpu) collect(ctx context.Context, take func(alone bool) error) error {
	l := &g.line
	err := g.wait(ctx, l.head)
	l.holders.Add(1)
	if err != nil {
		return err
	}
	defer l.head.release()
	if err = take(false); !errors.Is(err, ErrOutOfMemory) {
		return err
	}

	l.short.Store(true)
	defer l.short.Store(false)
	g.waiting.Add(1)
	defer g.waiting.Add(-1)
	if l.holders.Load() > 1 {
		l.waits.Add(1)
	}
	for l.holders.Load() > 1 {
		select {
		case <-l.left:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err = take(false); !errors.Is(err, ErrOutOfMemory) {
			return err
		}
	}
	return take(true)
}

// Capacity returns the most device memory that one call can get, by waiting for
// the others: what the limit and the device's other users leave, less the
// engine's buffers. The driver's rounding may take a little more.
func (e *Engine) Capacity() (bytes int, err error) {
	g, err := e.enterGPU()
	if err != nil {
		return 0, err
	}
	defer e.leave()
	err = g.briefly(context.Background(), func() error {
		free, _, err := g.lib.MemoryInfo()
		bytes = g.pool.capacity(free)
		return err
	})
	return bytes, err
}

package engine

import (
	"errors"
	"slices"
	"sync"

	"github.com/ptxsort/ptxsort/driver"
)

// scratchAlign is the alignment of scratch: that of the driver's allocations.
const scratchAlign = 256

// Aligned rounds the size of a part of scratch up, so that the next is aligned too.
func Aligned(bytes int) int { return (bytes + scratchAlign - 1) &^ (scratchAlign - 1) }

// A Call is one run of an operation, as its GPU function sees it. It is valid
// only during that function, and on its goroutine.
type Call struct {
	Engine *Engine
	Stream *Stream

	op          Op
	operands    []Operand
	held        []*resource
	stream      Stream
	addrs       []driver.DevicePtr // of the operands
	blocks      []block
	scratchUsed int   // of the caller's
	needs       []int // the sizes of the blocks that the rehearsal asked for
	handedOut   int   // of the blocks
	refused     bool  // the pool had no block to give
}

var calls = sync.Pool{New: func() any { return new(Call) }}

// begin checks a call's arguments. If it succeeds, end must follow.
func begin(op Op, operands []Operand) (*Call, error) {
	c := calls.Get().(*Call)
	c.op, c.operands, c.Stream = op, append(c.operands, operands...), &c.stream
	if err := c.admit(); err != nil {
		c.end()
		return nil, err
	}
	return c, nil
}

func (c *Call) end() {
	for _, r := range c.held {
		r.leave()
	}
	if c.Engine != nil {
		c.Engine.leave()
	}
	clear(c.operands)
	clear(c.held)
	clear(c.blocks)
	*c = Call{operands: c.operands[:0], held: c.held[:0], addrs: c.addrs[:0], blocks: c.blocks[:0], needs: c.needs[:0]}
	calls.Put(c)
}

// Addr returns where the operand with that index is on the device.
func (c *Call) Addr(operand int) driver.DevicePtr { return c.addrs[operand] }

// Scratch returns size bytes of dirty device memory, aligned to 256, for work
// on the call's stream. It may be called several times. Ask before enqueueing
// anything that writes an operand: after a lack of memory the call starts again.
func (c *Call) Scratch(size int) (driver.DevicePtr, error) {
	own := c.op.Scratch
	if own == nil || size == 0 {
		return c.pooled(size, c.op.Stream.lifetime())
	}
	start := (own.addr + driver.DevicePtr(c.scratchUsed) + scratchAlign - 1) &^ (scratchAlign - 1)
	c.scratchUsed = int(start-own.addr) + size
	if c.scratchUsed > own.size() {
		return 0, Invalidf("scratch has %d bytes, and %d are needed", own.size(), c.scratchUsed)
	}
	return start, nil
}

// pooled returns the call's next block: one that was collected for it, or else a
// new one, for which it does not wait. Work queued on busy may still be using it.
func (c *Call) pooled(size int, busy *resource) (driver.DevicePtr, error) {
	switch {
	case size == 0:
		return 0, nil
	case c.stream.rehearsal:
		c.needs = append(c.needs, size)
		return scratchAlign, nil // any address that is aligned and not null
	case c.handedOut == len(c.blocks) || c.blocks[c.handedOut].size < size:
		b, err := c.stream.resource.gpu.pool.get(size, busy, false)
		if err != nil {
			c.refused = errors.Is(err, ErrOutOfMemory)
			return 0, err
		}
		c.blocks = slices.Insert(c.blocks, c.handedOut, b)
	}
	c.handedOut++
	return c.blocks[c.handedOut-1].addr, nil
}

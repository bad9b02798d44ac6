package engine

import (
	"context"
	"sync"

	"github.com/ptxsort/ptxsort/driver"
)

// scratchAlign is the alignment of scratch: that of the driver's allocations.
const scratchAlign = 256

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
	scratchUsed int // of the caller's
}

var calls = sync.Pool{New: func() any { return new(Call) }}

// begin checks a call's arguments. If it succeeds, end must follow.
func begin(op Op, operands []Operand) (*Call, error) {
	c := calls.Get().(*Call)
	c.op, c.operands = op, append(c.operands, operands...)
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
	*c = Call{operands: c.operands[:0], held: c.held[:0], addrs: c.addrs[:0], blocks: c.blocks[:0]}
	calls.Put(c)
}

// Addr returns where the operand with that index is on the device.
func (c *Call) Addr(operand int) driver.DevicePtr { return c.addrs[operand] }

// Scratch returns size bytes of dirty device memory, aligned to 256, for work
// on the call's stream. It may be called several times. Ask before enqueueing
// anything, so that a lack of memory leaves the operands as they were.
func (c *Call) Scratch(size int) (driver.DevicePtr, error) {
	own := c.op.Scratch
	if own == nil || size == 0 {
		return c.pooled(size)
	}
	start := (own.addr + driver.DevicePtr(c.scratchUsed) + scratchAlign - 1) &^ (scratchAlign - 1)
	c.scratchUsed = int(start-own.addr) + size
	if c.scratchUsed > own.size() {
		return 0, Invalidf("scratch has %d bytes, and %d are needed", own.size(), c.scratchUsed)
	}
	return start, nil
}

func (c *Call) pooled(size int) (driver.DevicePtr, error) {
	if size == 0 {
		return 0, nil
	}
	b, err := c.stream.resource.gpu.pool.get(size, c.stream.resource)
	if err != nil {
		return 0, err
	}
	c.blocks = append(c.blocks, b)
	return b.addr, nil
}

// onGPU runs the operation with g's context current. Host operands are not
// written until the device has finished without error.
func (c *Call) onGPU(ctx context.Context, g *gpu, enqueue func(*Call) error) (err error) {
	s := c.op.Stream
	if s == nil {
		if s, err = g.takeStream(c.Engine); err != nil {
			return err
		}
		defer g.putStream(s)
	}
	c.stream = Stream{resource: s.resource, handle: s.handle, entered: true}
	c.Stream = &c.stream

	busy := s // while queued work may use the blocks
	defer func() {
		for _, b := range c.blocks {
			g.pool.put(b, busy)
		}
	}()
	if err = c.stage(); err == nil {
		err = enqueue(c)
	}
	if c.op.Stream != nil {
		return err
	}
	if err := s.finish(err); err != nil {
		return err
	}
	busy = nil
	return c.unstage(ctx)
}

// stage gives every operand a place on the device, and enqueues the uploads.
func (c *Call) stage() (err error) {
	for _, o := range c.operands {
		addr := o.Buffer.addr
		if !o.Buffer.OnDevice() {
			if o.Buffer.HasPointers() {
				return Invalidf("%s: %v holds Go pointers, which cannot go to the GPU", o.Name, o.Buffer.elem)
			}
			if addr, err = c.pooled(o.Buffer.size()); err != nil {
				return err
			}
		}
		c.addrs = append(c.addrs, addr)
	}
	for i, o := range c.operands {
		if o.Access&Read != 0 && !o.Buffer.OnDevice() {
			if err := c.stream.upload(c.addrs[i], o.Buffer.Bytes()); err != nil {
				return err
			}
		}
	}
	return nil
}

// unstage writes the results back to the host: all of them, or after a
// cancellation none. Once a device operand has changed it is too late to
// cancel, because the host's values must stay beside its keys.
func (c *Call) unstage(ctx context.Context) error {
	committed := false
	for _, o := range c.operands {
		committed = committed || o.Access&Write != 0 && o.Buffer.OnDevice()
	}
	if err := ctx.Err(); err != nil && !committed {
		return err
	}
	for i, o := range c.operands {
		if o.Access&Write != 0 && !o.Buffer.OnDevice() {
			if err := c.stream.writeBack(o.Buffer.Bytes(), c.addrs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

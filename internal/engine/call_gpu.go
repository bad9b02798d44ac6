package engine

import (
	"context"
	"slices"
)

// onGPU runs the operation on g, once that has the memory for it.
func (c *Call) onGPU(ctx context.Context, g *gpu, enqueue func(*Call) error) error {
	if lost := g.lost.Load(); lost != nil {
		return *lost
	}
	// With little to upload, the cheapest way to find out is to try.
	if c.op.Stream != nil || !slices.ContainsFunc(c.operands, Operand.onHost) {
		if err := c.try(ctx, g, enqueue); !c.refused {
			return err
		}
	}
	if _, err := c.rehearse(g, enqueue); err != nil {
		return err
	}
	if err := g.pool.couldFit(sum(c.needs)); err != nil {
		return tooLarge(err)
	}
	return g.inTurn(ctx, func() error {
		defer g.line.leave()
		defer c.giveBack(g, nil)
		if err := g.collect(ctx, func(alone bool) error { return c.take(g, alone) }); err != nil {
			return tooLarge(err)
		}
		return c.perform(ctx, g, enqueue)
	})
}

// try performs the operation with the memory that is free now. If that is too
// little, or another call is waiting for it, it sets refused.
func (c *Call) try(ctx context.Context, g *gpu, enqueue func(*Call) error) error {
	attempt := func() error {
		if c.refused = !g.line.pass(); c.refused {
			return nil
		}
		defer g.line.leave()
		return c.perform(ctx, g, enqueue)
	}
	if c.op.Stream != nil {
		return g.do(attempt)
	}
	return g.inTurn(ctx, attempt)
}

// rehearse learns which blocks the call needs. It returns those that are scratch.
func (c *Call) rehearse(g *gpu, enqueue func(*Call) error) (scratch []int, err error) {
	c.stream = Stream{resource: &g.rehearsals, rehearsal: true}
	if err := c.place(); err != nil {
		return nil, err
	}
	staged := len(c.needs)
	err = enqueue(c)
	return c.needs[staged:], err
}

// measure stores how much of the caller's scratch the call would use, wherever
// that starts. Only a call with an operand on the device uses any.
func (c *Call) measure(enqueue func(*Call) error) (err error) {
	var scratch []int
	if c.op.N > 0 && !AllOnHost(c.operands) {
		if scratch, err = c.rehearse(c.Engine.started.Load(), enqueue); err != nil {
			return err
		}
	}
	*c.op.Measure = sum(scratch) + len(scratch)*(scratchAlign-1)
	return nil
}

func sum(sizes []int) (total int) {
	for _, size := range sizes {
		total += size
	}
	return total
}

// take gets the blocks that the call still lacks. A call that is alone begins
// again without spare bytes, so that it fails only if it cannot fit.
func (c *Call) take(g *gpu, alone bool) error {
	if alone {
		c.giveBack(g, nil)
	}
	for _, size := range c.needs[len(c.blocks):] {
		b, err := g.pool.get(size, nil, alone)
		if err != nil {
			return err
		}
		c.blocks = append(c.blocks, b)
	}
	return nil
}

// giveBack returns the call's blocks. Unless busy is nil, work queued there may
// still use them.
func (c *Call) giveBack(g *gpu, busy *Stream) {
	for _, b := range c.blocks {
		g.pool.put(b, busy)
	}
	clear(c.blocks)
	c.blocks = c.blocks[:0]
}

// perform runs the operation with g's context current. Host operands are not
// written until the device has finished without error.
func (c *Call) perform(ctx context.Context, g *gpu, enqueue func(*Call) error) (err error) {
	s := c.op.Stream
	if s == nil {
		if s, err = g.takeStream(); err != nil {
			return err
		}
		defer g.putStream(s)
	}
	c.stream = Stream{resource: s.resource, handle: s.handle, entered: true}
	busy := s
	defer func() { c.giveBack(g, busy) }()

	if err = c.place(); err == nil {
		err = c.upload(ctx)
	}
	if err == nil {
		err = enqueue(c)
	}
	if c.op.Stream != nil {
		return err
	}
	if err := s.heed(s.finish(err)); err != nil {
		return err
	}
	busy = nil
	return c.writeBack(ctx)
}

// place gives every operand an address on the device.
func (c *Call) place() (err error) {
	c.addrs, c.handedOut, c.scratchUsed = c.addrs[:0], 0, 0
	for _, o := range c.operands {
		addr := o.Buffer.addr
		if o.onHost() {
			if o.Buffer.HasPointers() {
				return Invalidf("%s: %v holds Go pointers, which cannot go to the GPU", o.Name, o.Buffer.elem)
			}
			if addr, err = c.pooled(o.Buffer.size(), nil); err != nil {
				return err
			}
		}
		c.addrs = append(c.addrs, addr)
	}
	return nil
}

// upload sends the host operands that the operation reads.
func (c *Call) upload(ctx context.Context) error {
	for i, o := range c.operands {
		if o.Access&Read != 0 && o.onHost() {
			send := c.stream.upload
			if c.op.Stream != nil {
				send = c.stream.uploadAside
			}
			if err := send(ctx, c.addrs[i], o.Buffer.Bytes()); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeBack brings the results to the host: all of them, or after a
// cancellation none. Once a device operand has changed it is too late to
// cancel, because the host's values must stay beside its keys.
func (c *Call) writeBack(ctx context.Context) error {
	committed := slices.ContainsFunc(c.operands, func(o Operand) bool { return o.Access&Write != 0 && !o.onHost() })
	if err := ctx.Err(); err != nil && !committed {
		return err
	}
	for i, o := range c.operands {
		if o.Access&Write != 0 && o.onHost() {
			if err := c.stream.writeBack(o.Buffer.Bytes(), c.addrs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/ptxsort/ptxsort/driver"
)

// ScratchAlign is the alignment of scratch: that of the driver's allocations.
const ScratchAlign = 256

// Work is what some launches need of the GPU. The caller has a [Hold] on all of it.
type Work struct {
	Operands     []*Operand
	ScratchBytes int
	Scratch      *Buffer // the caller's; nil for the pool's
	Stream       *Stream // if set, nothing is waited for, and no host operand is written
	Repeatable   bool    // no input is overwritten, so a failed download is no ErrWriteBack

	needs  []int // bytes from the pool: for each operand's copies, and then for scratch
	blocks []block
	stream Stream
}

// Reset empties w, and keeps its lists for the next use.
func (w *Work) Reset() { *w = Work{Operands: w.Operands[:0], needs: w.needs[:0], blocks: w.blocks[:0]} }

// A Launcher is the caller's part in [Engine.Execute]. Its stream is valid only
// during each method, and on that goroutine.
type Launcher interface {
	// Launch enqueues kernels. Every operand has its Addr, and scratch is dirty.
	Launch(stream *Stream, scratch driver.DevicePtr) error
	// Finished follows the wait for them. It may shorten the operands that are
	// about to be downloaded.
	Finished(stream *Stream) error
}

// Execute waits for w's memory, uploads the host operands that are read, launches,
// waits for the device, and downloads the host operands that are written. Those stay
// untouched until the device has finished without error.
//
// Work that the device could not hold even alone is [ErrTooLarge].
func (e *Engine) Execute(ctx context.Context, w *Work, l Launcher) error {
	g, err := e.gpu()
	if err != nil {
		return err
	}
	if lost := g.lost.Load(); lost != nil {
		return *lost
	}
	uploads, err := w.listNeeds()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(w.Operands, func(o *Operand) bool { return o.Fill != nil }) {
		if err := g.wait(ctx, g.fillers); err != nil {
			return err
		}
		defer g.fillers.release()
	}
	if w.Stream != nil || uploads == 0 { // seldom short of memory, so not worth a place in the line
		if ran, err := w.try(ctx, g, l); ran || err != nil {
			return err
		}
	}
	if err := g.pool.couldFit(uploads + w.needs[len(w.Operands)]); err != nil {
		return tooLarge(err)
	}
	return g.inTurn(ctx, func() error {
		defer g.line.leave()
		defer w.giveBack(g, nil)
		if err := g.collect(ctx, func(alone bool) error { return w.take(g, alone) }); err != nil {
			return tooLarge(err)
		}
		return w.perform(ctx, g, l)
	})
}

// listNeeds fills in needs, and returns the bytes of the host operands' copies.
func (w *Work) listNeeds() (copies int, err error) {
	w.needs = w.needs[:0]
	for _, o := range w.Operands {
		w.needs = append(w.needs, o.HostBytes())
		copies += w.needs[len(w.needs)-1]
	}
	pooled := w.ScratchBytes
	if own := w.Scratch; own != nil && pooled > 0 {
		if need := int(alignUp(own.addr)-own.addr) + pooled; need > own.size() {
			return 0, Invalidf("scratch has %d bytes, and %d are needed", own.size(), need)
		}
		pooled = 0
	}
	w.needs = append(w.needs, pooled)
	return copies, nil
}

func alignUp(addr driver.DevicePtr) driver.DevicePtr {
	return (addr + ScratchAlign - 1) &^ (ScratchAlign - 1)
}

// try performs the work, unless too little memory is free or another call is
// waiting for it.
func (w *Work) try(ctx context.Context, g *gpu, l Launcher) (ran bool, err error) {
	attempt := func() error {
		if !g.line.pass() {
			return nil
		}
		defer g.line.leave()
		defer w.giveBack(g, nil)
		if err := w.take(g, false); errors.Is(err, ErrOutOfMemory) {
			return nil
		} else if err != nil {
			return err
		}
		ran = true
		return w.perform(ctx, g, l)
	}
	if w.Stream != nil {
		err = g.do(attempt)
	} else {
		err = g.inTurn(ctx, attempt)
	}
	return ran, err
}

// take gets the blocks that are still lacking. Work that is alone begins again
// without spare bytes, so that it fails only if it cannot fit.
func (w *Work) take(g *gpu, alone bool) (err error) {
	if alone {
		w.giveBack(g, nil)
	}
	for i := len(w.blocks); i < len(w.needs); i++ {
		var b block
		var busy *resource // only kernels write scratch, so they can queue behind its last user
		if i == len(w.Operands) {
			busy = w.Stream.lifetime()
		}
		if w.needs[i] > 0 {
			if b, err = g.pool.get(w.needs[i], busy, alone); err != nil {
				return err
			}
		}
		w.blocks = append(w.blocks, b)
	}
	return nil
}

// giveBack returns the blocks. Unless busy is nil, work queued there may still use them.
func (w *Work) giveBack(g *gpu, busy *Stream) {
	for _, b := range w.blocks {
		if b.size > 0 {
			g.pool.put(b, busy)
		}
	}
	clear(w.blocks)
	w.blocks = w.blocks[:0]
}

// perform needs the blocks taken, and g's context current.
func (w *Work) perform(ctx context.Context, g *gpu, l Launcher) (err error) {
	s := w.Stream
	if s == nil {
		if s, err = g.takeStream(); err != nil {
			return err
		}
		defer g.putStream(s)
	}
	w.stream = Stream{resource: s.resource, handle: s.handle, entered: ctx}
	busy := s
	defer func() { w.giveBack(g, busy) }()

	scratch := w.place()
	if err = w.upload(ctx); err == nil {
		err = l.Launch(&w.stream, scratch)
	}
	if w.Stream != nil {
		g.queued.used(s)
		return err
	}
	if err := s.withDeviceErrors(s.waitAfter(err)); err != nil {
		return err
	}
	busy = nil
	if err := l.Finished(&w.stream); err != nil {
		return err
	}
	return w.writeBack(ctx)
}

// place lays each operand's host arrays end to end in its block, and returns where
// scratch is.
func (w *Work) place() (scratch driver.DevicePtr) {
	for i, o := range w.Operands {
		next := w.blocks[i].addr
		for a := range o.hostArrays {
			a.Addr, next = next, next+driver.DevicePtr(a.Len*o.Size)
		}
	}
	if w.Scratch != nil {
		return alignUp(w.Scratch.addr)
	}
	return w.blocks[len(w.Operands)].addr
}

// upload sends the host arrays that are read, bar those that can wait.
func (w *Work) upload(ctx context.Context) error {
	for _, o := range w.Operands {
		if !o.OnDemand {
			if err := w.stream.send(ctx, o, w.Stream != nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeBack brings the results to the host: all of them, or after a
// cancellation none. Once a device operand has changed it is too late to
// cancel, because the host's values must stay beside its keys.
func (w *Work) writeBack(ctx context.Context) error {
	committed := slices.ContainsFunc(w.Operands, func(o *Operand) bool { return o.Access&Write != 0 && o.OnDevice() })
	if err := ctx.Err(); err != nil && !committed {
		return err
	}
	receive := w.stream.writeBack
	if w.Repeatable {
		receive = w.stream.Download
	}
	for _, o := range w.Operands {
		if o.Access&Write != 0 && !o.OnDevice() {
			if err := receive(o.Bytes(o.Size), o.Addr); err != nil {
				return err
			}
		}
	}
	return nil
}

package engine

import (
	"context"
	"errors"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// RunInPieces takes over from a [Run] that returned [ErrTooLarge]. It keeps the
// operands open while pieces does the work through [RunPiece], and counts that
// as one call. If pieces fails, cpu may be called on what it has left.
func RunInPieces(ctx context.Context, op Op, operands []Operand, cpu func() error, pieces func(*Engine) error) error {
	c, err := begin(op, operands)
	if err != nil {
		return Named(op.Name, err)
	}
	defer c.end()
	e := c.Engine
	e.trace(ctx, &op, "gpu", "in pieces, because the device cannot hold it all")
	switch err = pieces(e); {
	case err == nil:
		e.counts.gpu.Add(1)
	case e.config.Backend == Automatic && ctx.Err() == nil && recoverable(err):
		err = c.fallBack(ctx, cpu, err)
	}
	return Named(op.Name, err)
}

// A Move is one operand of a piece: where on the host it comes from, and where
// it goes once the GPU has worked on it in place.
type Move struct {
	From [][]byte // end to end, as long as To
	To   []byte
}

// RunPiece runs one piece of an operation on the GPU. An error may leave anything
// in the destinations, but the sources are whole. So that error is never
// [ErrWriteBack], but its cause.
func RunPiece(ctx context.Context, e *Engine, moves []Move, gpu func(*Call) error) error {
	operands := make([]Operand, len(moves))
	for i, m := range moves {
		operands[i] = Operand{Name: "a piece", Buffer: Host(m.To), Access: Write}
	}
	c, err := begin(Op{Engine: e}, operands)
	if err != nil {
		return err
	}
	defer c.end()
	g, err := e.gpu()
	if err != nil {
		return err
	}
	err = c.onGPU(ctx, g, func(c *Call) error {
		for i := 0; i < len(moves) && !c.stream.rehearsal; i++ {
			if err := c.stream.gather(ctx, c.Addr(i), moves[i]); err != nil {
				return err
			}
		}
		return gpu(c)
	})
	if both, ok := errors.AsType[wrapsSeveral](err); ok && errors.Is(both.Unwrap()[0], ErrWriteBack) {
		return errors.Join(both.Unwrap()[1:]...)
	}
	return err
}

type wrapsSeveral interface {
	error
	Unwrap() []error
}

// gather uploads m's sources to dst. It stages them as one copy, because each
// alone may be too short to keep the bus busy.
func (s *Stream) gather(ctx context.Context, dst driver.DevicePtr, m Move) error {
	fill := func(chunk []byte, offset int) {
		for _, source := range m.From {
			skipped := min(offset, len(source))
			chunk, offset = chunk[copy(chunk, source[skipped:]):], offset-skipped
		}
	}
	if len(m.From) > 1 && s.resource.gpu.stage(ctx, m.To, dst, func(s *staging, l *lane) (int, error) { return s.feed(l, fill) }) {
		return nil
	}
	for _, source := range m.From {
		if err := s.upload(ctx, dst, source); err != nil {
			return err
		}
		dst += driver.DevicePtr(len(source))
	}
	return nil
}

// Like returns a buffer that is the n elements of b's type at data, which is in
// host memory.
func (b *Buffer) Like(data unsafe.Pointer, n int) *Buffer {
	return &Buffer{resource: new(resource), elem: b.elem, len: n, host: data}
}

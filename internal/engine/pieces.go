package engine

import (
	"context"
	"errors"
	"unsafe"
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

// RunPiece runs one piece of an operation on the GPU. The caller must have
// another copy of the operands, because an error may leave anything in them. So
// that error is never [ErrWriteBack], but its cause.
func RunPiece(ctx context.Context, e *Engine, operands []Operand, gpu func(*Call) error) error {
	c, err := begin(Op{Engine: e}, operands)
	if err != nil {
		return err
	}
	defer c.end()
	g, err := e.gpu()
	if err != nil {
		return err
	}
	err = c.onGPU(ctx, g, gpu)
	if both, ok := errors.AsType[wrapsSeveral](err); ok && errors.Is(both.Unwrap()[0], ErrWriteBack) {
		return errors.Join(both.Unwrap()[1:]...)
	}
	return err
}

type wrapsSeveral interface {
	error
	Unwrap() []error
}

// Like returns a buffer that is the n elements of b's type at data, which is in
// host memory.
func (b *Buffer) Like(data unsafe.Pointer, n int) *Buffer {
	return &Buffer{resource: new(resource), elem: b.elem, len: n, host: data}
}

package module

import (
	"context"
	"errors"
	"reflect"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// A Buffer is an array of T, on the GPU or on the host. Only one from [Host]
// may hold Go pointers, such as strings.
//
// Work on different streams is unordered, and calls that take no stream use one
// of the engine's. So wait for asynchronous work on a buffer before using it
// anywhere else.
type Buffer[T any] engine.Typed[T]

// Alloc allocates n elements on the GPU, with unspecified contents. If running
// calls hold the memory, it waits for them, or for the end of ctx. On an engine
// without a GPU it uses host memory.
func Alloc[T any](ctx context.Context, e *Engine, n int) (*Buffer[T], error) {
	b, err := e.impl().Alloc(ctx, reflect.TypeFor[T](), n)
	return typed[T](b), engine.Named("module.Alloc", err)
}

// Upload returns a new buffer, as from [Alloc], that holds a copy of src. To fill a
// buffer again, call [Buffer.Upload].
func Upload[T any](ctx context.Context, e *Engine, src []T) (*Buffer[T], error) {
	b, err := e.impl().Alloc(ctx, reflect.TypeFor[T](), len(src))
	if err != nil {
		return nil, engine.Named("module.Upload", err)
	}
	if err := engine.Transfer(ctx, b, engine.Host(src)); err != nil {
		return nil, engine.Named("module.Upload", errors.Join(err, b.Close()))
	}
	return typed[T](b), nil
}

// Download returns a new slice that holds a copy of b. To fill a slice of your own,
// call [Buffer.Download].
func Download[T any](ctx context.Context, b *Buffer[T]) ([]T, error) {
	dst := make([]T, b.Len())
	if err := engine.Transfer(ctx, engine.Host(dst), b.impl()); err != nil {
		return nil, engine.Named("module.Download", err)
	}
	return dst, nil
}

// Pinned allocates n elements of page-locked host memory, with unspecified
// contents. The GPU copies to and from it at the speed of the bus. It is slow
// to allocate, so keep it. On a busy engine it waits its turn, or for the end of ctx.
func Pinned[T any](ctx context.Context, e *Engine, n int) (*Buffer[T], error) {
	b, err := e.impl().Pinned(ctx, reflect.TypeFor[T](), n)
	return typed[T](b), engine.Named("module.Pinned", err)
}

// Host returns a buffer that is the slice itself, not a copy. It works with
// any engine, and needs no Close.
func Host[T any](slice []T) *Buffer[T] { return typed[T](engine.Host(slice)) }

// Borrow wraps n elements of device memory that the caller allocated, in the
// primary context of e's GPU. The caller vouches for the range, and frees it
// once the work on it has finished.
func Borrow[T any](e *Engine, addr driver.DevicePtr, n int) (*Buffer[T], error) {
	b, err := e.impl().Borrow(reflect.TypeFor[T](), addr, n)
	return typed[T](b), engine.Named("module.Borrow", err)
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.impl().Len() }

// DevicePtr returns the buffer's address on the GPU, for other bindings. It is
// 0 if the buffer is closed or in host memory. From then on, closing the buffer or
// its engine waits for all work in the CUDA context, whoever queued it.
func (b *Buffer[T]) DevicePtr() driver.DevicePtr {
	if !b.impl().Open() {
		return 0
	}
	return b.impl().Expose()
}

// Elements returns the memory of a buffer from [Pinned] or [Host], and nil for
// any other or a closed one. Pinned memory is outside Go's heap: touching it
// after the buffer or its engine is closed crashes the program.
func (b *Buffer[T]) Elements() []T {
	if !b.impl().Open() || !b.impl().IsHost() {
		return nil
	}
	return engine.Elements[T](b.impl())
}

// Slice returns a view of the elements from lo up to hi. The view needs no
// Close, and is closed when b is.
func (b *Buffer[T]) Slice(lo, hi int) (*Buffer[T], error) {
	view, err := b.impl().Slice(lo, hi)
	return typed[T](view), engine.Named("Buffer.Slice", err)
}

// Upload copies src, which must have b's length, into b, and waits for it. If
// it is cancelled, part of b may have been written.
func (b *Buffer[T]) Upload(ctx context.Context, src []T) error {
	return engine.Named("Buffer.Upload", engine.Transfer(ctx, b.impl(), engine.Host(src)))
}

// Download copies b into dst, which must have b's length, and waits for it.
func (b *Buffer[T]) Download(ctx context.Context, dst []T) error {
	return engine.Named("Buffer.Download", engine.Transfer(ctx, engine.Host(dst), b.impl()))
}

// Copy enqueues a copy of src to dst, which must have the same length and not
// overlap. One of them may be pinned; neither may be from [Host].
func Copy[T any](s *Stream, dst, src *Buffer[T]) error {
	return engine.Named("module.Copy", s.impl().Copy(dst.impl(), src.impl()))
}

// Close frees the memory of a buffer from [Alloc] or [Pinned], after waiting
// for the work that its engine has queued. A borrowed buffer is only marked as closed.
func (b *Buffer[T]) Close() error { return engine.Named("Buffer.Close", b.impl().Close()) }

func (b *Buffer[T]) impl() *engine.Buffer { return engine.Untyped(b) }

func typed[T any](b *engine.Buffer) *Buffer[T] { return (*Buffer[T])(engine.AsTyped[T](b)) }

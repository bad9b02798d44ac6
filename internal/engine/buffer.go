package engine

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// A Buffer is an array, on the host or on a GPU. Its accessors take nil for
// empty; a [Hold] refuses it.
type Buffer struct {
	resource *resource
	view     bool // shares another buffer's resource
	kind     kind
	elem     reflect.Type
	len      int
	host     unsafe.Pointer
	addr     driver.DevicePtr
}

// A kind is the part that a buffer plays. The rules for each are the same on
// every engine, although without a GPU all kinds are in Go's heap.
type kind uint8

const (
	sliceKind kind = iota
	pinnedKind
	deviceKind
)

// maxHostBytes bounds a buffer in Go's heap, where failing to allocate is
// fatal. It is more than a GPU would hold.
const maxHostBytes = min(256<<30, math.MaxInt/2)

// Host returns a buffer that is the slice s.
func Host[T any](s []T) *Buffer {
	both := &struct { // one allocation, not two
		Buffer
		lifetime resource
	}{}
	both.Buffer = Buffer{resource: &both.lifetime, elem: reflect.TypeFor[T](), len: len(s), host: unsafe.Pointer(unsafe.SliceData(s))}
	return &both.Buffer
}

// Alloc allocates n elements on the GPU. It waits for the memory of running calls.
func (e *Engine) Alloc(ctx context.Context, elem reflect.Type, n int) (*Buffer, error) {
	return e.newBuffer(ctx, deviceKind, elem, n, func(b *Buffer, g *gpu) error {
		if err := g.pool.couldFit(b.size()); err != nil {
			return err
		}
		return g.inTurn(ctx, func() error {
			defer g.line.leave()
			return g.collect(ctx, func(bool) (err error) {
				if b.addr, err = g.pool.allocBuffer(b.size()); err == nil {
					b.resource.own(func() error { return g.pool.freeBuffer(b.addr, b.size()) })
				}
				return err
			})
		})
	})
}

// Pinned allocates n elements of page-locked host memory.
func (e *Engine) Pinned(ctx context.Context, elem reflect.Type, n int) (*Buffer, error) {
	return e.newBuffer(ctx, pinnedKind, elem, n, func(b *Buffer, g *gpu) error {
		return g.inTurn(ctx, func() error {
			memory, err := g.pin(b.size())
			if err == nil {
				b.host = unsafe.Pointer(&memory[0])
				b.resource.own(func() error { return g.unpin(memory) })
			}
			return err
		})
	})
}

// Borrow wraps n elements of device memory that somebody else owns.
func (e *Engine) Borrow(elem reflect.Type, addr driver.DevicePtr, n int) (*Buffer, error) {
	if _, err := e.Device(); err != nil {
		return nil, err
	}
	return e.newBuffer(context.Background(), deviceKind, elem, n, func(b *Buffer, _ *gpu) error {
		if addr == 0 || addr%driver.DevicePtr(elem.Align()) != 0 {
			return Invalidf("device address %#x is null or not aligned for %v", addr, elem)
		}
		b.addr = addr
		return nil
	})
}

// newBuffer makes a buffer. If it needs memory from a GPU, back provides that.
func (e *Engine) newBuffer(ctx context.Context, k kind, elem reflect.Type, n int, back func(*Buffer, *gpu) error) (*Buffer, error) {
	switch {
	case n < 0:
		return nil, Invalidf("length %d is negative", n)
	case HasPointers(elem):
		return nil, Invalidf("%v holds Go pointers, which must stay in Go's heap", elem)
	case n > math.MaxInt/max(int(elem.Size()), 1):
		return nil, fmt.Errorf("%w: the size of %d elements of %v overflows", ErrOutOfMemory, n, elem)
	}
	if err := Alive(ctx); err != nil {
		return nil, err
	}
	g, err := e.enterHome()
	if err != nil {
		return nil, err
	}
	defer e.leave()
	b := &Buffer{resource: &resource{engine: e, gpu: g}, kind: k, elem: elem, len: n}
	switch size := b.size(); {
	case g != nil && size > 0:
		if err := back(b, g); err != nil {
			return nil, err
		}
	case size > maxHostBytes:
		return nil, fmt.Errorf("%w: %d bytes are needed, and a buffer in host memory holds at most %d", ErrOutOfMemory, size, maxHostBytes)
	case !b.OnDevice():
		b.host = unsafe.Pointer(&make([]uint64, size/8+1)[0])
	}
	return b, nil
}

// Slice returns a view of the elements from lo up to hi.
func (b *Buffer) Slice(lo, hi int) (*Buffer, error) {
	if err := b.lifetime().enter("the buffer"); err != nil {
		return nil, err
	}
	defer b.resource.leave()
	if lo < 0 || hi < lo || hi > b.len {
		return nil, Invalidf("range [%d:%d] of a buffer of %d elements", lo, hi, b.len)
	}
	view := *b
	view.view, view.len = true, hi-lo
	if offset := lo * b.ElemSize(); b.OnDevice() {
		view.addr += driver.DevicePtr(offset)
	} else if hi > lo { // a Go pointer must not point past the end
		view.host = unsafe.Add(b.host, offset)
	}
	return &view, nil
}

// Close frees the buffer, once the GPU has finished the queued work. Closing a
// view does nothing.
func (b *Buffer) Close() error {
	if b == nil || b.view {
		return nil
	}
	return b.resource.close(true)
}

// Open reports whether the buffer and its engine are open.
func (b *Buffer) Open() bool {
	if b.lifetime().enter("the buffer") != nil {
		return false
	}
	b.resource.leave()
	return true
}

// Len returns the number of elements.
func (b *Buffer) Len() int {
	if b == nil {
		return 0
	}
	return b.len
}

// Type returns the type of the elements.
func (b *Buffer) Type() reflect.Type {
	if b.lifetime() == nil {
		return reflect.TypeFor[struct{}]()
	}
	return b.elem
}

// ElemSize returns the bytes of one element.
func (b *Buffer) ElemSize() int { return int(b.Type().Size()) }

// OnDevice reports whether the elements are in a GPU's memory.
func (b *Buffer) OnDevice() bool { return b != nil && b.kind == deviceKind && b.resource.gpu != nil }

// IsHost reports whether the buffer came from Host or Pinned. On an engine
// without a GPU, one from Alloc is neither that nor on a device.
func (b *Buffer) IsHost() bool { return b != nil && b.kind != deviceKind }

// Expose returns the address on the GPU, or 0, for others to use. Closing the buffer
// then waits for their work too.
func (b *Buffer) Expose() driver.DevicePtr {
	b.resource.exposed.Store(b.OnDevice())
	return b.addr
}

// Pointer returns the address in host memory, or nil.
func (b *Buffer) Pointer() unsafe.Pointer {
	if b == nil {
		return nil
	}
	return b.host
}

// Bytes returns the buffer's host memory, or nil.
func (b *Buffer) Bytes() []byte { return Elements[byte](b) }

// Elements returns b's host memory as a slice of T, or nil if it has none.
func Elements[T any](b *Buffer) []T {
	if b.Pointer() == nil {
		return nil
	}
	n := b.len
	if size := int(unsafe.Sizeof(*new(T))); size != 0 {
		n = b.size() / size
	}
	return unsafe.Slice((*T)(b.host), n)
}

func (b *Buffer) overlaps(other *Buffer) bool {
	x, y := b.Array(), other.Array()
	return x.Overlaps(b.ElemSize(), &y, other.ElemSize())
}

func (b *Buffer) size() int { return b.Len() * b.ElemSize() }

func (b *Buffer) engine() *Engine {
	if b.lifetime() == nil {
		return nil
	}
	return b.resource.engine
}

func (b *Buffer) lifetime() *resource {
	if b == nil {
		return nil
	}
	return b.resource
}

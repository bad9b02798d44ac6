package engine

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/ptxsort/ptxsort/driver"
)

// upload copies src, or enqueues that, so src must stay as it is until the stream
// is drained. No queued work may use dst. It needs the context current.
func (s *Stream) upload(ctx context.Context, dst driver.DevicePtr, src []byte) error {
	g := s.resource.gpu
	if len(src) == 0 || g.stage(ctx, src, dst, (*staging).upload) {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return g.lib.CopyToDevice(dst, src, s.handle)
}

// uploadAside is upload on another stream, and waits for it. So src is free on
// return, however much work is queued on s.
func (s *Stream) uploadAside(ctx context.Context, dst driver.DevicePtr, src []byte) error {
	g := s.resource.gpu
	aside, err := g.takeStream()
	if err != nil {
		return err
	}
	defer g.putStream(aside)
	return aside.finish(aside.upload(ctx, dst, src))
}

// writeBack overwrites dst, which may hold the only copy of the caller's data.
// So it heeds no cancellation and repeats a copy that fails, and when it returns
// the device has finished with dst. No queued work may write src. It needs the
// context current.
func (s *Stream) writeBack(dst []byte, src driver.DevicePtr) error {
	g := s.resource.gpu
	if len(dst) == 0 || g.stage(context.Background(), dst, src, (*staging).download) {
		return nil
	}
	err := persist(func() error { return s.finish(g.lib.CopyToHost(dst, src, s.handle)) })
	if err != nil {
		return fmt.Errorf("%w: %w", ErrWriteBack, g.classify(err))
	}
	return nil
}

// Transfer copies src to dst and waits. One of them is a caller's slice.
func Transfer(ctx context.Context, dst, src *Buffer) error {
	if err := alive(ctx); err != nil {
		return err
	}
	if err := enterCopy(cmp.Or(dst.engine(), src.engine()), dst, src); err != nil {
		return err
	}
	defer leaveCopy(dst, src)
	device := dst
	if !device.OnDevice() {
		device = src
	}
	if !device.OnDevice() {
		copyOnHost(dst, src)
		return nil
	}
	g := device.resource.gpu
	return g.inTurn(ctx, func() error {
		s, err := g.takeStream()
		if err != nil {
			return err
		}
		defer g.putStream(s)
		if device == src {
			return s.writeBack(dst.Bytes(), src.addr)
		}
		return s.finish(s.upload(ctx, dst.addr, src.Bytes()))
	})
}

// Copy enqueues a copy of src to dst. One is on the device, and the other is
// too or is pinned.
func (s *Stream) Copy(dst, src *Buffer) error {
	return s.use(func(g *gpu) error {
		if err := enterCopy(s.Engine(), dst, src); err != nil {
			return err
		}
		defer leaveCopy(dst, src)
		switch {
		case dst.kind == sliceKind || src.kind == sliceKind:
			return Invalidf("a Go slice cannot be copied asynchronously: use a pinned buffer, or Upload and Download")
		case dst.IsHost() && src.IsHost():
			return Invalidf("both buffers are on the host")
		case dst.Overlaps(src):
			return Invalidf("the destination overlaps the source")
		case dst.size() == 0:
			return nil
		case g == nil:
			copyOnHost(dst, src)
			return nil
		case src.IsHost():
			return g.lib.CopyToDevice(dst.addr, src.Bytes(), s.handle)
		case dst.IsHost():
			return g.lib.CopyToHost(dst.Bytes(), src.addr, s.handle)
		}
		return g.lib.CopyOnDevice(dst.addr, src.addr, dst.size(), s.handle)
	})
}

// enterCopy checks the two sides of a copy on e, and keeps them open until
// leaveCopy.
func enterCopy(e *Engine, dst, src *Buffer) error {
	if err := dst.lifetime().enterOn(e, "the destination"); err != nil {
		return err
	}
	if err := src.lifetime().enterOn(e, "the source"); err != nil {
		dst.resource.leave()
		return err
	}
	if dst.len != src.len || dst.elem != src.elem {
		leaveCopy(dst, src)
		return Invalidf("the source has %d elements of %v, and the destination %d of %v", src.len, src.elem, dst.len, dst.elem)
	}
	return nil
}

func leaveCopy(dst, src *Buffer) {
	dst.resource.leave()
	src.resource.leave()
}

func copyOnHost(dst, src *Buffer) {
	reflect.Copy(reflect.SliceAt(dst.elem, dst.host, dst.len), reflect.SliceAt(src.elem, src.host, src.len))
}

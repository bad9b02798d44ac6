package engine

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// Upload sends operands that are OnDemand, for a [Launcher]. Work that is queued runs meanwhile.
func (s *Stream) Upload(operands ...*Operand) error {
	for _, o := range operands {
		if err := s.send(s.entered, o, false); err != nil {
			return err
		}
	}
	return nil
}

// Fetch waits for the stream and reads a few bytes, for a [Launcher] whose next launches
// depend on them. It fails if the call has been cancelled.
func (s *Stream) Fetch(dst []byte, src driver.DevicePtr) error {
	return cmp.Or(s.waitAfter(s.resource.gpu.lib.CopyToHost(dst, src, s.handle)), s.entered.Err())
}

// send uploads those of an operand's arrays that are on the host and are read.
func (s *Stream) send(ctx context.Context, o *Operand, aside bool) (err error) {
	switch {
	case o.Fill != nil:
		err = s.uploadFilled(ctx, o.Addr, o.Len*o.Size, o.Fill)
	case o.From != nil:
		err = s.uploadJoined(ctx, o.Addr, o.From, o.Size)
	case o.Access&Read == 0 || o.OnDevice():
	case aside:
		err = s.uploadAside(ctx, o.Addr, o.Bytes(o.Size))
	default:
		err = s.upload(ctx, o.Addr, o.Bytes(o.Size))
	}
	if first := slices.IndexFunc(o.Runs, func(a Array) bool { return !a.OnDevice() }); err == nil && first >= 0 {
		err = s.uploadJoined(ctx, o.Runs[first].Addr, o.Runs[first:], o.Size)
	}
	return err
}

// uploadFilled is upload from a function that makes the chunks.
func (s *Stream) uploadFilled(ctx context.Context, dst driver.DevicePtr, size int, fill func(chunk []byte, offset int)) error {
	g := s.resource.gpu
	if size == 0 || g.stageUp(ctx, dst, size, stagersPerEngine, fill) { // the cores bound it, not the bus
		return nil
	}
	words := make([]uint64, (min(size, g.stagers.chunk)+7)/8) // so that it is aligned
	room := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
	for offset := 0; offset < size && ctx.Err() == nil; offset += len(room) {
		chunk := room[:min(len(room), size-offset)]
		fill(chunk, offset)
		if err := s.waitAfter(g.lib.CopyToDevice(dst+driver.DevicePtr(offset), chunk, s.handle)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// upload copies src, or enqueues that, so src must stay as it is until the stream
// is idle. No queued work may use dst. It needs the context current.
func (s *Stream) upload(ctx context.Context, dst driver.DevicePtr, src []byte) error {
	g := s.resource.gpu
	if len(src) == 0 || g.worthStaging(src) && g.stageUp(ctx, dst, len(src), stagersPerCopy, func(chunk []byte, offset int) { copy(chunk, src[offset:]) }) {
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
	return aside.waitAfter(aside.upload(ctx, dst, src))
}

// uploadJoined is upload from those of some arrays that are on the host, which it
// lays end to end. It stages them as one copy, because each alone may be too short
// to keep the bus busy.
func (s *Stream) uploadJoined(ctx context.Context, dst driver.DevicePtr, arrays []Array, size int) error {
	g, starts := s.resource.gpu, make([]int, 1, len(arrays)+1)
	for i := range arrays {
		if starts = append(starts, starts[i]); !arrays[i].OnDevice() {
			starts[i+1] += arrays[i].Len * size
		}
	}
	fill := func(chunk []byte, offset int) {
		for i := sort.SearchInts(starts, offset+1) - 1; len(chunk) > 0; i++ {
			if starts[i+1] > starts[i] {
				chunk = chunk[copy(chunk, arrays[i].Bytes(size)[max(offset-starts[i], 0):]):]
			}
		}
	}
	if len(arrays) > 1 && !g.pinned.holds(arrays[0].Bytes(size)) && g.stageUp(ctx, dst, starts[len(arrays)], stagersPerCopy, fill) {
		return nil
	}
	for i := range arrays {
		if starts[i+1] > starts[i] {
			if err := s.upload(ctx, dst+driver.DevicePtr(starts[i]), arrays[i].Bytes(size)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Download overwrites dst, which may hold the only copy of the caller's data.
// So it ignores cancellation and repeats a copy that fails, and when it returns
// the device has finished with dst. No queued work may write src. It needs the
// context current, as a [Launcher] has it.
func (s *Stream) Download(dst []byte, src driver.DevicePtr) error {
	g := s.resource.gpu
	if len(dst) == 0 || g.worthStaging(dst) && g.stageDown(dst, src) {
		return nil
	}
	return g.classify(persist(func() error { return s.waitAfter(g.lib.CopyToHost(dst, src, s.handle)) }))
}

// writeBack is Download with a failure marked as ErrWriteBack.
func (s *Stream) writeBack(dst []byte, src driver.DevicePtr) error {
	if err := s.Download(dst, src); err != nil {
		return fmt.Errorf("%w: %w", ErrWriteBack, err)
	}
	return nil
}

// Transfer copies src to dst and waits. One of them is a caller's slice.
func Transfer(ctx context.Context, dst, src *Buffer) error {
	if err := Alive(ctx); err != nil {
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
		return s.waitAfter(s.upload(ctx, dst.addr, src.Bytes()))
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
		case dst.overlaps(src):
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

package engine

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// The driver copies Go's memory through a pinned buffer of its own, on one
// thread, at a fifth of the bus's speed. So large copies are staged: several
// goroutines each take a stager, and move chunks through it.
//
// Tuned on an H100 with PCIe 5 and 16 cores, where 1 GiB moves at 44 GB/s each
// way. Chunks of 4 MiB came down slower, and staging first won at about 2 MiB.
const (
	chunkBytes       = 2 << 20 // also the smallest copy that is staged
	chunkSteps       = 8       // smaller copies have smaller chunks, in this many steps
	chunksPerStager  = 4       // at least, so that both slots of a stager have work
	stagersPerCopy   = 12
	stagersPerEngine = 16 // 64 MiB of pinned memory
)

// A staging is one staged copy.
type staging struct {
	gpu    *gpu
	device driver.DevicePtr
	size   int
	chunk  int

	claimed atomic.Int64    // bytes handed to stagers
	open    context.Context // until every chunk is claimed, or the copy has failed
	close   context.CancelFunc
	moved   atomic.Int64 // bytes that have arrived
	failure atomic.Pointer[error]
}

func (g *gpu) worthStaging(host []byte) bool {
	return len(host) >= g.stagers.chunk && !g.pinned.holds(host)
}

// stageUp is stage for an upload. fill makes the chunk that starts at an offset.
func (g *gpu) stageUp(ctx context.Context, dst driver.DevicePtr, size, stagers int, fill func(chunk []byte, offset int)) bool {
	return g.stage(ctx, dst, size, stagers, func(s *staging, st *stager) (int, error) { return s.upload(st, fill) })
}

// stageDown is stage for a download.
func (g *gpu) stageDown(dst []byte, src driver.DevicePtr) bool {
	return g.stage(context.Background(), src, len(dst), stagersPerCopy, func(s *staging, st *stager) (int, error) { return s.download(st, dst) })
}

// stage copies size bytes with move, through at most so many stagers, and reports whether all have arrived. If not,
// because staging would not pay, failed or was cancelled, the caller must copy
// directly or give up. Either way the device has finished with both sides. It needs
// the context current.
func (g *gpu) stage(ctx context.Context, device driver.DevicePtr, size, stagers int, move func(*staging, *stager) (int, error)) bool {
	if size < g.stagers.chunk {
		return false
	}
	step := max(g.stagers.chunk/chunkSteps&^7, 8) // whole elements, for a fill
	steps := size / step
	// Copies that run at once share the stagers, rather than shorten their chunks to use them all.
	share := max(stagersPerEngine/int(g.stagers.copies.Add(1)), 1)
	defer g.stagers.copies.Add(-1)
	workers := min(stagers, runtime.GOMAXPROCS(0), steps, max(share, steps/(chunkSteps*chunksPerStager)))
	s := &staging{gpu: g, device: device, size: size}
	s.chunk = step * min(max(steps/(workers*chunksPerStager), 1), g.stagers.chunk/step)
	s.open, s.close = context.WithCancel(ctx)
	defer s.close()

	parallel.Run(workers, func(int) { s.work(move) })
	if failure := s.failure.Load(); failure != nil && g.lost.Load() == nil {
		g.log.Warn("ptxsort: staging failed, so the driver copies directly", "reason", *failure)
	}
	return int(s.moved.Load()) == size
}

// work joins the copy as soon as a stager is free, unless it is over by then.
func (s *staging) work(move func(*staging, *stager) (int, error)) {
	g := s.gpu
	if s.open.Err() != nil || g.stagers.places.acquire(s.open) != nil {
		return
	}
	defer g.stagers.places.release()
	err := g.do(func() error {
		st, err := g.stagers.get()
		if err != nil {
			return err
		}
		sound := false
		defer func() { // a fill may panic
			if sound {
				g.stagers.put(st)
			} else {
				s.close()
				g.note(g.stagers.discard(st)) // which waits for it
			}
		}()
		moved, err := move(s, st)
		s.moved.Add(int64(moved))
		sound = err == nil
		return err
	})
	if err != nil {
		s.failure.CompareAndSwap(nil, &err)
		s.close()
	}
}

// claim returns the offset and the length of the next chunk, or no bytes at the end.
func (s *staging) claim() (offset, n int) {
	if s.open.Err() != nil {
		return 0, 0
	}
	end := int(s.claimed.Add(int64(s.chunk)))
	if end >= s.size {
		s.close()
	}
	offset = min(end-s.chunk, s.size)
	return offset, min(end, s.size) - offset
}

// upload moves chunks to the device through st, and returns their bytes.
func (s *staging) upload(st *stager, fill func(chunk []byte, offset int)) (moved int, err error) {
	lib := s.gpu.lib
	for i := 0; ; i ^= 1 {
		slot := &st.slots[i]
		if err := lib.SyncStream(slot.stream); err != nil {
			return 0, err
		}
		offset, n := s.claim()
		if n == 0 {
			return moved, lib.SyncStream(st.slots[i^1].stream)
		}
		fill(slot.memory[:n], offset)
		if err := lib.CopyToDevice(s.device+driver.DevicePtr(offset), slot.memory[:n], slot.stream); err != nil {
			return 0, err
		}
		moved += n
	}
}

// download moves chunks from the device through st to dst, and returns their bytes.
func (s *staging) download(st *stager, dst []byte) (moved int, err error) {
	lib := s.gpu.lib
	var arriving []byte // where the other slot's chunk goes
	for i := 0; ; i ^= 1 {
		slot, other := &st.slots[i], &st.slots[i^1]
		offset, n := s.claim()
		if n > 0 {
			err = lib.CopyToHost(slot.memory[:n], s.device+driver.DevicePtr(offset), slot.stream)
		}
		if err = errors.Join(err, lib.SyncStream(other.stream)); err != nil {
			return 0, err
		}
		moved += copy(arriving, other.memory)
		if arriving = dst[offset:][:n]; n == 0 {
			return moved, nil
		}
	}
}

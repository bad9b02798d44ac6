package engine

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/driver"
)

// The driver copies Go's memory through a pinned buffer of its own, on one
// thread, at a fifth of the bus's speed. So large copies are staged: several
// goroutines each take a lane, and move chunks through it.
//
// Tuned on an H100 with PCIe 5 and 16 cores, where 1 GiB moves at 44 GB/s each
// way. Chunks of 4 MiB came down slower, and staging first won at about 2 MiB.
const (
	chunkBytes     = 2 << 20 // also the smallest copy that is staged
	chunkSteps     = 8       // smaller copies have smaller chunks, in this many steps
	chunksPerLane  = 4       // at least, so that both slots of a lane have work
	lanesPerCopy   = 12
	lanesPerEngine = 16 // 64 MiB of pinned memory
)

// A staging is one staged copy.
type staging struct {
	gpu    *gpu
	host   []byte
	device driver.DevicePtr
	chunk  int

	claimed atomic.Int64    // bytes handed to lanes
	open    context.Context // until every chunk is claimed, or the copy has failed
	close   context.CancelFunc
	moved   atomic.Int64 // bytes that have arrived
	failure atomic.Pointer[error]
}

// stage copies between host and device with move, which is staging.upload or
// staging.download, and reports whether all has arrived. If not, because staging
// would not pay, failed or was cancelled, the caller must copy directly or give
// up. Either way the device has finished with both sides. It needs the context
// current.
func (g *gpu) stage(ctx context.Context, host []byte, device driver.DevicePtr, move func(*staging, *lane) (int, error)) bool {
	if len(host) < g.lanes.chunk || g.pinned.holds(host) {
		return false
	}
	step := g.lanes.chunk / chunkSteps
	steps := len(host) / step
	// Copies that run at once share the lanes, rather than shorten their chunks to use them all.
	share := max(lanesPerEngine/int(g.lanes.copies.Add(1)), 1)
	defer g.lanes.copies.Add(-1)
	workers := min(lanesPerCopy, runtime.GOMAXPROCS(0), steps, max(share, steps/(chunkSteps*chunksPerLane)))
	s := &staging{gpu: g, host: host, device: device}
	s.chunk = step * min(max(steps/(workers*chunksPerLane), 1), chunkSteps)
	s.open, s.close = context.WithCancel(ctx)
	defer s.close()

	var helpers sync.WaitGroup
	for range workers - 1 {
		helpers.Go(func() { s.work(move) })
	}
	s.work(move)
	helpers.Wait()
	if failure := s.failure.Load(); failure != nil && g.lost.Load() == nil {
		g.log.Warn("ptxsort: staging failed, so the driver copies directly", "reason", *failure)
	}
	return int(s.moved.Load()) == len(host)
}

// work joins the copy as soon as a lane is free, unless it is over by then.
func (s *staging) work(move func(*staging, *lane) (int, error)) {
	g := s.gpu
	if s.open.Err() != nil || g.lanes.places.acquire(s.open) != nil {
		return
	}
	defer g.lanes.places.release()
	err := g.do(func() error {
		l, err := g.lanes.get()
		if err != nil {
			return err
		}
		moved, err := move(s, l)
		if err != nil {
			g.note(g.lanes.discard(l)) // which waits for it
			return err
		}
		s.moved.Add(int64(moved))
		g.lanes.put(l)
		return nil
	})
	if err != nil {
		s.failure.CompareAndSwap(nil, &err)
		s.close()
	}
}

// claim returns the two sides of the next chunk, or no bytes at the end.
func (s *staging) claim() ([]byte, driver.DevicePtr) {
	if s.open.Err() != nil {
		return nil, 0
	}
	end := s.claimed.Add(int64(s.chunk))
	start, size := end-int64(s.chunk), int64(len(s.host))
	if end >= size {
		s.close()
	}
	return s.host[min(start, size):min(end, size)], s.device + driver.DevicePtr(start)
}

// upload moves chunks to the device through l, and returns their bytes.
func (s *staging) upload(l *lane) (int, error) {
	return s.feed(l, func(chunk []byte, offset int) { copy(chunk, s.host[offset:]) })
}

// feed is upload from any source: fill makes the chunk that starts at an offset.
func (s *staging) feed(l *lane, fill func(chunk []byte, offset int)) (moved int, err error) {
	lib := s.gpu.lib
	for i := 0; ; i ^= 1 {
		slot := &l.slots[i]
		if err := lib.SyncStream(slot.stream); err != nil {
			return 0, err
		}
		host, device := s.claim()
		if len(host) == 0 {
			return moved, lib.SyncStream(l.slots[i^1].stream)
		}
		chunk := slot.memory[:len(host)]
		fill(chunk, int(device-s.device))
		if err := lib.CopyToDevice(device, chunk, slot.stream); err != nil {
			return 0, err
		}
		moved += len(chunk)
	}
}

// download moves chunks from the device through l, and returns their bytes.
func (s *staging) download(l *lane) (moved int, err error) {
	lib := s.gpu.lib
	var arriving []byte // where the other slot's chunk goes
	for i := 0; ; i ^= 1 {
		slot, other := &l.slots[i], &l.slots[i^1]
		host, device := s.claim()
		if len(host) > 0 {
			err = lib.CopyToHost(slot.memory[:len(host)], device, slot.stream)
		}
		if err = errors.Join(err, lib.SyncStream(other.stream)); err != nil {
			return 0, err
		}
		moved += copy(arriving, other.memory)
		if arriving = host; len(host) == 0 {
			return moved, nil
		}
	}
}

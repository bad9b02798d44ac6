// Package gpusorted is the scheduler of package sorted. Each file has the plan of one
// kind of call, whose kernels the file of that name in ptx/sorted or ptx/reduce describes.
// This one has what they share.
package gpusorted

import (
	"math"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

func init() {
	engine.WarmWith(kernels.SortedFamilies()...)
	engine.WarmWith(kernels.ReduceFamilies()...)
}

// Never is the threshold of a call that the CPU does in about the time of its copies.
func Never(*call.Args) int { return math.MaxInt }

// The sizes of what the kernels keep in scratch.
const (
	wordBytes  = 8 // a position, a count or a sum
	splitBytes = 16
)

// A plan is the part that every plan on keys has.
type plan struct {
	gpu.Layout
	kernels    *kernels.Sorted
	processors int
}

func newPlan(e *engine.Engine, a *call.Args) (p plan, err error) {
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	p.processors = device.Multiprocessors
	p.kernels, err = kernels.LoadSorted(e, 8*a.Keys.Size)
	return p, err
}

// tilesOf gives even an empty input a tile, as the kernels do.
func tilesOf(n, tile int) int { return max(gpu.DivideUp(n, tile), 1) }

// teamsFor returns log2 of the lanes for each of so many searches in global memory, and
// the blocks that hold them. More lanes make fewer trips to memory, but read more of it.
func teamsFor(searches, blockThreads int) (bits uint32, blocks int) {
	const few = 2048
	if bits = 2; searches <= few {
		bits = 5
	}
	return bits, gpu.DivideUp(searches<<bits, blockThreads)
}

// A chain is the scratch of a prefix sum across tiles.
type chain struct {
	tickets, sums gpu.Part
	bytes         int // of both, which are neighbours
}

func (p *plan) addChain(tiles int) chain {
	c := chain{tickets: p.Add(wordBytes), sums: p.Add(tiles * wordBytes)}
	c.bytes = p.BytesFrom(c.tickets)
	return c
}

func (c chain) in(scratch driver.DevicePtr) kernels.SortedChain {
	return kernels.SortedChain{Tickets: c.tickets.In(scratch), Sums: c.sums.In(scratch)}
}

// A launch gives the kernels their arguments, and remembers the first error.
type launch struct {
	*call.Args
	stream *engine.Stream
	err    error
}

// run enqueues a kernel, unless there has been an error.
func run[T any](l *launch, kernel func(*engine.Stream, int, T) error, blocks int, argument T) {
	if l.err == nil {
		l.err = kernel(l.stream, blocks, argument)
	}
}

// fill enqueues setting bytes of device memory, unless there has been an error.
func (l *launch) fill(at driver.DevicePtr, value byte, bytes int) {
	if l.err == nil {
		l.err = l.stream.Memset(at, value, bytes)
	}
}

func (l *launch) length(length *call.Operand, most int) (bound kernels.SortedLength) {
	if l.err == nil {
		bound, l.err = gpu.LengthOf(l.stream, length, most)
	}
	return bound
}

func (l *launch) first() kernels.SortedInput {
	return kernels.SortedInput{At: l.Keys.Addr, Length: l.length(&l.Length, l.Keys.Len)}
}

func (l *launch) second() kernels.SortedInput {
	return kernels.SortedInput{At: l.Other.Addr, Length: l.length(&l.OtherLength, l.Other.Len)}
}

func (l *launch) order() kernels.SortedOrder { return kernels.SortedOrder(gpu.OrderOf(l.Order)) }

// tooLittleRoom is what a wait reports when a result has not fitted.
var tooLittleRoom engine.Cause = func(needed uint64) error {
	return engine.Invalidf("too little room: a result on the device has %d elements, and its buffers hold fewer", needed)
}

// count describes a result that sorted inputs cannot make longer than most. The host
// checks a count that comes back to it.
func (l *launch) count(most int) kernels.SortedCount {
	c := kernels.SortedCount{At: l.Count.Addr, Most: uint64(most), Room: uint64(min(l.Room(), most))}
	if l.err == nil && c.Room < c.Most && l.Count.OnDevice() {
		c.ErrorFlag, l.err = l.stream.ErrorFlag(&tooLittleRoom)
	}
	return c
}

func integers(o *call.Operand) kernels.SortedIntegers {
	return kernels.SortedIntegers{At: o.Addr, Size: uint32(o.Size)}
}

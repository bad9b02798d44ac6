package cpuradix

import (
	"context"
	"sync"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// counters hold a count, and later a position, for each value of a digit.
type counters[C uint32 | int] [1 << maxDigitBits]C

var (
	counterPool  = sync.Pool{New: func() any { return new(counters[uint32]) }} // for a stage
	positionPool = sync.Pool{New: func() any { return new(counters[int]) }}    // for any number of rows
)

// stint is how many rows a pass takes between looks at its context.
const stint = 1 << 16

// histogram sets c to the histogram of d, unless ctx is done on return.
func histogram[W keybits.Word](ctx context.Context, c *counters[int], ranks []W, d digit) {
	clear(c[:d.values()])
	for lo := 0; lo < len(ranks) && ctx.Err() == nil; lo += stint {
		count(c, ranks[lo:min(lo+stint, len(ranks))], d)
	}
}

// count adds the histogram of d to c.
//
//go:noinline
func count[W keybits.Word, C uint32 | int](c *counters[C], ranks []W, d digit) {
	for _, rank := range ranks {
		c[d.of(uint64(rank))]++
	}
}

// toPositions turns a histogram of d into the place of each value's first row.
func (c *counters[C]) toPositions(d digit) {
	var position C
	for i, n := range c[:d.values()] {
		c[i] = position
		position += n
	}
}

// scatter moves each row of src to the next position that c has for its digit.
//
//go:noinline
func scatter[W keybits.Word, P payload](dst, src rows[W, P], c *counters[uint32], d digit) {
	ranks, payloads := dst.ranks, dst.payloads[:len(dst.ranks)]
	from := src.payloads[:len(src.ranks)]
	for i, rank := range src.ranks {
		next := &c[d.of(uint64(rank))]
		at := *next
		*next = at + 1
		ranks[at] = rank
		if unsafe.Sizeof(from[0]) != 0 {
			payloads[at] = from[i]
		}
	}
}

// burst is how many rows of one digit are collected before they are written.
const burst = 64

// scatterInBursts is scatter for a dst that is not in the cache. Single writes
// to a thousand places would each wait for a cache line and a TLB entry, so
// rows are collected by digit in a small stage and leave it several whole lines
// at a time. It gives up once ctx is done.
func scatterInBursts[W keybits.Word, P payload](ctx context.Context, dst, src rows[W, P], positions *counters[int], d digit) {
	ranks, rankScratch := scratch.Get[W](d.values() * burst)
	defer rankScratch.Release()
	payloads, payloadScratch := scratch.Get[P](d.values() * burst)
	defer payloadScratch.Release()
	next := counterPool.Get().(*counters[uint32])
	defer counterPool.Put(next)

	stage := rows[W, P]{ranks, payloads}
	flush := func(value int) {
		lo, hi, at := value*burst, int(next[value]), positions[value]
		stage.slice(lo, hi).copyTo(dst.slice(at, at+hi-lo))
		next[value], positions[value] = uint32(lo), at+hi-lo
	}
	for value := range d.values() {
		next[value] = uint32(value * burst)
	}
	for lo, n := 0, len(src.ranks); lo < n && ctx.Err() == nil; lo += stint {
		collect(stage, src.slice(lo, min(lo+stint, n)), next, d, flush)
	}
	for value := range d.values() {
		flush(value)
	}
}

// collect is scatter, but calls flush when a digit's burst is full.
//
//go:noinline
func collect[W keybits.Word, P payload](stage, src rows[W, P], c *counters[uint32], d digit, flush func(value int)) {
	ranks, payloads := stage.ranks, stage.payloads[:len(stage.ranks)]
	from := src.payloads[:len(src.ranks)]
	for i, rank := range src.ranks {
		value := d.of(uint64(rank))
		at := c[value]
		c[value] = at + 1
		ranks[at] = rank
		if unsafe.Sizeof(from[0]) != 0 {
			payloads[at] = from[i]
		}
		if (at+1)%burst == 0 {
			flush(int(value))
		}
	}
}

package radix

import (
	"math"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// An arena hands out consecutive parts of a sort's scratch.
type arena struct{ next driver.DevicePtr }

func (a *arena) take(bytes int) driver.DevicePtr {
	const alignment = 256
	part := a.next
	a.next += driver.DevicePtr(divideUp(bytes, alignment) * alignment)
	return part
}

// arguments are what a plan's kernels are launched with.
type arguments struct {
	sort     kernels.RadixSort
	index    deviceArray      // the order of values that go by index
	gathered driver.DevicePtr // room for the widest of those
}

// scratchBytes returns how much scratch the sort needs, whatever its keys.
func (p *plan) scratchBytes() int {
	var a arena
	p.layOut(&a)
	return int(a.next)
}

// layOut places everything that the sort needs besides the caller's arrays.
func (p *plan) layOut(a *arena) (args arguments) {
	s := &args.sort
	*s = kernels.RadixSort{
		Count:      uint64(p.n),
		Order:      orderOf(p.order),
		Injective:  p.order.Injective(),
		KeepKeys:   p.index.size == 0,
		Start:      kernels.RadixPlaceInput,
		Span:       uint32(p.span),
		JobLimit:   uint32(p.jobLimit),
		Bucket:     uint32(p.bucket),
		BinLimit:   uint32(p.binLimit),
		KeysPerBin: uint32(p.keysPerBin),
		ChunkSpans: uint32(divideUp(p.spans(), laterChunks*p.processors)),
	}
	// spare takes room for a copy of an array, which a single job does without.
	spare := func(size int) driver.DevicePtr { return a.take(min(p.levels, 1) * p.n * size) }
	column := func(input, output driver.DevicePtr, size int) kernels.RadixColumn {
		return kernels.RadixColumn{At: [...]driver.DevicePtr{input, spare(size), output}, Size: uint32(size)}
	}
	carry := func(input, output driver.DevicePtr, size int) {
		s.Values[s.ValueColumns] = column(input, output, size)
		s.ValueColumns++
	}

	keysOut := p.keys
	switch {
	case p.index.size > 0:
		keysOut = spare(p.order.Bytes)
		carry(0, p.index.addr, p.index.size)
	case p.gather != nil:
		args.index.size = 4
		if uint64(p.n) > math.MaxUint32+1 {
			args.index.size = 8
		}
		args.index.addr = a.take(p.n * args.index.size)
		carry(0, args.index.addr, args.index.size)
		widest := 0
		for _, v := range p.values {
			widest = max(widest, v.size)
		}
		args.gathered = a.take(p.n * widest)
	default:
		s.Start = kernels.RadixPlaceOutput
		for _, v := range p.values {
			carry(v.addr, v.addr, v.size)
		}
	}
	s.Keys = column(p.keys, keysOut, p.order.Bytes)
	if p.levels > 0 {
		p.layOutWorkLists(a, s)
	}
	return args
}

// layOutWorkLists sizes the device's lists for the worst of inputs.
func (p *plan) layOutWorkLists(a *arena, s *kernels.RadixSort) {
	k := p.kernels
	segments := p.n / p.jobLimit // of one level: each is too large for a job
	spans := p.spans() + segments
	wholeChunks := max(p.firstChunks(), laterChunks*p.processors)
	// Every segment has a last chunk and a last span, which may be short, and a
	// row of bin starts. Its other chunks and spans are whole.
	bins := p.binLimit + max(p.n/p.keysPerBin, segments*k.MinBins())
	tableBytes := 24*bins + p.binLimit*(8*min(wholeChunks, p.spans())+4*p.spans())
	// A job and the next one of its segment do not fit one job together, unless a
	// segment of the next level lies between them.
	jobs := 2 * (segments + 1) * (1 + k.MaxScatters())

	s.Progress = a.take(k.ProgressBytes())
	s.Segments[0] = a.take(segments * k.SegmentBytes())
	s.Segments[1] = a.take(segments * k.SegmentBytes())
	s.ChunkOwner = a.take(4 * (wholeChunks + segments))
	s.SpanOwner = a.take(4 * spans)
	s.Tables = a.take(tableBytes)
	s.Jobs = a.take(jobs * k.JobBytes())
}

// orderOf gives an order as ptx/radix/order.cuh takes it.
func orderOf(o keybits.Order) kernels.RadixOrder {
	order := kernels.RadixOrder{
		Mask:     o.Mask() >> o.Lo,
		Shift:    uint32(o.Lo),
		Floating: o.Kind == keybits.Float,
		Ties:     !o.Injective(),
	}
	if o.Kind == keybits.Signed {
		order.Flip = o.Sign()
	}
	if o.Descending {
		order.Flip ^= o.Sign()<<1 - 1
	}
	return order
}

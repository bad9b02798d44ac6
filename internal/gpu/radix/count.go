package gpuradix

import (
	"cmp"
	"math"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

func init() { engine.WarmWith(kernels.CountFamilies()...) }

// countFrom is the fewest keys for which a counting sort's three launches should pay. It is an estimate.
const countFrom = 1 << 15

// A countPlan is the whole plan of a counting sort, which ptx/count.cu describes.
type countPlan struct {
	kernels *kernels.Count // or nil, in any other sort
	counts  gpu.Part
}

// countable reports whether counting the keys of each value is enough, and pays.
func (s Sort) countable(limits *engine.Limits) bool {
	alone := s.IndexBytes+s.ValueBytes+s.GatheredBytes == 0 && !s.Segmented
	return alone && s.Order.Bytes <= 2 && s.Order.Injective() && cmp.Or(limits.CountFrom, countFrom) <= s.N && s.N < math.MaxInt32
}

func (p *Plan) planCount(e *engine.Engine) (err error) {
	c := &p.counting
	if c.kernels, err = kernels.LoadCount(e, 8*p.Order.Bytes); err == nil {
		c.counts = p.Add(c.kernels.CountsBytes())
	}
	return err
}

// sortByCounting enqueues the count, and the fill that writes the keys anew.
func (p *Plan) sortByCounting(stream *engine.Stream, scratch, keys driver.DevicePtr) error {
	k := p.counting.kernels
	c := kernels.CountCounting{Keys: keys, Count: uint32(p.N), Order: kernels.CountOrder(gpu.OrderOf(p.Order)), Counts: p.counting.counts.In(scratch)}
	if err := stream.Memset(c.Counts, 0, k.CountsBytes()); err != nil {
		return err
	}
	readers := min(gpu.DivideUp(p.N, k.CountThreads()*k.VectorKeys()), max(p.processors/k.Windows(), 1))
	if err := k.Count(stream, readers*k.Windows(), c); err != nil {
		return err
	}
	return k.Fill(stream, k.Groups()+p.N/k.PieceKeys(), c)
}

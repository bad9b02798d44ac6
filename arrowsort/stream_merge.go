package arrowsort

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/pipeline"
	"github.com/ptxsort/ptxsort/module"
)

// A merge compares no rows itself. It holds a window on each input, and takes from
// all of them the rows that nothing unread can precede. Sorting those as one slab
// merges them, on all cores or the GPU, and by the one definition of the order.

// A sortedSource is a run, or an input of MergeStreams.
type sortedSource interface {
	next(ctx context.Context) (*batch, error) // nil at the end
	Release()
}

// A window is the rows [lo, hi) of a source, which have been read but not taken.
type window struct {
	from    sortedSource // nil once it has ended
	batches []*batch
	ends    []int // the row after each batch
	lo, hi  int

	bytes, largest int // of all batches held, and of any one
}

// fill reads while the window is empty, or another batch should fit in so many bytes.
func (w *window) fill(ctx context.Context, bytes int) error {
	for w.from != nil && (w.lo == w.hi || w.bytes+w.largest <= bytes) {
		b, err := w.from.next(ctx)
		if b == nil {
			w.from.Release()
			w.from = nil
			return err
		}
		w.hi, w.bytes, w.largest = w.hi+b.rows, w.bytes+b.bytes(), max(w.largest, b.bytes())
		w.batches, w.ends = append(w.batches, b), append(w.ends, w.hi)
	}
	return nil
}

// span returns the rows from lo up to hi, or to the end of their batch.
func (w *window) span(lo, hi int) span {
	i := sort.SearchInts(w.ends, lo+1)
	start := w.ends[i] - w.batches[i].rows
	return span{w.batches[i], lo - start, min(hi, w.ends[i]) - start}
}

// move adds the rows before cut to a slab.
func (w *window) move(cut int, to *slab) {
	for w.lo < cut {
		p := w.span(w.lo, cut)
		to.add(p)
		if w.lo += p.hi - p.lo; p.hi == p.rows {
			w.bytes -= p.bytes()
			p.Release()
			w.batches[0] = nil
			w.batches, w.ends = w.batches[1:], w.ends[1:]
		}
	}
}

func (w *window) Release() {
	if release(w.batches); w.from != nil {
		w.from.Release()
	}
}

// merge is a [slabSource] that takes over the windows.
func (s *stream) merge(ctx context.Context, windows []*window, take func(*slab) error) error {
	defer release(windows)
	cpu, err := module.Open(module.CPU()) // for searches, which are too small for any other engine
	if err != nil {
		return err
	}
	defer cpu.Close()
	// Larger slabs than this only miss the cache more often.
	bytes, b := min(s.slabBytes(), 256<<20), new(slab)
	defer func() { b.Release() }()
	for {
		if err := s.fill(ctx, windows, bytes); err != nil {
			return err
		}
		cuts, err := s.cut(ctx, windows, cpu)
		if err != nil {
			return err
		}
		before := b.rows
		for i, w := range windows {
			w.move(cuts[i], b)
		}
		done := b.rows == before
		if done || b.bytes >= bytes/4 {
			full := b
			b = new(slab)
			if err := take(full); err != nil || done {
				return err
			}
		}
	}
}

// fill shares out the bytes among the windows, by the sizes of their batches.
func (s *stream) fill(ctx context.Context, windows []*window, bytes int) error {
	need := func() (sum int) {
		for _, w := range windows {
			sum += w.largest
		}
		return sum
	}
	batches := max(min(2, float64(s.slabBytes())/float64(need()+1)), float64(bytes)/float64(need()+1))
	hungry := slices.DeleteFunc(slices.Clone(windows), func(w *window) bool {
		return w.from == nil || w.lo < w.hi && w.bytes+w.largest > int(batches*float64(w.largest))
	})
	err := parallel.Try(parallel.Workers(len(hungry), 1), len(hungry), func(i int) error {
		return hungry[i].fill(ctx, int(batches*float64(hungry[i].largest)))
	})
	if err != nil {
		return err
	}
	if need() > s.slabBytes() && s.spilled.Load() == 0 { // the batches of a sort were checked when they were read
		return &budget.TooSmall{For: "a batch of each input", Need: slabsInMemory * need()}
	}
	return nil
}

// cut returns, for each window, where the rows end that nothing unread can precede.
// Those are the rows up to a bound: the first, in the merged order, of the last rows
// of the windows that have more to come.
//
// It searches all windows at once, by sorting a few probes from each with the bound.
func (s *stream) cut(ctx context.Context, windows []*window, on *module.Engine) ([]int, error) {
	type probe struct{ window, row int }
	var probes []probe
	lo, hi := make([]int, len(windows)), make([]int, len(windows)) // between which each cut lies
	for i, w := range windows {
		if lo[i], hi[i] = w.lo, w.hi; w.lo < w.hi {
			probes = append(probes, probe{i, w.lo}, probe{i, w.hi - 1})
		}
	}
	bound := probe{window: -1}
	for !slices.Equal(lo, hi) {
		var b slab
		for _, p := range probes {
			b.add(windows[p.window].span(p.row, p.row+1))
		}
		err := s.withOrder(ctx, &b, on, noLimit, func(order []uint64) error {
			passed := false
			for _, i := range order {
				p := probes[i]
				if passed && p != bound {
					hi[p.window] = min(hi[p.window], p.row)
					continue
				}
				lo[p.window] = max(lo[p.window], p.row+1)
				if w := windows[p.window]; w.from != nil && p.row == w.hi-1 {
					bound, passed = p, true
				}
			}
			return nil
		})
		if b.Release(); err != nil {
			return nil, err
		}
		const ways = 8
		probes = probes[:0]
		for i := range windows {
			if i == bound.window {
				probes = append(probes, bound)
			}
			step := (hi[i]-lo[i])/ways + 1
			for row := lo[i] + step - 1; row < hi[i]; row += step {
				probes = append(probes, probe{i, row})
			}
		}
	}
	return lo, nil
}

// A sortedInput is an input of MergeStreams, whose order it checks.
type sortedInput struct {
	*stream
	in     array.RecordReader
	number int
	rows   int  // before the next batch
	last   slab // the last of those
}

func (in *sortedInput) next(ctx context.Context) (*batch, error) {
	b, err := in.read(ctx, in.in)
	if b != nil {
		if err = in.checkOrder(ctx, b); err != nil {
			b.Release()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("input %d: %w", in.number, err)
	}
	return b, nil
}

func (in *sortedInput) checkOrder(ctx context.Context, b *batch) error {
	first := in.rows - in.last.rows
	in.last.add(span{b, 0, b.rows})
	err := in.withOrder(ctx, &in.last, in.engine, noLimit, func(order []uint64) error {
		if slices.IsSorted(order) {
			return nil
		}
		// Find the first row that is sorted to before the one above it.
		seen, row := make([]bool, len(order)), uint64(len(order))
		for _, i := range order {
			if seen[i] = true; i > 0 && !seen[i-1] {
				row = min(row, i)
			}
		}
		return engine.Invalidf("%w", &pipeline.OutOfOrder{Input: in.number, Row: first + int(row)})
	})
	in.last.Release()
	in.last.add(span{b, b.rows - 1, b.rows})
	in.rows += b.rows
	return err
}

func (in *sortedInput) Release() {
	in.last.Release()
	in.in.Release()
}

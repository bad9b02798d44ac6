package arrowsort

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/dustin/go-humanize"

	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/pipeline"
)

// sortRuns reads the input. It returns all the rows that matter as one slab if
// they fit, and otherwise as sorted runs on disk.
func (s *stream) sortRuns(ctx context.Context, in array.RecordReader) (whole *slab, runs []*run, err error) {
	c := collector{stream: s, in: in, held: new(slab)}
	defer func() { c.held.Release() }()
	// Until something is spilled, only a little memory is needed for pieces.
	if err := c.fill(ctx, s.memory/4*3); err != nil {
		return nil, nil, err
	}
	if c.done {
		return c.take(c.held.bytes), nil, nil
	}
	err = pipeline.Start(ctx, slabsAtWork, 1, func(ctx context.Context, start func(pipeline.Task[*run]) error) error {
		for c.held.rows > 0 {
			if c.largest > s.slabBytes()/2 {
				return &budget.TooSmall{For: fmt.Sprint("a batch that takes ", humanize.IBytes(uint64(c.largest))), Need: 2 * slabsInMemory * c.largest}
			}
			b := c.take(s.slabBytes())
			err := start(func(ctx context.Context, emit func(*run) error) error {
				r, err := s.spill(ctx, func(_ context.Context, take func(*slab) error) error { return take(b) })
				if err != nil {
					return err
				}
				return emit(r)
			})
			if err != nil {
				return err
			}
			if err := c.fill(ctx, s.slabBytes()); err != nil {
				return err
			}
		}
		return nil
	}).Each(func(r *run) error {
		runs = append(runs, r)
		return nil
	})
	if err != nil {
		release(runs)
		return nil, nil, err
	}
	return nil, runs, nil
}

// A collector holds the rows that have been read, and not yet sorted.
type collector struct {
	*stream
	in      array.RecordReader
	held    *slab
	largest int // the bytes of any batch
	done    bool
}

// fill reads until more than so many bytes are held, or the input ends.
func (c *collector) fill(ctx context.Context, bytes int) error {
	for !c.done && c.held.bytes <= bytes {
		b, err := c.read(ctx, c.in)
		if c.done = b == nil; c.done {
			return err
		}
		c.held.add(span{b, 0, b.rows})
		c.largest = max(c.largest, b.bytes())
		b.Release()

		// With a limit on rows, most are dropped early, while they are still in the cache.
		const early = 64 << 20
		if c.held.bytes > min(early, c.slabBytes()) && c.limit <= c.held.rows/4 {
			if err := c.dropSurplus(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropSurplus keeps only the rows that are within the limit so far.
func (c *collector) dropSurplus(ctx context.Context) error {
	all := c.held
	defer all.Release()
	c.held = new(slab)
	return c.sortSlab(ctx, all, c.limit, toRun, func(record arrow.RecordBatch) error {
		defer record.Release()
		c.held.add(span{c.weigh(record), 0, int(record.NumRows())})
		return nil
	})
}

// take gives away the first batches: one, or as many as fit in so many bytes.
func (c *collector) take(bytes int) *slab {
	first, rest := new(slab), new(slab)
	for _, p := range c.held.spans {
		if rest.rows == 0 && (first.rows == 0 || first.bytes+p.ownBytes <= bytes) {
			first.add(p)
		} else {
			rest.add(p)
		}
	}
	c.held.Release()
	c.held = rest
	return first
}

// reduceRuns takes over the runs, and merges neighbours until all can be merged at once.
func (s *stream) reduceRuns(ctx context.Context, runs []*run) ([]*run, error) {
	// A merge holds two pieces of each run, so that one of them is always whole.
	need := func(runs []*run) (bytes int) {
		for _, r := range runs {
			bytes += 2 * r.largest
		}
		return bytes
	}
	for lo := 0; len(runs) > 2 && need(runs) > s.slabBytes(); lo++ {
		if lo+2 > len(runs) {
			lo = 0
		}
		hi, excess := lo+2, need(runs)-s.slabBytes()
		for hi < len(runs) && need(runs[lo:hi+1]) <= s.slabBytes() && need(runs[lo+1:hi]) < excess {
			hi++
		}
		merged, err := s.spill(ctx, func(ctx context.Context, take func(*slab) error) error {
			return s.mergeRuns(ctx, runs[lo:hi], take)
		})
		if err != nil {
			release(runs)
			return nil, err
		}
		runs = slices.Replace(runs, lo, hi, merged)
	}
	return runs, nil
}

// mergeRuns takes over the runs.
func (s *stream) mergeRuns(ctx context.Context, runs []*run, take func(*slab) error) error {
	windows := make([]*window, len(runs))
	for i, r := range runs {
		windows[i] = &window{from: r, largest: r.largest}
	}
	return s.merge(ctx, windows, take)
}

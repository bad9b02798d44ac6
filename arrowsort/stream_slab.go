package arrowsort

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ptxsort/ptxsort/internal/pipeline"
	"github.com/ptxsort/ptxsort/module"
)

// A span is rows [lo, hi) of a batch.
type span struct {
	*batch
	lo, hi int
}

// A slab is rows that are sorted together. It holds a reference to their batches.
type slab struct {
	spans []span

	rows, copyBytes, bytes int
	counted                map[arrow.ArrayData]bool // the dictionaries in bytes
}

func (b *slab) add(p span) {
	p.Retain()
	b.spans = append(b.spans, p)
	b.rows += p.hi - p.lo
	b.copyBytes += int(float64(p.copyBytes) * float64(p.hi-p.lo) / float64(p.rows))
	b.bytes += p.ownBytes
	for _, d := range p.dictionaries {
		if b.counted == nil {
			b.counted = map[arrow.ArrayData]bool{}
		}
		if !b.counted[d] {
			b.counted[d] = true
			b.bytes += dictionaryBytes(d)
		}
	}
}

// Release empties the slab.
func (b *slab) Release() {
	release(b.spans)
	*b = slab{}
}

func (s *stream) column(b *slab, i int) *column {
	c := &column{typ: s.keys.fields[i].Type, chunks: make([]chunk, 0, len(b.spans))}
	for _, p := range b.spans {
		c.add(p.Column(i).Data(), p.lo, p.hi-p.lo)
	}
	return c.finish()
}

// withOrder lends use the positions of the slab's first rows in sorted order, up to a limit.
func (s *stream) withOrder(ctx context.Context, b *slab, on *module.Engine, limit int, use func(order []uint64) error) error {
	r := s.keys
	r.rows = b.rows
	order, err := r.argsort(ctx, settings{name: s.name, engine: on, limit: limit}, func(i int) (*column, error) { return s.column(b, i), nil })
	if err != nil {
		return err
	}
	defer order.Release()
	return use(order.Uint64Values())
}

// sources prepares every column of the slab. Release the result.
func (s *stream) sources(ctx context.Context, b *slab) (all []*source, err error) {
	for i := range s.keys.fields {
		from, err := newSource(ctx, s.column(b, i))
		if err != nil {
			release(all)
			return nil, s.keys.about(i, err)
		}
		all = append(all, from)
	}
	return all, nil
}

func (s *stream) gatherBatch(c copying, from []*source, rows []uint64) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, 0, len(from))
	defer func() { release(columns) }()
	for i := range from {
		data, err := c.gather(from[i], rows)
		if errors.Is(err, errOverflow) {
			return nil, err
		} else if err != nil {
			return nil, s.keys.about(i, err)
		}
		columns = append(columns, array.MakeFromData(data))
		data.Release()
	}
	return array.NewRecordBatch(s.schema, columns, int64(len(rows))), nil
}

// A destination says what sorted rows are copied for.
type destination bool

const (
	toCaller destination = false
	toRun    destination = true // which is small pieces, so that many runs can be merged at once
)

// pieceSize returns the usual bytes of a piece, and how many a slab copies at once.
// One may take twice as many, and a worker hold two. All get a tenth of the memory.
func (s *stream) pieceSize(to destination) (bytes, workers int) {
	if bytes = s.memory / 1024; to == toRun {
		bytes /= 4
	}
	least := 32<<10 + 4*arrayBytes*s.arrays // or the overhead of a batch would tell
	room := s.memory / 10 / slabsAtWork / 4
	bytes = max(1, min(max(bytes, least), room, 4<<20))
	return bytes, min(room/bytes, 2*runtime.GOMAXPROCS(0))
}

// A piece is a batch of sorted rows, or if that is nil, one row that is too large
// to be copied before its turn.
type piece struct {
	batch arrow.RecordBatch
	row   []uint64
}

func (p piece) Release() {
	if p.batch != nil {
		p.batch.Release()
	}
}

// sortSlab gives away the first sorted rows of a slab, up to a limit, in batches that all cores copy.
func (s *stream) sortSlab(ctx context.Context, b *slab, limit int, to destination, emit func(arrow.RecordBatch) error) error {
	from, err := s.sources(ctx, b)
	if err != nil {
		return err
	}
	defer release(from)
	bytes, workers := s.pieceSize(to)
	copyOf := func(ctx context.Context, rows []uint64, room int) (arrow.RecordBatch, error) {
		return s.gatherBatch(copying{ctx: ctx, part: true, prune: to == toRun, room: room}, from, rows)
	}
	task := func(rows []uint64) pipeline.Task[piece] {
		return func(ctx context.Context, emit func(piece) error) error {
			return halving(rows, func(rows []uint64) error {
				batch, err := copyOf(ctx, rows, 2*bytes)
				if err == nil || errors.Is(err, errOverflow) && len(rows) == 1 {
					return emit(piece{batch, rows})
				}
				return err
			})
		}
	}
	return s.withOrder(ctx, b, s.engine, limit, func(order []uint64) error {
		return pipeline.Start(ctx, workers, 1, func(_ context.Context, start func(pipeline.Task[piece]) error) error {
			for rows := range slices.Chunk(order, max(1, bytes*b.rows/max(b.copyBytes, 1))) {
				if err := start(task(rows)); err != nil {
					return err
				}
			}
			return nil
		}).Each(func(p piece) (err error) {
			if p.batch == nil {
				if p.batch, err = copyOf(ctx, p.row, 0); err != nil {
					return err
				}
			}
			return emit(p.batch)
		})
	})
}

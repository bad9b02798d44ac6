package arrowsort

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/pipeline"
)

// SortStream returns the rows of a stream in the order of [SortIndicesTable],
// within a [MemoryLimit]. It reads the whole input before it returns, and spills
// sorted runs to [SpillDir] if that does not fit.
//
// The result is made in the background until ctx ends. Its Err says whether it was
// whole, and releasing it frees the memory and the spilled data.
//
// A limit that is too small for a batch matches [module.ErrOutOfMemory], and the
// error says which would do. Ten times the largest batch, with 24 bytes more for each of
// its rows, always does.
func SortStream(ctx context.Context, in array.RecordReader, keys []compute.SortKey, options ...Option) (array.RecordReader, error) {
	const name = "arrowsort.SortStream"
	s, err := newStream(ctx, name, []array.RecordReader{in}, keys, options, op.MemoryLimit, op.SpillDir)
	if err != nil {
		return nil, engine.Named(name, err)
	}
	whole, runs, err := s.sortRuns(ctx, in)
	if err == nil {
		runs, err = s.reduceRuns(ctx, runs)
	}
	if err != nil {
		return nil, engine.Named(name, err)
	}
	return s.output(ctx, func(ctx context.Context, take func(*slab) error) error {
		if len(runs) == 0 {
			return take(whole)
		}
		return s.mergeRuns(ctx, runs, take)
	}), nil
}

// MergeStreams merges streams that are sorted by the keys, and have one schema.
// Among rows that tie, those of an earlier input come first.
//
// The inputs are retained, and read in the background, each by one goroutine at a
// time, until the result ends or is released. One that is out of order ends the
// result with an Err that names it and the row, and matches [module.ErrInvalid].
//
// The [MemoryLimit] must be five times the largest batches of all inputs together, with
// 24 bytes more for each of their rows.
func MergeStreams(ctx context.Context, ins []array.RecordReader, keys []compute.SortKey, options ...Option) (array.RecordReader, error) {
	const name = "arrowsort.MergeStreams"
	s, err := newStream(ctx, name, ins, keys, options, op.MemoryLimit)
	if err != nil {
		return nil, engine.Named(name, err)
	}
	windows := make([]*window, len(ins))
	for i, in := range ins {
		in.Retain()
		windows[i] = &window{from: &sortedInput{stream: s, in: in, number: i}}
	}
	return s.output(ctx, func(ctx context.Context, take func(*slab) error) error {
		return s.merge(ctx, windows, take)
	}), nil
}

// A stream is one call of SortStream or MergeStreams.
//
// Both cut their rows into slabs, which are sorted like tables, and copied out in
// pieces. A slab takes a fifth of the memory. Two are being sorted or copied while
// a third is being read. The rest is for pieces, and for rows that are larger.
type stream struct {
	settings
	schema *arrow.Schema
	keys   request // without its rows
	arrays int     // in a batch, at every depth

	spilled atomic.Int64 // bytes
}

const (
	slabsInMemory = 5
	slabsAtWork   = 2
)

func (s *stream) slabBytes() int { return s.memory / slabsInMemory }

func newStream(ctx context.Context, name string, ins []array.RecordReader, keys []compute.SortKey, options []Option, apply ...op.Kind) (*stream, error) {
	if len(ins) == 0 || slices.ContainsFunc(ins, func(in array.RecordReader) bool { return isNil(in) || in.Schema() == nil }) {
		return nil, engine.Invalidf("an input is nil, or there is none")
	}
	settings, err := resolve(name, options, apply...)
	if err != nil {
		return nil, err
	}
	s := &stream{settings: settings, schema: ins[0].Schema()}
	if s.memory == 0 {
		s.memory = budget.Default()
	}
	s.keys = request{fields: s.schema.Fields(), arrays: make(chunkedColumns, s.schema.NumFields()), keys: slices.Clone(keys)}
	if err := s.keys.check(ctx); err != nil {
		return nil, err
	}
	for i, field := range s.keys.fields {
		if !movable(field.Type) {
			return nil, s.keys.about(i, unsupported("reordering", field.Type))
		}
		s.arrays += countArrays(field.Type)
	}
	for i, in := range ins {
		if err := s.checkSchema(in.Schema()); err != nil {
			return nil, fmt.Errorf("input %d: %w", i, err)
		}
		for column := range s.keys.fields {
			s.keys.fields[column].Nullable = s.keys.fields[column].Nullable || in.Schema().Field(column).Nullable
		}
	}
	s.schema = arrow.NewSchema(s.keys.fields, new(s.schema.Metadata()))
	return s, s.withOrder(ctx, new(slab), s.engine, noLimit, func([]uint64) error { return nil }) // which tries the keys' types and the engine
}

// checkSchema lets metadata differ, and whether a column may have nulls.
func (s *stream) checkSchema(schema *arrow.Schema) error {
	if schema.NumFields() != len(s.keys.fields) {
		return engine.Invalidf("there are %d columns rather than %d", schema.NumFields(), len(s.keys.fields))
	}
	for i, want := range s.keys.fields {
		if got := schema.Field(i); got.Name != want.Name || !arrow.TypeEqual(got.Type, want.Type) {
			return engine.Invalidf("column %d is %q of type %s rather than %q of type %s", i, got.Name, got.Type, want.Name, want.Type)
		}
	}
	return nil
}

// A slabSource gives slabs away to take, none of whose rows come after any of the next.
type slabSource func(ctx context.Context, take func(*slab) error) error

// sortSlabs sorts each slab of a source, up to the limit on rows in all.
func (s *stream) sortSlabs(ctx context.Context, slabs slabSource, to destination) *pipeline.Queue[arrow.RecordBatch] {
	return pipeline.Start(ctx, slabsAtWork, 0, func(ctx context.Context, start func(pipeline.Task[arrow.RecordBatch]) error) error {
		left := s.limit
		err := slabs(ctx, func(b *slab) error {
			limit := left
			left -= min(left, b.rows)
			err := start(func(ctx context.Context, emit func(arrow.RecordBatch) error) error {
				defer b.Release()
				return s.sortSlab(ctx, b, limit, to, emit)
			})
			if err == nil && left == 0 {
				return errEnough
			}
			return err
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	})
}

var errEnough = errors.New("the limit on rows is reached")

func (s *stream) output(ctx context.Context, slabs slabSource) array.RecordReader {
	explain := func(err error) error { return engine.Named(s.name, err) }
	return &result{pipeline.NewReader(s.schema, s.sortSlabs(ctx, slabs, toCaller), explain), int(s.spilled.Load())}
}

type result struct {
	*pipeline.Reader
	spilled int
}

// Spilled returns the bytes that were written to disk, for package filesort.
func (r *result) Spilled() int { return r.spilled }

package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// batchSize is how many levels are read, or rows written, at a time.
const batchSize = 1 << 12

// A leaf is a [stripe] of any type.
type leaf interface {
	write(ctx context.Context, w file.ColumnChunkWriter, rows []uint64) error
}

func readLeaf(ctx context.Context, r *file.Reader, column int) (leaf, error) {
	switch r.MetaData().Schema.Column(column).PhysicalType() {
	case parquet.Types.Boolean:
		return readStripe[bool](ctx, r, column)
	case parquet.Types.Int32:
		return readStripe[int32](ctx, r, column)
	case parquet.Types.Int64:
		return readStripe[int64](ctx, r, column)
	case parquet.Types.Int96:
		return readStripe[parquet.Int96](ctx, r, column)
	case parquet.Types.Float:
		return readStripe[float32](ctx, r, column)
	case parquet.Types.Double:
		return readStripe[float64](ctx, r, column)
	case parquet.Types.ByteArray:
		return readStripe[parquet.ByteArray](ctx, r, column)
	default:
		return readStripe[parquet.FixedLenByteArray](ctx, r, column)
	}
}

// A stripe is a leaf column as Parquet stores it. A row has one or more pairs of
// levels, of which the first has repetition level 0. Only pairs with the highest
// definition level have a value; the others stand for nulls and empty lists.
type stripe[T any] struct {
	values                   []T
	definitions, repetitions []int16
	firstValue, firstLevel   starts
}

// starts says where each row begins, and then where the last ends. It is nil if
// every row has one element.
type starts []int

func (s starts) of(row uint64) (lo, hi int) {
	if s == nil {
		return int(row), int(row) + 1
	}
	return s[row], s[row+1]
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (levels int64, valuesRead int, err error)
}

type batchWriter[T any] interface {
	WriteBatch(values []T, definitions, repetitions []int16) (int64, error)
}

func readStripe[T any](ctx context.Context, r *file.Reader, column int) (leaf, error) {
	var s stripe[T]
	for group := range r.NumRowGroups() {
		want := r.RowGroup(group).NumRows()
		if want == 0 {
			continue // such a group may have no pages to open
		}
		chunk, err := r.RowGroup(group).Column(column)
		if err != nil {
			return nil, err
		}
		before := len(s.repetitions)
		if err := s.read(ctx, chunk, min(batchSize, max(want, 64))); err != nil {
			return nil, err
		}
		levels := s.repetitions[before:]
		if rows := count(levels, 0); int64(rows) != want || levels[0] != 0 {
			return nil, fmt.Errorf("%w: row group %d has %d rows rather than %d", errDamaged, group, rows, want)
		}
	}
	return &s, s.findRows(r.MetaData().Schema.Column(column).MaxDefinitionLevel())
}

// read appends a chunk, size levels at a time.
func (s *stripe[T]) read(ctx context.Context, chunk file.ColumnChunkReader, size int64) error {
	defer chunk.Close()
	// The reader leaves levels alone if the schema makes them all 0.
	values, definitions, repetitions := make([]T, size), make([]int16, size), make([]int16, size)
	for ctx.Err() == nil {
		levels, n, err := chunk.(batchReader[T]).ReadBatch(size, values, definitions, repetitions)
		if err != nil {
			return err
		}
		if levels == 0 {
			return chunk.Err()
		}
		s.values = append(s.values, values[:n]...)
		s.definitions = append(s.definitions, definitions[:levels]...)
		s.repetitions = append(s.repetitions, repetitions[:levels]...)
		clear(values) // or the reader would decode into the byte arrays that it has handed out
	}
	return ctx.Err()
}

// findRows sets firstValue and firstLevel, given the level that marks a value.
func (s *stripe[T]) findRows(defined int16) error {
	if want := count(s.definitions, defined); len(s.values) != want {
		return fmt.Errorf("%w: %d values rather than %d", errDamaged, len(s.values), want)
	}
	flat := count(s.repetitions, 0) == len(s.repetitions)
	if flat && len(s.values) == len(s.definitions) {
		return nil
	}
	value := 0
	for level, repetition := range append(slices.Clip(s.repetitions), 0) {
		if repetition == 0 {
			s.firstValue = append(s.firstValue, value)
			if !flat {
				s.firstLevel = append(s.firstLevel, level)
			}
		}
		if level < len(s.definitions) && s.definitions[level] == defined {
			value++
		}
	}
	return nil
}

func count(levels []int16, level int16) (n int) {
	for _, l := range levels {
		if l == level {
			n++
		}
	}
	return n
}

func (s *stripe[T]) write(ctx context.Context, w file.ColumnChunkWriter, rows []uint64) error {
	for batch := range slices.Chunk(rows, batchSize) {
		if err := ctx.Err(); err != nil {
			return err
		}
		values := make([]T, 0, len(batch))
		definitions, repetitions := make([]int16, 0, len(batch)), make([]int16, 0, len(batch))
		for _, row := range batch {
			lo, hi := s.firstValue.of(row)
			values = append(values, s.values[lo:hi]...)
			lo, hi = s.firstLevel.of(row)
			definitions = append(definitions, s.definitions[lo:hi]...)
			repetitions = append(repetitions, s.repetitions[lo:hi]...)
		}
		if _, err := w.(batchWriter[T]).WriteBatch(values, definitions, repetitions); err != nil {
			return err
		}
	}
	return nil
}

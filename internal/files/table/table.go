// Package table is what filesort sees of its inputs, whatever their format.
//
// Record batches here are in Go's memory, so a reference that is never released
// costs nothing.
package table

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A Table is some inputs with one schema. Add its index, then its keys, then read it.
type Table interface {
	// Metadata returns the keys and values that an input has for its whole schema.
	Metadata(input int) arrow.Metadata

	// AddIndex appends an int64 column that numbers the rows of each input by its
	// range, and replaces the metadata "pandas".
	AddIndex(name string, ranges []Range, pandas string) error

	// Fields lists the columns, and the fields of structs at any depth.
	Fields() []Field

	// AddKey returns the column of the batches that has the order of a field.
	AddKey(field int, key compute.SortKey) (column int, err error)

	// Schema returns the schema of the batches, which need not be the inputs' own.
	Schema() *arrow.Schema

	// Parts returns the rows of an input, in order.
	Parts(input int) []Part
}

// A Field is what a key can name.
type Field struct {
	Path   string // its name, after those of the structs around it and a dot each
	Nested bool
}

// A Part is rows that can be decoded at the same time as others.
type Part struct {
	Rows  int // Unknown for a stream, which is one part
	Hold  int // the memory that decoding takes, beside the batches
	Bytes int // an estimate of all its batches

	// Read gives away batches of about so many bytes.
	Read func(ctx context.Context, batchBytes int, emit func(arrow.RecordBatch) error) error
}

// SortBytes is what a sort adds to each row of a batch.
const SortBytes = 24

// Unknown is the count of rows in a stream.
const Unknown = -1

// A Range is an index of pandas that is stored as no column.
type Range struct{ Start, Step, Rows int64 }

// Column returns its values for so many rows, from the first on.
func (r Range) Column(first, rows int) arrow.Array {
	values := make([]int64, rows)
	for i := range values {
		values[i] = r.Start + int64(first+i)*r.Step
	}
	return NewArray(arrow.PrimitiveTypes.Int64, rows, 0, nil, arrow.GetBytes(values))
}

// NewArray returns an array that has no children.
func NewArray(typ arrow.DataType, rows, nulls int, buffers ...[]byte) arrow.Array {
	wrapped := make([]*memory.Buffer, len(buffers))
	for i, b := range buffers {
		if i > 0 || nulls > 0 {
			wrapped[i] = memory.NewBufferBytes(b)
		}
	}
	return array.MakeFromData(array.NewData(typ, rows, wrapped, nil, nulls, 0))
}

// WithMetadata returns a copy of the schema in which a key has that value.
func WithMetadata(schema *arrow.Schema, key, value string) *arrow.Schema {
	keys, values := slices.Clone(schema.Metadata().Keys()), slices.Clone(schema.Metadata().Values())
	if i := slices.Index(keys, key); i >= 0 {
		values[i] = value
	} else {
		keys, values = append(keys, key), append(values, value)
	}
	return arrow.NewSchema(schema.Fields(), new(arrow.NewMetadata(keys, values)))
}

// InColumn puts the name of a column before err, unless that is nil.
func InColumn(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", name, err)
}

package arrowio

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A Table is a table.Table. Its batches have the stored columns, and after them
// a column for each key that is a struct's field.
type Table struct {
	Stored       *arrow.Schema
	Dictionaries *Dictionaries

	inputs []*Input
	ranges []table.Range
	keys   [][]int // the path to each such field
	extra  []arrow.Field
}

// NewTable checks that the inputs have one schema. The union of their dictionaries
// may take so much memory.
func NewTable(ctx context.Context, inputs []*Input, room int) (*Table, error) {
	t := &Table{Stored: inputs[0].schema, Dictionaries: NewDictionaries(room), inputs: inputs}
	fields := t.Stored.Fields()
	for i, in := range inputs {
		err := unite(fields, in.schema.Fields())
		if err == nil && in.held > 0 && len(in.parts) > 0 { // all batches of a file have the same dictionaries
			err = in.parts[0].Read(ctx, 0, func(batch arrow.RecordBatch) error {
				_, err := t.checked(batch, true)
				return err
			})
		}
		if err != nil {
			return nil, &table.InputError{Input: i, Err: err}
		}
	}
	t.Stored = arrow.NewSchema(fields, new(t.Stored.Metadata()))
	return t, nil
}

// unite lets the fields have nulls where the others do, which may differ no further.
func unite(fields, others []arrow.Field) error {
	if len(others) != len(fields) {
		return table.Refusef("it has %d columns, and the first input has %d", len(others), len(fields))
	}
	for i, other := range others {
		f := &fields[i]
		if other.Name != f.Name || !arrow.TypeEqual(other.Type, f.Type, arrow.CheckMetadata()) || !other.Metadata.Equal(f.Metadata) {
			return table.Refusef("it has the column %q where the first input has %q", other, *f)
		}
		f.Nullable = f.Nullable || other.Nullable
	}
	return nil
}

// Codec returns the codec of the first input that has had a compressed batch so far.
func (t *Table) Codec() (codec Codec) {
	for _, in := range t.inputs {
		codec = cmp.Or(codec, Codec(in.codec.Load()))
	}
	return codec
}

// Metadata returns the metadata of an input's schema.
func (t *Table) Metadata(input int) arrow.Metadata { return t.inputs[input].schema.Metadata() }

// AddIndex adds a stored column.
func (t *Table) AddIndex(name string, ranges []table.Range, pandas string) error {
	t.Stored, t.ranges = WithIndex(t.Stored, name, pandas), ranges
	return nil
}

// WithIndex returns a schema with the column and the metadata of [Table.AddIndex].
func WithIndex(schema *arrow.Schema, name, pandas string) *arrow.Schema {
	fields := append(schema.Fields(), arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int64, Nullable: true})
	return table.WithMetadata(arrow.NewSchema(fields, new(schema.Metadata())), "pandas", pandas)
}

type field struct {
	arrow.Field // whose name is its whole path
	path        []int
}

func listFields(fields []arrow.Field, prefix string, path []int) (all []field) {
	for i, f := range fields {
		f.Name = prefix + f.Name
		own := append(slices.Clip(path), i)
		all = append(all, field{f, own})
		if typ, ok := Storage(f.Type).(*arrow.StructType); ok {
			all = append(all, listFields(typ.Fields(), f.Name+".", own)...)
		}
	}
	return all
}

// Fields lists the columns and the fields of structs, from the top down.
func (t *Table) Fields() (all []table.Field) {
	for _, f := range listFields(t.Stored.Fields(), "", nil) {
		all = append(all, table.Field{Path: f.Name, Nested: len(f.path) > 1})
	}
	return all
}

// AddKey leaves it to arrowsort to refuse a type.
func (t *Table) AddKey(i int, _ compute.SortKey) (int, error) {
	f := listFields(t.Stored.Fields(), "", nil)[i]
	if len(f.path) == 1 {
		return f.path[0], nil
	}
	t.keys, t.extra = append(t.keys, f.path), append(t.extra, f.Field)
	return t.Stored.NumFields() + len(t.extra) - 1, nil
}

// Schema returns the schema of the batches, without metadata.
func (t *Table) Schema() *arrow.Schema {
	return arrow.NewSchema(append(t.Stored.Fields(), t.extra...), nil)
}

// Parts are the batches of a file, or a whole stream.
func (t *Table) Parts(input int) []table.Part {
	in, schema, first := t.inputs[input], t.Schema(), 0
	parts := slices.Clone(in.parts)
	for i, stored := range in.parts {
		row := first
		first += stored.Rows
		parts[i].Hold += in.held
		parts[i].Read = func(ctx context.Context, batchBytes int, emit func(arrow.RecordBatch) error) error {
			err := stored.Read(ctx, 0, func(batch arrow.RecordBatch) error {
				columns, err := t.checked(batch, stored.Rows == table.Unknown)
				if err != nil {
					return err
				}
				rows := int(batch.NumRows())
				if t.ranges != nil {
					columns = append(columns, t.ranges[input].Column(row, rows))
				}
				for _, path := range t.keys {
					columns = append(columns, flatten(columns[path[0]], path[1:]))
				}
				row += rows
				return divide(array.NewRecordBatch(schema, columns, int64(rows)), batchBytes, in.room, emit)
			})
			if err == nil && t.ranges != nil && stored.Rows == table.Unknown && int64(row) != t.ranges[input].Rows {
				return in.warn(fmt.Sprintf("its index of pandas is for %d rows rather than %d, so the column made of it may be wrong", t.ranges[input].Rows, row))
			}
			return err
		}
	}
	return parts
}

// checked returns the columns of a batch if they are sound.
func (t *Table) checked(batch arrow.RecordBatch, learn bool) ([]arrow.Array, error) {
	for i, column := range batch.Columns() {
		if err := validate(column, int(batch.NumRows())); err != nil {
			return nil, table.InColumn(batch.ColumnName(i), err)
		}
	}
	if learn {
		t.Dictionaries.learn(batch)
	}
	return slices.Clone(batch.Columns()), nil
}

func validate(column arrow.Array, rows int) (err error) {
	defer table.Recover(&err)
	if column.Len() != rows {
		return table.Damagedf("it has %d rows in a batch of %d", column.Len(), rows)
	}
	return table.Damage(array.ValidateFull(array.MakeFromData(withNullBuffers(column.Data()))))
}

// withNullBuffers gives each array of the null type the one buffer that validation asks
// for, and that arrow-go's reader leaves out.
func withNullBuffers(data arrow.ArrayData) arrow.ArrayData {
	return rewrite(data, func(data arrow.ArrayData) arrow.ArrayData {
		switch Storage(data.DataType()).ID() {
		case arrow.NULL:
			return array.NewData(data.DataType(), data.Len(), []*memory.Buffer{nil}, nil, data.Len(), 0)
		case arrow.DICTIONARY:
			encoded := array.NewData(data.DataType(), data.Len(), data.Buffers(), nil, data.NullN(), data.Offset())
			encoded.SetDictionary(withNullBuffers(data.Dictionary()))
			return encoded
		}
		return data
	})
}

// divide emits a batch, in slices if it takes much of the room. A sort copies such
// slices, and so needs no multiple of the whole.
func divide(batch arrow.RecordBatch, batchBytes, room int, emit func(arrow.RecordBatch) error) error {
	rows := batch.NumRows()
	bytes := Bytes(batch) + table.SortBytes*int(rows)
	if bytes <= max(room/16, 2*batchBytes) {
		return emit(batch)
	}
	step := max(1, rows/int64(bytes/batchBytes))
	for lo := int64(0); lo < rows; lo += step {
		if err := emit(batch.NewSlice(lo, min(rows, lo+step))); err != nil {
			return err
		}
	}
	return nil
}

// flatten returns a field of nested structs, which is null wherever any of those is.
func flatten(values arrow.Array, path []int) arrow.Array {
	for _, i := range path {
		if extension, ok := values.(array.ExtensionArray); ok {
			values = extension.Storage()
		}
		parent := values.(*array.Struct)
		if values = parent.Field(i); parent.NullN() == 0 || values.NullN() == values.Len() {
			continue
		}
		data, nulls := values.Data(), 0
		valid := make([]byte, (data.Offset()+data.Len()+7)/8)
		for row := range data.Len() {
			if parent.IsValid(row) && values.IsValid(row) {
				bitutil.SetBit(valid, data.Offset()+row)
			} else {
				nulls++
			}
		}
		buffers := append([]*memory.Buffer{memory.NewBufferBytes(valid)}, data.Buffers()[1:]...)
		masked := array.NewData(data.DataType(), data.Len(), buffers, data.Children(), nulls, data.Offset())
		masked.SetDictionary(data.Dictionary())
		values = array.MakeFromData(masked)
	}
	return values
}

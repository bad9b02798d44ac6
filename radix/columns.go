package radix

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/table"
	"github.com/ptxsort/ptxsort/module"
)

// A Column is one sort key of a table, in buffers that have Arrow's layout. It comes
// from [Numbers], [Binary] or [Text], ascending and without nulls. Its methods return
// a changed copy.
type Column struct{ column call.Column }

// Numbers is a column in the order of [Argsort].
func Numbers[K Key](values *module.Buffer[K]) Column {
	data := op.Buffer(values)
	field := fieldOf[K]()
	field.Read = func(dst []uint64, rows []int) {
		for i, row := range rows {
			dst[i] = data.Uint(row)
		}
	}
	return Column{call.Column{Data: data, Width: data.Size, Fields: []call.Field{field}}}
}

// Binary is a column of values that have width bytes each, such as UUIDs or digests,
// in the order of those bytes.
func Binary(bytes *module.Buffer[byte], width int) Column {
	data := op.Buffer(bytes)
	return Column{call.Column{Data: data, Width: width, Strings: func(dst []string, rows []int) {
		for i, row := range rows {
			dst[i] = substring(&data, row*width, (row+1)*width)
		}
	}}}
}

// Text is a column of strings, in the order of their bytes. Row i has those from
// offsets[i] up to offsets[i+1], so there is one more offset than there are rows.
//
// It is an error if an offset is negative, passes the end of the bytes, or is less
// than the one before it, even for a null.
func Text[O Integer](offsets *module.Buffer[O], bytes *module.Buffer[byte]) Column {
	data, at := op.Buffer(bytes), op.Buffer(offsets)
	return Column{call.Column{Data: data, Offsets: at, Strings: func(dst []string, rows []int) {
		for i, row := range rows {
			dst[i] = substring(&data, at.At(row), at.At(row+1))
		}
	}}}
}

func substring(data *call.Operand, lo, hi int) string {
	return unsafe.String((*byte)(data.Host), data.Len)[lo:hi]
}

// Descending puts the greatest value first, and NaNs last. It does not move the nulls.
func (c Column) Descending() Column {
	c.column.Descending = true
	return c
}

// NullsFirst gives the column nulls, which tie, and come before all values. Row i is null
// if bit i%8 of valid[i/8] is 0, where bit 0 is the least significant.
func (c Column) NullsFirst(valid *module.Buffer[byte]) Column { return c.withNulls(valid, true) }

// NullsLast is [Column.NullsFirst] with the nulls after all values.
func (c Column) NullsLast(valid *module.Buffer[byte]) Column { return c.withNulls(valid, false) }

func (c Column) withNulls(valid *module.Buffer[byte], first bool) Column {
	c.column.Valid, c.column.NullsFirst = op.Buffer(valid), first
	return c
}

// ArgsortColumns fills index with the positions of a table's rows, in the order of its
// first column, ties in that of the second, and so on. Rows that tie in all are listed
// by rising position. The columns are only read, and [GatherBuffer] applies the result.
//
// Each column must have as many rows as index has elements, and I must be able to hold
// the last position. The buffers may be on the GPU or the host, in any mix.
//
// It takes the options [On], [Groups], [GroupsBuffer], [Scratch], [MeasureScratch], and
// [Descending], which reverses every column but does not move the nulls. It takes [Async]
// unless a column is [Text]: how many rounds that needs depends on its bytes, so the
// host waits for each.
func ArgsortColumns[I Integer](ctx context.Context, index *module.Buffer[I], columns []Column, options ...Option) error {
	c := argsortingColumns.Begin("radix.ArgsortColumns")
	c.Index = op.Out("index", op.Buffer(index))
	c.Keys, c.Table = op.Count(c.Index), &call.Table{Columns: make([]call.Column, len(columns))}
	if len(columns) == 0 {
		c.Refuse(engine.Invalidf("there are no columns"))
	}
	for i := range columns {
		var err error
		c.Table.Columns[i], err = columns[i].complete(fmt.Sprint("column ", i+1), index.Len())
		c.RefuseLast(err)
	}
	return run(ctx, c, options)
}

var argsortingColumns = table.Operation(op.Descending | op.Groups | op.GroupsBuffer | op.ForBuffers)

// complete names the column's buffers, and checks that they have n rows.
func (c Column) complete(name string, n int) (call.Column, error) {
	k := c.column
	k.Data, k.Offsets, k.Valid = op.In(name, k.Data), op.In("the offsets of "+name, k.Offsets), op.In("the bitmap of "+name, k.Valid)
	if k.Valid.Given() {
		readNulls(&k)
	}
	switch bytes := k.Data.Len * k.Data.Size; {
	case !k.Data.Given():
		return k, engine.Invalidf("%s did not come from Numbers, Binary or Text", name)
	case k.Valid.Given() && k.Valid.Len < (n+7)/8:
		return k, engine.Invalidf("the bitmap of %s has %d bytes, and %d rows need %d", name, k.Valid.Len, n, (n+7)/8)
	case k.IsText():
		if max(k.Offsets.Len-1, 0) != n {
			return k, engine.Invalidf("lengths differ: %s has %d offsets, and the %d elements of index need %d", name, k.Offsets.Len, n, n+1)
		}
	case k.Width <= 0:
		return k, engine.Invalidf("the width of %s is %d, which is not positive", name, k.Width)
	case bytes%k.Width != 0:
		return k, engine.Invalidf("%s has %d bytes, which is no multiple of its width, %d", name, bytes, k.Width)
	case bytes/k.Width != n:
		return k, engine.Invalidf("lengths differ: %s has %d rows, and index has %d elements", name, bytes/k.Width, n)
	}
	return k, nil
}

// readNulls gives the CPU the column's bitmap.
func readNulls(c *call.Column) {
	valid, strings := c.Valid.Array, c.Strings
	isNull := func(row int) bool { return call.Elements[byte](valid)[row/8]>>(row%8)&1 == 0 }
	c.Nulls = func(dst []uint64, rows []int, word uint64) {
		for i, row := range rows {
			if isNull(row) {
				dst[i] = word
			}
		}
	}
	if strings != nil {
		c.Strings = func(dst []string, rows []int) {
			strings(dst, rows)
			for i, row := range rows {
				if isNull(row) {
					dst[i] = ""
				}
			}
		}
	}
}

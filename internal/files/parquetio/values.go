package parquetio

import (
	"encoding/binary"
	"iter"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/parquet-go/parquet-go"
)

// A cell is a parquet.Value, filled in place. Its constructors pass it through the
// stack, where each load stalls on narrower stores: a sixth of a whole sort's time.
type cell struct {
	bytes  *byte
	number uint64 // or the count of bytes
	tag    uint64 // the type and the levels
}

func cells(values []parquet.Value) []cell {
	return unsafe.Slice((*cell)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// cellsMatch guards against a program that is built with a later parquet-go.
var cellsMatch = sync.OnceValue(func() bool {
	if unsafe.Sizeof(parquet.Value{}) != unsafe.Sizeof(cell{}) {
		return false
	}
	text := []byte("abc")
	c := cells([]parquet.Value{parquet.ByteArrayValue(text), parquet.Int32Value(-2), parquet.DoubleValue(2), parquet.BooleanValue(true)})
	return c[0].bytes == &text[0] && c[0].number == 3 && c[1].number == 1<<64-2 && c[2].number == 1<<62 && c[3].number == 1
})

// tag returns the tag of a cell that holds one of the leaf's values, at these levels.
func (l *leaf) tag(rep, def byte) uint64 {
	value := parquet.ZeroValue(l.kind).Level(int(rep), int(def), 0)
	return (*cell)(unsafe.Pointer(&value)).tag
}

func (l *leaf) set(to *cell, value []byte, tag uint64) {
	switch to.tag = tag; l.kind {
	case parquet.Boolean:
		to.number = uint64(value[0])
	case parquet.Int32, parquet.Float:
		to.number = uint64(int32(binary.LittleEndian.Uint32(value)))
	case parquet.Int64, parquet.Double:
		to.number = binary.LittleEndian.Uint64(value)
	default:
		to.bytes, to.number = unsafe.SliceData(value), uint64(len(value))
	}
}

// values yields the column's values and nulls, in whole rows, a few at a time.
func (c *column) values(batches []arrow.RecordBatch) iter.Seq[[]parquet.Value] {
	const stepRows, stepBytes = 500, 64 << 10
	return func(yield func([]parquet.Value) bool) {
		values := make([]parquet.Value, 0, stepRows)
		for _, batch := range batches {
			column := batch.Column(c.at)
			from := c.rowsOf(column)
			for lo, hi := 0, 0; lo < column.Len(); lo = hi {
				hi = min(column.Len(), lo+stepRows, lo+1+stepBytes/max(from.width, 1))
				for from.width == 0 && hi > lo+1 && from.offsets[hi]-from.offsets[lo] > stepBytes {
					hi = (lo + hi) / 2
				}
				if c.maxRep > 0 {
					values = c.unpack(values[:0], from.data[from.offsets[lo]:from.offsets[hi]])
				} else {
					values = values[:hi-lo]
					c.convert(values, from, lo)
					c.markNulls(values, batch, lo)
				}
				if !yield(values) {
					return
				}
			}
		}
	}
}

// convert sets the values to those of the rows from lo on.
func (c *column) convert(values []parquet.Value, from rows, lo int) {
	to, tag := cells(values), c.tag(0, c.maxDef)
	switch kind := c.kind; kind {
	case parquet.Int32, parquet.Float:
		for i, bits := range arrow.GetData[uint32](from.data)[lo:][:len(to)] {
			to[i].number, to[i].tag = uint64(int32(bits)), tag
		}
	case parquet.Int64, parquet.Double:
		for i, bits := range arrow.GetData[uint64](from.data)[lo:][:len(to)] {
			to[i].number, to[i].tag = bits, tag
		}
	default:
		for i := range to {
			c.set(&to[i], from.at(lo+i), tag)
		}
	}
}

func (c *column) markNulls(values []parquet.Value, batch arrow.RecordBatch, lo int) {
	column := batch.Column(c.at)
	if column.NullN() == 0 {
		return
	}
	for i := range values {
		if def := 0; column.IsNull(lo + i) {
			if c.hasLevels() {
				def = int(batch.Column(c.at + 1).(*array.Uint8).Value(lo + i))
			}
			values[i] = parquet.NullValue().Level(0, def, 0)
		}
	}
}

// unpack appends the values and nulls in rows of a repeated leaf.
func (c *column) unpack(values []parquet.Value, rows []byte) []parquet.Value {
	first, next := c.tag(0, c.maxDef), c.tag(c.maxRep, c.maxDef)
	for len(rows) > 0 {
		rep, def := rows[0], rows[1]
		if rows = rows[2:]; def < c.maxDef {
			values = append(values, parquet.NullValue().Level(int(rep), int(def), 0))
			continue
		}
		width, tag := c.width, next
		if width == 0 {
			length, n := binary.Uvarint(rows)
			width, rows = int(length), rows[n:]
		}
		if rep == 0 {
			tag = first
		} else if rep < c.maxRep {
			tag = c.tag(rep, def)
		}
		values = append(values, parquet.Value{})
		c.set(&cells(values)[len(values)-1], rows[:width], tag)
		rows = rows[width:]
	}
	return values
}

func (c *column) countNaNs(values []parquet.Value) (nans int) {
	var magnitude, infinity uint64
	switch {
	case c.kind == parquet.Double:
		magnitude, infinity = 1<<63-1, 0x7ff<<52
	case c.kind == parquet.Float:
		magnitude, infinity = 1<<31-1, 0xff<<23
	case c.order == float16:
		magnitude, infinity = 1<<15-1, 0x1f<<10
	default:
		return 0
	}
	for i := range values {
		bits := cells(values)[i].number
		if c.order == float16 && !values[i].IsNull() {
			bits = uint64(binary.LittleEndian.Uint16(values[i].ByteArray()))
		}
		if bits&magnitude > infinity {
			nans++
		}
	}
	return nans
}

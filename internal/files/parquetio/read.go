package parquetio

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// Parts are the row groups.
func (t *Table) Parts(input int) (parts []table.Part) {
	f, schema, rows := t.files[input], t.Schema(), 0
	for _, g := range f.groups {
		first, part := rows, table.Part{Rows: g.rows}
		for _, c := range g.chunks {
			part.Hold, part.Bytes = part.Hold+c.hold, part.Bytes+c.bytes
		}
		part.Read = func(ctx context.Context, batchBytes int, emit func(arrow.RecordBatch) error) error {
			return t.readGroup(ctx, f, g, batchBytes, func(columns []arrow.Array, row int) error {
				n := columns[0].Len()
				if t.ranges != nil {
					columns = append(columns, t.ranges[input].Column(first+row, n))
				}
				for _, c := range t.derived {
					columns = append(columns, c.comparable(columns[c.at]))
				}
				return emit(array.NewRecordBatch(schema, columns, int64(n)))
			})
		}
		parts, rows = append(parts, part), rows+g.rows
	}
	return parts
}

// readGroup decodes all leaves at once. Each has a share of a batch's bytes, and the
// batch ends where the first has used that up, so rows of any widths keep it small.
func (t *Table) readGroup(ctx context.Context, f *File, g group, batchBytes int, emit func(columns []arrow.Array, row int) error) error {
	cursors, _ := t.idle.Get().([]cursor)
	if cursors == nil {
		cursors = make([]cursor, len(g.chunks))
	}
	total := float64(table.SortBytes * g.rows)
	for _, c := range g.chunks {
		total += float64(c.bytes)
	}
	share := min(1, float64(batchBytes)/total)
	for i := range cursors {
		cursors[i].open(t.columns[i].leaf, f.data, &g.chunks[i])
		cursors[i].pair = 0
		cursors[i].room = int(1.125*share*float64(g.chunks[i].bytes)) + batchBytes/8/len(cursors) + 1
	}
	for row := 0; row < g.rows; {
		want := min(g.rows-row, int(share*float64(g.rows))+1)
		err := each(len(cursors), func(i int) error {
			return table.InColumn(cursors[i].name(), cursors[i].fill(want, g.rows-row))
		})
		if err != nil {
			return err
		}
		for i := range cursors {
			want = min(want, cursors[i].rows)
		}
		columns := make([][]arrow.Array, len(cursors))
		_ = each(len(cursors), func(i int) error {
			columns[i] = cursors[i].take(want)
			return nil
		})
		if err := emit(slices.Concat(columns...), row); err != nil {
			return err
		}
		if row += want; ctx.Err() != nil {
			return ctx.Err()
		}
	}
	t.idle.Put(cursors) //nolint:staticcheck // one allocation for each row group
	return nil
}

// A cursor turns the pages of a chunk into rows, as [leaf.arrowType] lays them out.
type cursor struct {
	decoder
	pair, next int // the next of the page, and its next value
	room       int // the bytes at which to begin no further row

	// These are the rows that have not been taken.
	rows   int
	data   []byte
	starts []int32 // unless all are as wide
	levels []byte  // of definition, unless the leaf is repeated or required
}

// fill gets up to so many rows ready, and at least one, of those that are left.
func (c *cursor) fill(want, left int) error {
	for {
		for c.pair == c.count && c.pages.left > 0 {
			if err := c.advance(); err != nil {
				return err
			}
			c.pair, c.next = 0, 0
		}
		switch ended := c.pair == c.count; {
		case len(c.data) > maxPage+c.room:
			return table.Refusef("a row has more bytes than the limit of %d", maxPage)
		case ended && c.rows == left:
			return nil
		case ended:
			return table.Damagedf("it has fewer rows than its row group")
		case c.maxRep > 0 && c.reps[c.pair] > 0:
			if c.rows == 0 {
				return table.Damagedf("it begins within a list")
			}
			c.addRepeated(want)
		case c.rows == left:
			return table.Damagedf("it has more rows than its row group")
		case c.full(want):
			return nil
		case c.maxRep > 0:
			c.addRepeated(want)
		default:
			c.addFlat(min(c.count, c.pair+want-c.rows))
		}
	}
}

func (c *cursor) full(want int) bool {
	return c.rows >= want || len(c.starts) > 0 && len(c.data) >= c.room
}

// addRepeated adds pairs of the page, up to the first row that is not wanted.
func (c *cursor) addRepeated(want int) {
	for ; c.pair < c.count && len(c.data) <= maxPage+c.room; c.pair++ {
		rep, def := c.reps[c.pair], c.defs[c.pair]
		if rep == 0 {
			if c.full(want) {
				return
			}
			c.rows, c.starts = c.rows+1, append(c.starts, int32(len(c.data)))
		}
		if c.data = append(c.data, rep, def); def == c.maxDef {
			value := c.value(c.next)
			if c.next++; c.width == 0 {
				c.data = binary.AppendUvarint(c.data, uint64(len(value)))
			}
			c.data = append(c.data, value...)
		}
	}
}

// addFlat adds the rows of the page before end, or as many as there is room for.
func (c *cursor) addFlat(end int) {
	first := c.pair
	switch {
	case c.width == 0:
		c.addBytes(end)
	case c.dense:
		c.addFixed(end - c.pair)
		c.pair = end
	default:
		for c.pair < end {
			lo := c.pair
			for c.pair < end && c.defs[c.pair] == c.maxDef {
				c.pair++
			}
			c.addFixed(c.pair - lo)
			for lo = c.pair; c.pair < end && c.defs[c.pair] != c.maxDef; {
				c.pair++
			}
			c.data = append(c.data, make([]byte, (c.pair-lo)*c.width)...)
		}
	}
	if c.rows += c.pair - first; c.maxDef > 0 {
		c.levels = append(c.levels, c.defs[first:c.pair]...)
	}
}

func (c *cursor) addBytes(end int) {
	if c.dense && !c.indexed {
		offsets, n := c.values.offsets[c.next:], 0
		for shift := len(c.data) - int(offsets[0]); n < end-c.pair && (n == 0 || int(offsets[n])+shift < c.room); n++ {
			c.starts = append(c.starts, int32(int(offsets[n])+shift))
		}
		c.data = append(c.data, c.values.data[offsets[0]:offsets[n]]...)
		c.pair, c.next = c.pair+n, c.next+n
		return
	}
	for ; c.pair < end && len(c.data) < c.room; c.pair++ {
		if c.starts = append(c.starts, int32(len(c.data))); c.dense || c.defs[c.pair] == c.maxDef {
			c.data = append(c.data, c.value(c.next)...)
			c.next++
		}
	}
}

// addFixed adds the next n values.
func (c *cursor) addFixed(n int) {
	switch {
	case n == 0:
	case !c.indexed:
		c.data = append(c.data, c.values.data[c.next*c.width:][:n*c.width]...)
	case c.width == 4:
		c.data = appendEntries[uint32](c.data, c.dictionary.data, c.indices[c.next:][:n])
	case c.width == 8:
		c.data = appendEntries[uint64](c.data, c.dictionary.data, c.indices[c.next:][:n])
	default:
		for i := range n {
			c.data = append(c.data, c.value(c.next+i)...)
		}
	}
	c.next += n
}

func appendEntries[T uint32 | uint64](dst, dictionary []byte, indices []int32) []byte {
	start, width := len(dst), int(unsafe.Sizeof(T(0)))
	dst = slices.Grow(dst, len(indices)*width)[:start+len(indices)*width]
	to, from := arrow.GetData[T](dst[start:]), arrow.GetData[T](dictionary)
	for i, index := range indices {
		to[i] = from[index]
	}
	return dst
}

// take returns the arrays of the first rows.
func (c *cursor) take(rows int) []arrow.Array {
	buffers, nulls, end := [][]byte{nil}, 0, rows*c.width
	var levels []byte
	if c.maxRep == 0 && c.maxDef > 0 {
		levels = c.levels[:rows]
		if nulls = rows - bytes.Count(levels, []byte{c.maxDef}); nulls > 0 {
			buffers[0] = make([]byte, (rows+7)/8)
			for row, level := range levels {
				bitutil.SetBitTo(buffers[0], row, level == c.maxDef)
			}
		}
	}
	if len(c.starts) > 0 {
		offsets := append(c.starts, int32(len(c.data)))[:rows+1]
		buffers, end = append(buffers, arrow.GetBytes(slices.Clone(offsets))), int(offsets[rows])
		c.starts = slices.Delete(c.starts, 0, rows)
		for i := range c.starts {
			c.starts[i] -= int32(end)
		}
	}
	data := c.data
	if end == len(data) && cap(data)-end <= end/32 { // it came from one page, and need not be copied again
		c.data = nil
	} else {
		data = bytes.Clone(data[:end])
		c.data = c.data[:copy(c.data, c.data[end:])]
	}
	arrays := []arrow.Array{table.NewArray(c.arrowType(), rows, nulls, append(buffers, data)...)}
	if c.hasLevels() {
		arrays = append(arrays, table.NewArray(arrow.PrimitiveTypes.Uint8, rows, 0, nil, bytes.Clone(levels)))
	}
	c.rows, c.levels = c.rows-rows, c.levels[:copy(c.levels, c.levels[len(levels):])]
	return arrays
}

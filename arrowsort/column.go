package arrowsort

import (
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// A column views the chunks of an Arrow column as one sequence of rows. It
// borrows their memory, and holds no reference to it.
type column struct {
	typ    arrow.DataType
	chunks []chunk
	rows   int

	// near[row>>shift] is the chunk of row, or one shortly before it.
	near  []int32
	shift uint8
}

// A chunk is a range of an array.
type chunk struct {
	data       arrow.ArrayData
	valid      []byte // the validity bitmap; nil if no row is null
	offset     int    // of the first row, in the array's buffers
	start, end int    // the rows that it holds of its column
}

// add appends n rows of data, from its row skip on. Call finish after the last.
func (c *column) add(data arrow.ArrayData, skip, n int) {
	k := chunk{data: data, offset: data.Offset() + skip, start: c.rows, end: c.rows + n}
	if valid := k.buffer(0); data.NullN() != 0 && len(valid) > 0 {
		k.valid = valid
	}
	c.chunks, c.rows = append(c.chunks, k), k.end
}

func (c *column) finish() *column {
	// Several entries to a chunk, so that most lie wholly in one.
	c.shift = uint8(bits.Len(uint(c.rows / (8*len(c.chunks) + 1))))
	c.near = make([]int32, c.rows>>c.shift+1)
	for i, k := 0, 0; i<<c.shift < c.rows; i++ {
		for i<<c.shift >= c.chunks[k].end {
			k++
		}
		c.near[i] = int32(k)
	}
	return c
}

// newColumn views the first rows of arrays. A table's columns may have more.
func newColumn(typ arrow.DataType, arrays []arrow.Array, rows int) *column {
	c := &column{typ: typ}
	for _, a := range arrays {
		if n := min(a.Len(), rows-c.rows); n > 0 {
			c.add(a.Data(), 0, n)
		}
	}
	return c.finish()
}

// locate returns the chunk of row, and the row's position in that chunk's buffers.
func (c *column) locate(row int) (k, i int) {
	for k = int(c.near[row>>(c.shift&63)]); row >= c.chunks[k].end; {
		k++
	}
	return k, row - c.chunks[k].start + c.chunks[k].offset
}

// eachRange calls visit for each chunk's share of the rows from lo up to hi: n rows from
// that row on, the first of which is at position i of chunk k.
func (c *column) eachRange(lo, hi int, visit func(k, i, row, n int)) {
	for lo < hi {
		k, i := c.locate(lo)
		n := min(hi, c.chunks[k].end) - lo
		visit(k, i, lo, n)
		lo += n
	}
}

func (k *chunk) rows() int { return k.end - k.start }

// isNull takes a position from locate. The null type has no bitmap to tell by.
func (k *chunk) isNull(i int) bool { return k.valid != nil && bitutil.BitIsNotSet(k.valid, i) }

func (c *column) mayHaveNulls() bool {
	for i := range c.chunks {
		if c.chunks[i].valid != nil {
			return true
		}
	}
	return false
}

// buffer returns nil for a buffer that the array leaves out.
func (k *chunk) buffer(i int) []byte {
	if buffers := k.data.Buffers(); i < len(buffers) && buffers[i] != nil {
		return buffers[i].Bytes()
	}
	return nil
}

// rawBuffers returns buffer i of each chunk.
func (c *column) rawBuffers(i int) [][]byte { return buffers[uint8](c, i) }

// buffers returns buffer i of each chunk, as elements of type T.
func buffers[T arrow.FixedWidthType | arrow.ViewHeader](c *column, i int) [][]T {
	all := make([][]T, len(c.chunks))
	for k := range all {
		all[k] = arrow.GetData[T](c.chunks[k].buffer(i))
	}
	return all
}

// storage returns the type that says how typ is laid out.
func storage(typ arrow.DataType) arrow.DataType {
	if extension, ok := typ.(arrow.ExtensionType); ok {
		return storage(extension.StorageType())
	}
	return typ
}

// width returns the bytes of a value of fixed width, or of a dictionary's index.
func (c *column) width() int { return storage(c.typ).(arrow.FixedWidthDataType).Bytes() }

// field returns child i of a struct or a fixed-size list, in which row r has
// the size rows from r*size on.
func (c *column) field(i, size int) *column {
	child := &column{typ: storage(c.typ).(arrow.NestedType).Fields()[i].Type}
	for _, k := range c.chunks {
		child.add(k.data.Children()[i], k.offset*size, k.rows()*size)
	}
	return child.finish()
}

// elements returns the child of a list, with one chunk for each of the list's.
func (c *column) elements() *column {
	child := &column{typ: storage(c.typ).(arrow.ListLikeType).Elem()}
	for _, k := range c.chunks {
		data := k.data.Children()[0]
		child.add(data, 0, data.Len())
	}
	return child.finish()
}

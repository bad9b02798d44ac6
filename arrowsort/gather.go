package arrowsort

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Gathering is what compute.Take does. That works on one core for each column,
// and lacks several of the types and chunked columns that a sort meets.

// errOverflow means that rows from several chunks do not fit in one array: its
// offsets or dictionary indices are too narrow.
var errOverflow = errors.New("the rows do not fit in one array")

// gatherChunks returns the given rows of c, in one array if they fit.
func gatherChunks(ctx context.Context, c *column, rows []uint64) ([]arrow.Array, error) {
	data, err := gather(ctx, c, rows)
	if err == nil {
		defer data.Release()
		return []arrow.Array{array.MakeFromData(data)}, nil
	}
	if !errors.Is(err, errOverflow) || len(rows) < 2 {
		return nil, err
	}
	front, err := gatherChunks(ctx, c, rows[:len(rows)/2])
	if err != nil {
		return nil, err
	}
	back, err := gatherChunks(ctx, c, rows[len(rows)/2:])
	if err != nil {
		release(front)
		return nil, err
	}
	return append(front, back...), nil
}

func release[T interface{ Release() }](all []T) {
	for _, one := range all {
		one.Release()
	}
}

// A gatherer builds one array from the given rows of a column. It holds a
// reference to each part that it has made so far.
type gatherer struct {
	ctx  context.Context
	from *column
	rows []uint64

	nulls      int
	buffers    []*memory.Buffer
	children   []arrow.ArrayData
	dictionary arrow.ArrayData
}

// gather returns the given rows of c, whose type must be [movable].
func gather(ctx context.Context, c *column, rows []uint64) (arrow.ArrayData, error) {
	g := gatherer{ctx: ctx, from: c, rows: rows}
	defer g.release()
	if err := g.validity(); err != nil {
		return nil, err
	}
	if err := g.values(); err != nil {
		return nil, err
	}
	data := array.NewData(c.typ, len(rows), g.buffers, g.children, g.nulls, 0)
	data.SetDictionary(g.dictionary)
	return data, nil
}

func (g *gatherer) release() {
	for _, b := range g.buffers {
		if b != nil {
			b.Release()
		}
	}
	release(g.children)
	if g.dictionary != nil {
		g.dictionary.Release()
	}
}

// movable reports whether gather knows the layout of typ.
func movable(typ arrow.DataType) bool {
	switch typ := storage(typ).(type) {
	case arrow.UnionType, *arrow.RunEndEncodedType, *arrow.ListViewType, *arrow.LargeListViewType:
		return false
	case *arrow.DictionaryType:
		return movable(typ.ValueType)
	case arrow.NestedType:
		return !slices.ContainsFunc(typ.Fields(), func(f arrow.Field) bool { return !movable(f.Type) })
	}
	return true
}

func (g *gatherer) values() error {
	switch typ := storage(g.from.typ).(type) {
	case *arrow.NullType:
		g.nulls = len(g.rows)
		return nil
	case *arrow.BooleanType:
		_, err := g.bitmap(g.from.rawBuffers(1))
		return err
	case *arrow.StringType, *arrow.BinaryType:
		return gatherBytes[int32](g)
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		return gatherBytes[int64](g)
	case *arrow.StringViewType, *arrow.BinaryViewType:
		return g.views()
	case *arrow.ListType, *arrow.MapType:
		return gatherLists[int32](g)
	case *arrow.LargeListType:
		return gatherLists[int64](g)
	case *arrow.FixedSizeListType:
		return g.fixedSizeLists(int(typ.Len()))
	case *arrow.StructType:
		for i := range typ.NumFields() {
			if err := g.child(g.from.field(i, 1), g.rows); err != nil {
				return err
			}
		}
		return nil
	case *arrow.DictionaryType:
		return g.encoded(typ)
	default:
		return g.fixedWidth()
	}
}

// allocate appends a buffer of n elements to the array.
func allocate[T arrow.FixedWidthType | arrow.ViewHeader](g *gatherer, n int) []T {
	b := newBuffer(g.ctx, n*int(unsafe.Sizeof(*new(T))))
	g.buffers = append(g.buffers, b)
	return arrow.GetData[T](b.Bytes())
}

func newBuffer(ctx context.Context, bytes int) *memory.Buffer {
	b := memory.NewResizableBuffer(compute.GetAllocator(ctx))
	b.Resize(bytes)
	return b
}

func (g *gatherer) child(c *column, rows []uint64) error {
	data, err := gather(g.ctx, c, rows)
	if err == nil {
		g.children = append(g.children, data)
	}
	return err
}

func (g *gatherer) validity() (err error) {
	if !g.from.mayHaveNulls() {
		g.buffers = append(g.buffers, nil)
		return nil
	}
	bitmaps := make([][]byte, len(g.from.chunks))
	for k := range bitmaps {
		bitmaps[k] = g.from.chunks[k].valid
	}
	valid, err := g.bitmap(bitmaps)
	g.nulls = len(g.rows) - valid
	return err
}

// bitmap gathers from a bitmap for each chunk, in which nil stands for all ones.
func (g *gatherer) bitmap(bitmaps [][]byte) (ones int, err error) {
	out := allocate[uint8](g, (len(g.rows)+7)/8)
	var total atomic.Int64
	err = eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		count := 0
		for j := lo; j < hi; j += 8 {
			var eight uint8
			for bit, row := range g.rows[j:min(j+8, hi)] {
				if k, i := g.from.locate(int(row)); bitmaps[k] == nil || bitutil.BitIsSet(bitmaps[k], i) {
					eight |= 1 << bit
				}
			}
			out[j/8] = eight
			count += bits.OnesCount8(eight)
		}
		total.Add(int64(count))
	})
	return int(total.Load()), err
}

func (g *gatherer) fixedWidth() error {
	width := g.from.width()
	switch width {
	case 1:
		return gatherWords[uint8](g)
	case 2:
		return gatherWords[uint16](g)
	case 4:
		return gatherWords[uint32](g)
	case 8:
		return gatherWords[uint64](g)
	}
	in, out := g.from.rawBuffers(1), allocate[uint8](g, len(g.rows)*width)
	return eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		for j := lo; j < hi; j++ {
			k, i := g.from.locate(int(g.rows[j]))
			copy(out[j*width:], in[k][i*width:][:width])
		}
	})
}

func gatherWords[T arrow.UintType](g *gatherer) error {
	in, out := buffers[T](g.from, 1), allocate[T](g, len(g.rows))
	return eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		for j := lo; j < hi; j++ {
			k, i := g.from.locate(int(g.rows[j]))
			out[j] = in[k][i]
		}
	})
}

// views gathers the headers, and shares the input's buffers of characters.
func (g *gatherer) views() error {
	in, out := buffers[arrow.ViewHeader](g.from, 1), allocate[arrow.ViewHeader](g, len(g.rows))
	firstBuffer := make([]int32, len(in))
	for k, chunk := range g.from.chunks {
		own := chunk.data.Buffers()[2:]
		if k > 0 && slices.Equal(own, g.buffers[2+firstBuffer[k-1]:]) { // slices of one array
			firstBuffer[k] = firstBuffer[k-1]
			continue
		}
		firstBuffer[k] = int32(len(g.buffers) - 2)
		for _, b := range own {
			if b != nil {
				b.Retain()
			}
			g.buffers = append(g.buffers, b)
		}
	}
	return eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		for j := lo; j < hi; j++ {
			k, i := g.from.locate(int(g.rows[j]))
			if out[j] = in[k][i]; !out[j].IsInline() {
				out[j].SetIndexOffset(firstBuffer[k]+out[j].BufferIndex(), out[j].BufferOffset())
			}
		}
	})
}

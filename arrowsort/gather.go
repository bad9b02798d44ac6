package arrowsort

import (
	"context"
	"errors"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Gathering is what compute.Take does. That works on one core for each column,
// and lacks several of the types and chunked columns that a sort meets.

// errOverflow means that rows from several chunks do not fit in one array: its
// offsets or dictionary indices are too narrow, or it may take no more memory.
var errOverflow = errors.New("the rows do not fit in one array")

// gatherChunks returns the given rows of c, in one array if they fit.
func gatherChunks(ctx context.Context, c *column, rows []uint64) (chunks []arrow.Array, err error) {
	from, err := newSource(ctx, c)
	if err != nil {
		return nil, err
	}
	defer from.Release()
	err = halving(rows, func(part []uint64) error {
		data, err := (&copying{ctx: ctx, part: len(part) < len(rows)}).gather(from, part)
		if err == nil {
			chunks = append(chunks, array.MakeFromData(data))
			data.Release()
		}
		return err
	})
	if err != nil {
		release(chunks)
		return nil, err
	}
	return chunks, nil
}

// halving calls take with the rows, or if they overflow, with each half in the same way.
func halving(rows []uint64, take func(rows []uint64) error) error {
	if err := take(rows); !errors.Is(err, errOverflow) || len(rows) < 2 {
		return err
	}
	if err := halving(rows[:len(rows)/2], take); err != nil {
		return err
	}
	return halving(rows[len(rows)/2:], take)
}

func release[T interface{ Release() }](all []T) {
	for _, one := range all {
		one.Release()
	}
}

// A copying is what the arrays of one gather have in common, at every depth.
type copying struct {
	ctx context.Context

	// part says that the result is one of many. Its views then have characters of
	// their own, rather than a list of all the source's buffers.
	part bool

	// prune has a dictionary hold only the values of the result, unless their
	// order has a meaning.
	prune bool

	// More than so many bytes, if that is not 0, are an overflow.
	room, spent int
}

// spend is called before memory is taken.
func (c *copying) spend(bytes int) error {
	if c.spent += bytes; c.room > 0 && c.spent > c.room {
		return errOverflow
	}
	return nil
}

// A gatherer builds one array from the given rows of a column. It holds a
// reference to each part that it has made so far.
type gatherer struct {
	*copying
	from *source
	rows []uint64

	nulls      int
	buffers    []*memory.Buffer
	children   []arrow.ArrayData
	dictionary arrow.ArrayData
}

// gather returns the given rows as one array.
func (c *copying) gather(from *source, rows []uint64) (arrow.ArrayData, error) {
	g := gatherer{copying: c, from: from, rows: rows}
	defer g.release()
	if err := c.spend(len(rows) * rowBytes(from.typ)); err != nil {
		return nil, err
	}
	if err := g.validity(); err != nil {
		return nil, err
	}
	if err := g.values(); err != nil {
		return nil, err
	}
	data := array.NewData(from.typ, len(rows), g.buffers, g.children, g.nulls, 0)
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

func (g *gatherer) values() error {
	switch typ := storage(g.from.typ).(type) {
	case *arrow.NullType:
		g.nulls = len(g.rows)
		return nil
	case *arrow.BooleanType:
		_, err := g.bitmap(g.from.values)
		return err
	case *arrow.StringType, *arrow.BinaryType:
		return gatherBytes[int32](g)
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		return gatherBytes[int64](g)
	case *arrow.StringViewType, *arrow.BinaryViewType:
		if g.part {
			return g.copiedViews()
		}
		return g.sharedViews()
	case *arrow.ListType, *arrow.MapType:
		return gatherLists[int32](g)
	case *arrow.LargeListType:
		return gatherLists[int64](g)
	case *arrow.FixedSizeListType:
		return g.fixedSizeLists(int(typ.Len()))
	case *arrow.StructType:
		for _, field := range g.from.children {
			if err := g.child(field, g.rows); err != nil {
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

func (g *gatherer) child(from *source, rows []uint64) error {
	data, err := g.gather(from, rows)
	if err == nil {
		g.children = append(g.children, data)
	}
	return err
}

func (g *gatherer) validity() (err error) {
	if g.from.valid == nil {
		g.buffers = append(g.buffers, nil)
		return nil
	}
	valid, err := g.bitmap(g.from.valid)
	g.nulls = len(g.rows) - valid
	return err
}

// bitmap gathers from a bitmap for each chunk, in which nil stands for all ones.
func (g *gatherer) bitmap(bitmaps [][]byte) (ones int, err error) {
	out := allocate[uint8](g, (len(g.rows)+7)/8)
	var total atomic.Int64
	err = g.eachBatch(func(lo int, places []place) {
		count := 0
		for j := 0; j < len(places); j += 8 {
			var eight uint8
			for bit, p := range places[j:min(j+8, len(places))] {
				value := uint8(1)
				if bitmap := bitmaps[p.k]; bitmap != nil {
					value = bitmap[p.i>>3] >> (p.i & 7) & 1
				}
				eight |= value << (bit & 7)
			}
			out[(lo+j)/8] = eight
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
	case 16:
		return gatherWords[decimal128.Num](g)
	}
	in, out := g.from.values, allocate[uint8](g, len(g.rows)*width)
	return g.eachBatch(func(lo int, places []place) {
		for j, p := range places {
			copy(out[(lo+j)*width:], in[p.k][p.i*width:][:width])
		}
	})
}

func gatherWords[T arrow.UintType | decimal128.Num](g *gatherer) error {
	in, out := g.from.values, allocate[T](g, len(g.rows))
	return g.eachBatch(func(lo int, places []place) {
		in, out := in, out[lo:][:len(places)]
		for j, p := range places {
			out[j] = *element[T](in[p.k], p.i)
		}
	})
}

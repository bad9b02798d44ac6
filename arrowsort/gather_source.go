package arrowsort

import (
	"context"
	"slices"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
)

// A source is a column that is ready to be gathered from. It holds all that takes
// a pass over the chunks, so that a gather costs only as much as its rows.
type source struct {
	*column
	valid, values, chars [][]byte // buffers 0, 1 and 2 of each chunk; valid is nil without nulls
	elementCounts        []int    // what the offsets of each chunk may point to
	children             []*source
	union                *union // of a dictionary column
}

// newSource takes a column whose type is [movable]. Release the result.
func newSource(ctx context.Context, c *column) (s *source, err error) {
	s = &source{column: c, values: c.rawBuffers(1), chars: c.rawBuffers(2)}
	if c.mayHaveNulls() {
		for _, k := range c.chunks {
			s.valid = append(s.valid, k.valid)
		}
	}
	var children []*column
	switch typ := storage(c.typ).(type) {
	case arrow.BinaryDataType:
		for _, chars := range s.chars {
			s.elementCounts = append(s.elementCounts, len(chars))
		}
	case *arrow.FixedSizeListType:
		children = append(children, c.field(0, int(typ.Len())))
	case arrow.ListLikeType:
		children = append(children, c.elements())
		for _, k := range children[0].chunks {
			s.elementCounts = append(s.elementCounts, k.rows())
		}
	case *arrow.StructType:
		for i := range typ.NumFields() {
			children = append(children, c.field(i, 1))
		}
	case *arrow.DictionaryType:
		if s.union, err = newUnion(ctx, c); err != nil {
			return nil, err
		}
	}
	for _, column := range children {
		child, err := newSource(ctx, column)
		if err != nil {
			s.Release()
			return nil, err
		}
		s.children = append(s.children, child)
	}
	return s, nil
}

func (s *source) Release() {
	release(s.children)
	if s.union != nil {
		s.union.release()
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

// A place is position i in the buffers of chunk k.
type place struct{ k, i int }

// batchRows is how many rows are located before any is read. A loop that only
// reads is short and has no branch to mispredict, so its cache misses overlap.
// It divides blockRows, and is a multiple of 8 for the same reason.
const batchRows = 512

var placeBatches = sync.Pool{New: func() any { return new([batchRows]place) }}

// eachBatch calls work on all cores, with the places of the rows from lo on.
func (g *gatherer) eachBatch(work func(lo int, places []place)) error {
	return eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		batch := placeBatches.Get().(*[batchRows]place)
		defer placeBatches.Put(batch)
		for c := g.from.column; lo < hi; lo += batchRows {
			places := batch[:min(batchRows, hi-lo)]
			for j, row := range g.rows[lo:][:len(places)] {
				places[j].k, places[j].i = c.locate(int(row))
			}
			work(lo, places)
		}
	})
}

// element returns element i of a buffer, whose size has been checked.
func element[T arrow.FixedWidthType | arrow.ViewHeader](buffer []byte, i int) *T {
	var zero T
	return (*T)(unsafe.Pointer(&buffer[i*int(unsafe.Sizeof(zero))]))
}

package arrowsort

import (
	"context"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
)

// A source is a column that is ready to be gathered from. It holds all that takes
// a pass over the chunks, so that a gather costs only as much as its rows.
type source struct {
	*column
	valid, values, chars [][]byte // buffers 0, 1 and 2 of each chunk; valid is nil without nulls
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
	case *arrow.FixedSizeListType:
		children = append(children, c.field(0, int(typ.Len())))
	case arrow.ListLikeType:
		children = append(children, c.elements())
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

// element returns element i of a buffer, whose size has been checked.
func element[T arrow.FixedWidthType | arrow.ViewHeader](buffer []byte, i int) *T {
	return (*T)(unsafe.Pointer(&buffer[i*int(unsafe.Sizeof(*new(T)))]))
}

package arrowsort

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// A bytesReader returns the bytes of the value at position i of chunk k, which
// must not be null.
type bytesReader func(k, i int) []byte

// bytes returns a reader of the column's values as they are stored, or nil if
// they have no bytes of their own: nested types, dictionaries and the null type.
func (c *column) bytes() bytesReader {
	switch typ := storage(c.typ); typ.ID() {
	case arrow.STRING, arrow.BINARY:
		return variableBytes[int32](c)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return variableBytes[int64](c)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		views := buffers[arrow.ViewHeader](c, 1)
		return func(k, i int) []byte {
			view := &views[k][i]
			if view.IsInline() {
				return view.InlineBytes()
			}
			return c.chunks[k].buffer(2 + int(view.BufferIndex()))[view.BufferOffset():][:view.Len()]
		}
	case arrow.BOOL:
		bitmaps, both := c.rawBuffers(1), []byte{0, 1}
		return func(k, i int) []byte {
			if bitutil.BitIsSet(bitmaps[k], i) {
				return both[1:]
			}
			return both[:1]
		}
	case arrow.DICTIONARY:
		return nil
	default:
		fixed, ok := typ.(arrow.FixedWidthDataType)
		if !ok {
			return nil
		}
		values, width := c.rawBuffers(1), fixed.Bytes()
		return func(k, i int) []byte { return values[k][i*width:][:width] }
	}
}

func variableBytes[O int32 | int64](c *column) bytesReader {
	offsets, values := buffers[O](c, 1), c.rawBuffers(2)
	return func(k, i int) []byte { return values[k][offsets[k][i]:offsets[k][i+1]] }
}

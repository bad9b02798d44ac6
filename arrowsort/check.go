package arrowsort

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// array.Validate looks only at the sizes of buffers. ValidateFull takes one core
// for long, and refuses text that is not UTF-8, which sorts as well as any. So
// what a sort follows into a buffer is checked here, on all cores.

var (
	errOutside = engine.Invalidf("a value lies outside its buffer")
	errNoEntry = engine.Invalidf("an index lies outside its dictionary")
)

// checkSizes is array.Validate, which also refuses the null type as Arrow's own
// readers deliver it: without an entry for the bitmap that it never has.
func checkSizes(values arrow.Array) (err error) {
	// Making an array of buffers that are too short panics, and by then it has
	// taken references. So it is made of buffers that nothing else counts on.
	defer func() {
		if cause := recover(); cause != nil {
			err = engine.Invalidf("%v", cause)
		}
	}()
	if err := array.Validate(array.MakeFromData(uncounted(values.Data()))); err != nil {
		return engine.Invalidf("%w", err)
	}
	return nil
}

// uncounted returns a view of data that holds no reference to its memory, and has
// at least one entry of buffers at every depth.
func uncounted(data arrow.ArrayData) arrow.ArrayData {
	buffers, children := make([]*memory.Buffer, max(len(data.Buffers()), 1)), make([]arrow.ArrayData, len(data.Children()))
	for i, buffer := range data.Buffers() {
		if buffer != nil {
			buffers[i] = memory.NewBufferBytes(buffer.Bytes())
		}
	}
	for i, child := range data.Children() {
		children[i] = uncounted(child)
	}
	view := array.NewData(data.DataType(), data.Len(), buffers, children, data.NullN(), data.Offset())
	if !isNil(data.Dictionary()) {
		view.SetDictionary(uncounted(data.Dictionary()))
	}
	return view
}

// inside reports whether [lo, hi) is a range of so many elements.
func inside[O int32 | int64](lo, hi O, elements int) bool {
	return 0 <= lo && lo <= hi && int64(hi) <= int64(elements)
}

// checkValues makes sure that [column.bytes] can read every row that is not null.
func (c *column) checkValues(ctx context.Context) error {
	switch storage(c.typ).ID() {
	case arrow.STRING, arrow.BINARY:
		return checkOffsets[int32](ctx, c)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return checkOffsets[int64](ctx, c)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		views := buffers[arrow.ViewHeader](c, 1)
		return c.checkRows(ctx, errOutside, func(k, i int) bool { return c.chunks[k].holds(&views[k][i]) })
	case arrow.BOOL:
		for k := range c.chunks {
			if c.chunks[k].rows() > 0 && c.chunks[k].buffer(1) == nil {
				return errOutside
			}
		}
	}
	return nil
}

// holds reports whether the characters of a view lie within the chunk.
func (k *chunk) holds(view *arrow.ViewHeader) bool {
	if view.IsInline() {
		return view.Len() >= 0
	}
	start := int64(view.BufferOffset())
	return view.BufferIndex() >= 0 && inside(start, start+int64(view.Len()), len(k.buffer(2+int(view.BufferIndex()))))
}

func checkOffsets[O int32 | int64](ctx context.Context, c *column) error {
	offsets, values := buffers[O](c, 1), c.rawBuffers(2)
	return c.checkRows(ctx, errOutside, func(k, i int) bool { return inside(offsets[k][i], offsets[k][i+1], len(values[k])) })
}

// checkIndices makes sure that every row of c, the column that d belongs to, is null or names an entry.
func (d dictionary) checkIndices(ctx context.Context, c *column) error {
	return c.checkRows(ctx, errNoEntry, func(k, i int) bool { return uint(d.index(k, i)) < uint(d.entries.chunks[d.own[k]].rows()) })
}

// checkRows returns fault if a row is neither sound nor null.
func (c *column) checkRows(ctx context.Context, fault error, sound func(k, i int) bool) error {
	var found atomic.Bool
	err := eachBlock(ctx, c.rows, func(lo, hi int) {
		c.eachRange(lo, hi, func(k, first, _, n int) {
			for i := first; i < first+n; i++ {
				if !sound(k, i) && !c.chunks[k].isNull(i) {
					found.Store(true)
				}
			}
		})
	})
	if found.Load() {
		return fault
	}
	return err
}

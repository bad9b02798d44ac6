package arrowsort

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/table"
)

// The GPU takes a key column as one array of each kind. Its chunks are laid end to end as
// they are sent, straight from Arrow's buffers.

// joined returns the array of some bytes of each chunk.
func (c *column) joined(bytesOf func(k int) []byte) call.Operand {
	o := op.In("a column", op.Slice[byte](nil))
	for k := range c.chunks {
		if c.chunks[k].rows() > 0 { // or else it may lack its buffers
			bytes := bytesOf(k)
			o.From, o.Len = append(o.From, engine.ArrayOf(bytes)), o.Len+len(bytes)
		}
	}
	return o
}

// fixedArray returns values of one width.
func (c *column) fixedArray() call.Operand {
	width := c.width()
	return c.joined(func(k int) []byte { return c.chunks[k].buffer(1)[c.chunks[k].offset*width:][:c.chunks[k].rows()*width] })
}

// validArray returns the bitmap, shifted so that it begins with the first row.
func (c *column) validArray() call.Operand {
	return table.Filled((c.rows+7)/8, 1, func(bitmap []byte, offset int) {
		first := 8 * offset
		c.eachRange(first, min(first+8*len(bitmap), c.rows), func(k, i, row, n int) {
			if valid := c.chunks[k].valid; valid != nil {
				bitutil.CopyBitmap(valid, i, n, bitmap, row-first)
			} else {
				bitutil.SetBitsTo(bitmap, int64(row-first), int64(n), true)
			}
		})
	})
}

// textColumn describes a column with offsets of type O. If those of some nulls are
// unsound, it has no arrays, and is read row by row.
func textColumn[O int32 | int64](ctx context.Context, c *column) (call.Column, error) {
	text, offsets := call.Column{Strings: c.strings()}, buffers[O](c, 1)
	var unsound atomic.Bool
	err := eachBlock(ctx, c.rows, func(lo, hi int) {
		c.eachRange(lo, hi, func(k, i, _, n int) {
			if own := offsets[k][i : i+n+1]; !slices.IsSorted(own) || !inside(own[0], own[n], len(c.chunks[k].buffer(2))) {
				unsound.Store(true)
			}
		})
	})
	if err != nil || unsound.Load() {
		return text, c.checkValues(ctx)
	}

	shifts := make([]uint64, len(c.chunks)) // what each chunk's offsets rise by
	var bytes uint64
	text.Data = c.joined(func(k int) []byte {
		own := offsets[k][c.chunks[k].offset:]
		first, end := own[0], own[c.chunks[k].rows()]
		shifts[k], bytes = bytes-uint64(first), bytes+uint64(end-first)
		return c.chunks[k].buffer(2)[first:end]
	})
	text.Offsets = table.Offsets(c.rows, bytes, func(dst []uint64, rows []int) { // which are consecutive
		dst[len(dst)-1] = bytes // in case it is the end
		c.eachRange(rows[0], min(rows[0]+len(rows), c.rows), func(k, i, row, n int) {
			to, shift := dst[row-rows[0]:][:n], shifts[k]
			for j, offset := range offsets[k][i:][:n] {
				to[j] = uint64(offset) + shift
			}
		})
	})
	return text, nil
}

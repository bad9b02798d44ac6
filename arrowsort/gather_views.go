package arrowsort

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// sharedViews gathers the headers, and shares the input's buffers of characters.
func (g *gatherer) sharedViews() error {
	out := allocate[arrow.ViewHeader](g, len(g.rows))
	firstBuffer := make([]int32, len(g.from.chunks))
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
	return g.eachBatch(func(lo int, places []place) {
		out := out[lo:]
		for j, p := range places {
			out[j] = *element[arrow.ViewHeader](g.from.values[p.k], p.i)
		}
		for j, p := range places {
			if !out[j].IsInline() {
				out[j].SetIndexOffset(firstBuffer[p.k]+out[j].BufferIndex(), out[j].BufferOffset())
			}
		}
	})
}

// copiedViews gathers the headers, and the characters into one new buffer.
func (g *gatherer) copiedViews() error {
	out, total := allocate[arrow.ViewHeader](g, len(g.rows)), 0
	chars := make([][]byte, 0, len(g.rows)) // of the rows that are not inline
	for j, row := range g.rows {
		k, i := g.from.locate(int(row))
		chunk := &g.from.chunks[k]
		if out[j] = *element[arrow.ViewHeader](g.from.values[k], i); chunk.isNull(i) {
			out[j] = arrow.ViewHeader{}
		}
		if view := &out[j]; !view.IsInline() {
			if !chunk.holds(view) {
				return errOutside
			}
			chars = append(chars, chunk.buffer(2 + int(view.BufferIndex()))[view.BufferOffset():][:view.Len()])
			view.SetIndexOffset(0, int32(total))
			if total += view.Len(); total > math.MaxInt32 {
				return errOverflow
			}
		}
	}
	if err := g.spend(total); err != nil || total == 0 { // Polars cannot read an empty buffer in a compressed batch
		return err
	}
	all := allocate[uint8](g, total)
	for _, one := range chars {
		all = all[copy(all, one):]
	}
	return nil
}

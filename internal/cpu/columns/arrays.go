package columns

import (
	"context"
	"math"
	"sort"
	"sync/atomic"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// This file makes the arrays that the GPU takes of a column that has only functions.
// Each chunk is made as it is sent, in the memory that it is sent from.

// A Filler makes the chunk of an array that begins so many bytes into it.
type Filler = func(chunk []byte, offset int)

// FillNumbers makes an array of what read gives, with elements of the given size.
func FillNumbers(read reader, size int) Filler {
	switch size {
	case 1:
		return fillNumbers[uint8](read)
	case 2:
		return fillNumbers[uint16](read)
	case 4:
		return fillNumbers[uint32](read)
	default:
		return fillNumbers[uint64](read)
	}
}

func fillNumbers[W keybits.Word](read reader) Filler {
	return func(chunk []byte, offset int) {
		b, size := newBatch(), int(unsafe.Sizeof(W(0)))
		defer b.release()
		words := unsafe.Slice((*W)(unsafe.Pointer(&chunk[0])), len(chunk)/size)
		for row := offset / size; len(words) > 0; row += batchRows {
			n := min(batchRows, len(words))
			numbers := b.ranks[:n]
			read(numbers, b.consecutive(row, n))
			for i, number := range numbers {
				words[i] = W(number)
			}
			words = words[n:]
		}
	}
}

// Text is a column of strings whose lengths have been read.
type Text struct {
	read   func(dst []string, rows []int)
	starts []uint64 // the offset of each batch of rows, and then of the end
	within []uint32 // that of each row from its batch's, and then of the end
	Memory *scratch.Memory
}

// MeasureText reads the lengths of n strings. It returns nil if they have more than limit
// bytes, or a batch has 4 GiB, or ctx is done. The result is valid until its Memory is released.
func MeasureText(ctx context.Context, read func(dst []string, rows []int), n int, limit uint64) *Text {
	batches := n/batchRows + 1
	t := &Text{read: read, starts: make([]uint64, batches+1)}
	t.within, t.Memory = scratch.Get[uint32](n + 1)
	var huge atomic.Bool
	parallel.Ranges(parallel.Workers(n, grain), batches, func(_, lo, hi int) {
		b := newBatch()
		defer b.release()
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			first := i * batchRows
			strings, within, bytes := b.strings[:min(batchRows, n-first)], t.within[first:], uint64(0)
			read(strings, b.consecutive(first, len(strings)))
			for j, s := range strings {
				within[j], bytes = uint32(bytes), bytes+uint64(len(s))
			}
			if t.starts[i+1] = bytes; bytes > math.MaxUint32 {
				huge.Store(true)
			}
		}
	})
	t.within[n] = uint32(t.starts[batches])
	for i := range batches {
		t.starts[i+1] += t.starts[i]
	}
	if huge.Load() || t.Bytes() > limit || ctx.Err() != nil {
		t.Memory.Release()
		return nil
	}
	return t
}

// Bytes returns the length of all the strings.
func (t *Text) Bytes() uint64 { return t.starts[len(t.starts)-1] }

func (t *Text) offset(row int) uint64 { return t.starts[uint(row)/batchRows] + uint64(t.within[row]) }

// ReadOffsets gives the offsets at which some consecutive rows begin. The row after the last has the end.
func (t *Text) ReadOffsets(dst []uint64, rows []int) {
	for i, within := range t.within[rows[0]:][:len(dst)] {
		dst[i] = t.starts[uint(rows[0]+i)/batchRows] + uint64(within)
	}
}

// FillBytes is the [Filler] of the strings, end to end. One that has changed its length
// keeps the place that it was given.
func (t *Text) FillBytes(chunk []byte, offset int) {
	b, n := newBatch(), len(t.within)-1
	defer b.release()
	start, end := uint64(offset), uint64(offset+len(chunk))
	row := sort.Search(n, func(row int) bool { return t.offset(row+1) > start })
	for last := sort.Search(n, func(row int) bool { return t.offset(row) >= end }); row < last; {
		rows := b.consecutive(row, min(batchRows, last-row))
		for _, s := range b.readStrings(Part{Strings: t.read}, len(rows)) {
			if at := t.offset(row); at >= start {
				copy(chunk[at-start:], s)
			} else {
				copy(chunk, s[min(start-at, uint64(len(s))):])
			}
			row++
		}
	}
}

package gather

import (
	"context"
	"slices"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Run sets Result[i] to Keys[Index[i]], for an index that [FirstOutside] has passed.
func Run(ctx context.Context, a *call.Args) error {
	n := a.Index.Len
	parallel.Tasks(parallel.Workers(n, grain), (n+grain-1)/grain, func(_, task int) {
		if ctx.Err() == nil {
			a.Keys.Take(a, task*grain, min(n, (task+1)*grain))
		}
	})
	return ctx.Err()
}

// Take does the part of [Run] from lo up to hi.
func (Element[T]) Take(a *call.Args, lo, hi int) {
	switch dst, src, index := call.Elements[T](a.Result.Array)[lo:hi], call.Elements[T](a.Keys.Array), a.Index.Array; a.Index.Size {
	case 1:
		take(dst, src, call.Elements[uint8](index)[lo:hi])
	case 2:
		take(dst, src, call.Elements[uint16](index)[lo:hi])
	case 4:
		take(dst, src, call.Elements[uint32](index)[lo:hi])
	default:
		take(dst, src, call.Elements[uint64](index)[lo:hi])
	}
}

// From a source beyond cachedBytes, take prefetches a batch of elements ahead, which
// about halves its time unless the memory's bandwidth bounds it.
const cachedBytes, batch = 1 << 21, 64

func take[T any, I keybits.Word](dst, src []T, index []I) {
	size, width := unsafe.Sizeof(src[0]), unsafe.Sizeof(index[0])
	for uintptr(len(src))*size > cachedBytes && width >= 4 && len(index) >= 2*batch {
		if width == 4 {
			prefetch32(unsafe.Pointer(&src[0]), size, unsafe.Pointer(&index[batch]))
		} else {
			prefetch64(unsafe.Pointer(&src[0]), size, unsafe.Pointer(&index[batch]))
		}
		for i, from := range index[:batch] {
			dst[i] = src[from]
		}
		dst, index = dst[batch:], index[batch:]
	}
	dst = dst[:len(index)]
	for i, from := range index {
		dst[i] = src[from]
	}
}

// FirstOutside returns where index first has a position that n elements lack, or -1.
func FirstOutside(index *call.Operand, n int) int {
	switch limit := index.Reach(n); index.Size {
	case 1:
		return firstFrom(call.Elements[uint8](index.Array), limit)
	case 2:
		return firstFrom(call.Elements[uint16](index.Array), limit)
	case 4:
		return firstFrom(call.Elements[uint32](index.Array), limit)
	default:
		return firstFrom(call.Elements[uint64](index.Array), limit)
	}
}

func firstFrom[I keybits.Word](index []I, limit uint64) int {
	firsts := slices.Repeat([]int{len(index)}, parallel.Workers(len(index), 4*grain))
	parallel.Ranges(len(firsts), len(index), func(worker, lo, hi int) {
		for i, position := range index[lo:hi] {
			if uint64(position) >= limit {
				firsts[worker] = lo + i
				return
			}
		}
	})
	if first := slices.Min(firsts); first < len(index) {
		return first
	}
	return -1
}

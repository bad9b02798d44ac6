package cpuradix

import (
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

func (s sorter[W]) argsort(ctx context.Context, out unsafe.Pointer, size int) error {
	defer s.team.Close()
	switch n := len(s.keys); {
	case uint64(n) > maxNarrow:
		return argsort[uint64](ctx, s, out, size)
	case s.order.Bytes == 4 && n > maxJoined && simd.Has[uint64]() && s.segments == nil:
		return s.argsortJoined(ctx, out, size)
	default:
		return argsort[uint32](ctx, s, out, size)
	}
}

func argsort[I gather.Position, W keybits.Word](ctx context.Context, s sorter[W], out unsafe.Pointer, size int) error {
	ranks, rankMemory := scratch.Get[W](len(s.keys))
	defer rankMemory.Release()
	index, indexMemory := scratch.Get[I](len(s.keys))
	defer indexMemory.Release()
	err := sortCopy(ctx, s, rows[W, I]{ranks, index})
	if err == nil {
		store(out, size, index, ^I(0), s.team)
	}
	return err
}

// argsortJoined sorts words that hold a 4-byte rank and its position. They are all
// different, so any sort of them is stable.
func (s sorter[W]) argsortJoined(ctx context.Context, out unsafe.Pointer, size int) error {
	n := len(s.keys)
	words, wordMemory := scratch.Get[uint64](n)
	defer wordMemory.Release()
	s.join(words, 0)
	sortWords(ctx, words, nil, keybits.Unchanged[uint64](), s.team, s.meter)
	if ctx.Err() == nil {
		store(out, size, words, 1<<32-1, s.team)
	}
	return ctx.Err()
}

// join fills words from the keys that start at first.
func (s sorter[W]) join(words []uint64, first int) {
	if s.team != nil {
		alone := s.alone()
		s.team.Ranges(len(words), func(_, lo, hi int) { alone.join(words[lo:hi], lo) })
		return
	}
	room, memory := scratch.Get[W](maxJoined / 2) // stays in the cache
	defer memory.Release()
	for at := 0; at < len(words); at += len(room) {
		ranks := room[:min(len(words)-at, len(room))]
		s.toRanks(ranks, s.keys[first+at:][:len(ranks)], s.floatsTie())
		simd.Join(words[at:], ranks, simd.Joint{Mask: s.order.Mask(), PositionBits: 32}, first+at)
	}
}

// sortCopy fills sorted with the keys' ranks and positions, and only reads the keys.
func sortCopy[W keybits.Word, I gather.Position](ctx context.Context, s sorter[W], sorted rows[W, I]) error {
	s.toRanks(sorted.ranks, s.keys, s.floatsTie())
	if err := ctx.Err(); err != nil {
		return err
	}
	if index := sorted.payloads; s.team == nil {
		gather.Count(index, 0)
	} else {
		s.team.Ranges(len(index), func(_, lo, hi int) { gather.Count(index[lo:hi], lo) })
	}
	return sortRanks(ctx, s, sorted)
}

// sortByIndex sorts the keys' positions, and then fetches the values. Nothing moves
// until the work that can be cancelled is done.
func sortByIndex[I gather.Position, W keybits.Word](ctx context.Context, s sorter[W], values []call.Operand, lossy bool) error {
	ranks, rankMemory := scratch.Get[W](len(s.keys))
	defer rankMemory.Release()
	index, indexMemory := scratch.Get[I](len(s.keys))
	defer indexMemory.Release()
	if err := sortCopy(ctx, s, rows[W, I]{ranks, index}); err != nil {
		return err
	}
	if lossy {
		gather.Into(ctx, ranks, s.keys, index)
	}
	if err := gather.Reorder(ctx, values, index); err != nil {
		return err
	}
	if lossy {
		gather.Copy(s.keys, ranks)
	} else {
		s.toKeys(ranks)
	}
	return nil
}

// store writes some bits of each of index to out, an array of integers of a size.
func store[I gather.Position](out unsafe.Pointer, size int, index []I, mask I, team *parallel.Team) {
	switch {
	case team != nil:
		team.Ranges(len(index), func(_, lo, hi int) { store(unsafe.Add(out, min(lo, len(index)-1)*size), size, index[lo:hi], mask, nil) })
	case size == 1:
		storeAs[uint8](out, index, mask)
	case size == 2:
		storeAs[uint16](out, index, mask)
	case size == 4:
		storeAs[uint32](out, index, mask)
	default:
		storeAs[uint64](out, index, mask)
	}
}

func storeAs[W keybits.Word, I gather.Position](out unsafe.Pointer, index []I, mask I) {
	positions := unsafe.Slice((*W)(out), len(index))
	for i, position := range index {
		positions[i] = W(position & mask)
	}
}

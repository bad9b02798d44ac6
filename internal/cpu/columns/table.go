package columns

import (
	"context"
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Run carries out a call on the CPU.
func Run(ctx context.Context, a *call.Args) error { return RunWith(ctx, a, sortOnCPU) }

// RunWith is Run with another sort of the longer lists of packed keys.
func RunWith(ctx context.Context, a *call.Args, sort Sorter) error {
	t, n := a.Table, a.Keys.Len
	var parts []Part
	for i := range t.Columns {
		parts = appendParts(parts, &t.Columns[i], n)
	}
	heads := call.Elements[uint32](t.Heads.Array)
	if t.GroupOffsets.Given() {
		heads = make([]uint32, (n+31)/32)
	}
	clear(heads)

	var index []uint64
	if a.Index.Size == 8 {
		index = call.Elements[uint64](a.Index.Array)
	} else {
		var memory *scratch.Memory
		index, memory = scratch.Get[uint64](a.Index.Len)
		defer memory.Release()
	}
	if err := Argsort(ctx, index, heads, n, parts, sort); err != nil {
		return err
	}
	if a.Index.Size != 8 {
		parallel.Ranges(parallel.Workers(len(index), grain), len(index), func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				a.Index.Set(i, int(index[i]))
			}
		})
	}
	if t.GroupOffsets.Given() {
		return listGroups(t, Offsets(heads, n))
	}
	return nil
}

// Offsets returns the positions of the heads among the first n, and then n.
func Offsets(heads []uint32, n int) []int {
	count := 0
	for _, word := range heads {
		count += bits.OnesCount32(word)
	}
	offsets := make([]int, 0, count+1)
	for i, word := range heads {
		for ; word != 0 && 32*i+bits.TrailingZeros32(word) < n; word &= word - 1 {
			offsets = append(offsets, 32*i+bits.TrailingZeros32(word))
		}
	}
	return append(offsets, n)
}

// listGroups fills the caller's buffers.
func listGroups(t *call.Table, offsets []int) error {
	groups := len(offsets) - 1
	t.GroupCount.Set(0, groups)
	for i := range t.GroupOffsets.Len {
		t.GroupOffsets.Set(i, offsets[min(i, groups)])
	}
	if len(offsets) > t.GroupOffsets.Len {
		return call.TooFewGroupOffsets(len(offsets))
	}
	return nil
}

package simd

import (
	"math/bits"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

// maxNarrowed is the most 8-byte keys that are sorted by way of 4-byte words. Their
// positions leave 19 bits, in which one of so many even keys in 64 ties with another.
const maxNarrowed = 1 << 13

// sortNarrowed is quicksort for 8-byte keys that are spread evenly. It sorts words that
// hold their leading bits and their positions, twice as many to a vector, then fetches
// the keys, and sorts the few runs that those bits left out of order.
func sortNarrowed(dst, spare, src []uint64, least, greatest uint64) {
	n := len(src)
	j := Joint{Mask: 1<<64 - 1, Least: least, PositionBits: bits.Len(uint(n - 1))}
	j.Cut = max(bits.Len64(greatest-least)+j.PositionBits-32, 0)
	room := vacant(dst, spare, src)[:n]
	halves := unsafe.Slice((*uint32)(unsafe.Pointer(&room[0])), 2*n)
	words := halves[:n]
	Join(words, src, j, 0)
	quicksort(kernelsOf[uint32](), words, halves[n:], words, 0, uint32((greatest-least)>>j.Cut+1)<<j.PositionBits-1, 2*j.PositionBits, true)
	fetchBackwards(room, src, words, 1<<j.PositionBits-1)
	move(dst, room)

	dst = dst[:n]
	for i := NextDescent(dst, 1, j.Mask); i < n; {
		lo, hi, prefix := i-1, i+1, (dst[i]-least)>>j.Cut
		for lo > 0 && (dst[lo-1]-least)>>j.Cut == prefix {
			lo--
		}
		for hi < n && (dst[hi]-least)>>j.Cut == prefix {
			hi++
		}
		if hi-lo == 2 {
			dst[lo], dst[i] = dst[i], dst[lo]
		} else {
			first := least + prefix<<j.Cut
			Sort(dst[lo:hi], spare, dst[lo:hi], first, first+min(1<<j.Cut-1, greatest-first))
		}
		i = NextDescent(dst, hi, j.Mask)
	}
}

// fetchBackwards overwrites only words that it has read, if dst begins where they do.
//
//go:noinline
func fetchBackwards(dst, src []uint64, words []uint32, positionMask uint32) {
	dst = dst[:len(words)]
	for i := len(words) - 1; i >= 0; i-- {
		dst[i] = src[words[i]&positionMask]
	}
}

// as64 returns keys of 8 bytes under their own type.
func as64[W keybits.Word](keys []W) []uint64 { return *(*[]uint64)(unsafe.Pointer(&keys)) }

package simd

import (
	"math/bits"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Leaf returns the most keys that [Sort] takes without spare room: 0 unless [Has].
func Leaf[W keybits.Word]() int {
	if k := kernelsOf[W](); k != nil {
		return k.leaf
	}
	return 0
}

// split appends the keys of src that are less than pivot to below, and the others to
// rest, and returns how many are below. It may overwrite len(src) keys of each, and
// either may be src.
func split[W keybits.Word](k *kernels, below, rest, src []W, pivot W) (lesser int) {
	for done := 0; done < len(src); done += chunk {
		n := min(chunk, len(src)-done)
		lesser += k.split(address(below[lesser:][:n]), address(rest[done-lesser:][:n]), address(src[done:]), n, uint64(pivot))
	}
	return lesser
}

// SplitInPlace puts the keys that are less than pivot first, and returns how many they
// are. It overwrites room, which holds at least three keys, and fewer than there are.
//
// Two blocks are set aside. Each next one is taken from the end with less space left,
// so that both ends have space for all of it.
func SplitInPlace[W keybits.Word](keys, room []W, pivot W) int {
	k, size := kernelsOf[W](), min(len(room)/3, chunk/2)
	aside, rest := room[:2*size], room[2*size:]
	lesser, lo, hi, others := 0, size, len(keys)-size, len(keys) // keys[lo:hi] are yet to be read
	copy(aside[copy(aside, keys[:lo]):], keys[hi:])
	place := func(block []W) {
		m := split(k, keys[lesser:], rest, block, pivot)
		lesser, others = lesser+m, others-(len(block)-m)
		copy(keys[others:], rest[:len(block)-m])
	}
	for lo < hi {
		if n := min(size, hi-lo); lo-lesser <= others-hi {
			lo += n
			place(keys[lo-n : lo])
		} else {
			hi -= n
			place(keys[hi : hi+n])
		}
	}
	place(aside[:size])
	place(aside[size:])
	return lesser
}

// Distribute writes the keys of src to dst in buckets, each after the first beginning
// at one of the rising splitters. Given starts[0], it sets the others to where their
// buckets start. It uses spare as [Sort] does.
func Distribute[W keybits.Word](dst, spare, src, splitters []W, starts []uint32) {
	for k := kernelsOf[W](); len(splitters) > 0; {
		n, half := len(src), len(splitters)/2
		m := split(k, dst, spare, src, splitters[half])
		starts[half+1] = starts[0] + uint32(m)
		Distribute(dst[:m], spare[n-m:], dst[:m], splitters[:half], starts)
		dst, spare, src, splitters, starts = dst[m:], spare[:n-m], spare[:n-m], splitters[half+1:], starts[half+1:]
	}
	move(dst, src)
}

// Sort writes the keys of src, which lie between least and greatest, to dst in rising
// order. It overwrites as many keys of spare. Either of those may be src.
func Sort[W keybits.Word](dst, spare, src []W, least, greatest W) {
	k, n := kernelsOf[W](), len(src)
	if n <= k.leaf {
		k.network(address(dst[:n]), address(src), n)
		return
	}
	quicksort(k, dst[:n], spare[:n], src, least, greatest, 2*bits.Len(uint(n)), false)
}

// quicksort leaves the lesser side of each partition in dst, where it belongs, and the
// other in spare. So both are written forwards, and no branch depends on a key.
//
// Keys that are spread evenly between their bounds are split in the middle of those,
// which is free and better than any sample's median. Most distributions are even in a
// small enough range. A branch that has used up its samples is split that way too: that
// halves the range, so no input is partitioned more often than a key has bits, plus samples.
func quicksort[W keybits.Word](k *kernels, dst, spare, src []W, least, greatest W, samples int, even bool) {
	for n := len(src); n > k.leaf; n = len(src) {
		pivot := middle(least, greatest)
		if !even && samples > 0 && least < greatest {
			samples--
			sample := sortedSample(k, vacant(dst, spare, src), src)
			if sample[0] == sample[len(sample)-1] {
				s := SpanOf(src, uint64(^W(0)))
				least, greatest = W(s.Least), W(s.Greatest)
			}
			pivot, even = max(sample[len(sample)/2], least+1), isEven(sample, least, greatest)
		}
		if least == greatest {
			move(dst, src)
			return
		}
		if unsafe.Sizeof(pivot) == 8 && even && n <= maxNarrowed {
			sortNarrowed(as64(dst), as64(spare), as64(src), uint64(least), uint64(greatest))
			return
		}
		m := split(k, dst, spare, src, pivot)
		even = even && min(m, n-m) > n/3
		quicksort(k, dst[:m], spare[n-m:], dst[:m], least, pivot-1, samples, even)
		dst, spare, src, least = dst[m:], spare[:n-m], spare[:n-m], pivot
	}
	if len(src) > 0 {
		k.network(address(dst), address(src), len(src))
	}
}

// middle returns the pivot that halves a range.
func middle[W keybits.Word](least, greatest W) W { return greatest - (greatest-least)/2 }

// vacant returns whichever of dst and spare is not src.
func vacant[W keybits.Word](dst, spare, src []W) []W {
	if &spare[0] == &src[0] {
		return dst
	}
	return spare
}

// sortedSample returns evenly spaced keys of src, in room.
func sortedSample[W keybits.Word](k *kernels, room, src []W) []W {
	sample := room[:16]
	if len(src) > 8*k.leaf {
		sample = room[:64]
	}
	step := len(src) / len(sample)
	for i := range sample {
		sample[i] = src[i*step+step/2]
	}
	k.network(address(sample), address(sample), len(sample))
	return sample
}

// isEven reports whether a sample's median lies near the middle of a range.
func isEven[W keybits.Word](sample []W, least, greatest W) bool {
	mid := middle(least, greatest)
	return sample[len(sample)*5/16] < mid && mid <= sample[len(sample)*11/16]
}

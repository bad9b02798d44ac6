package columns

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// rankStrings ranks each string by where it parts from the pivot, to which side,
// and then by as many of its bytes from there on as fit.
//
// A lower rank means a lower string. Strings of one rank may still differ, but
// only the pivot's equals have its rank. So a shared prefix of any length is
// passed in one round, and as in quicksort, random pivots settle any n strings
// in about log n rounds.
func rankStrings(ranks []uint64, strings []string, pivot string) {
	// Places run through the lower strings by rising common prefix, the pivot's
	// equals, and the higher strings by falling common prefix.
	last := 2 * (uint64(len(pivot)) + 1)
	placeBits := bits.Len64(last)
	for i, s := range strings {
		common := commonPrefix(s, pivot)
		place, rest := uint64(common), s[common:]
		switch {
		case rest == "" && common == len(pivot):
			place = last / 2
		case rest == "": // a prefix of the pivot
		case common == len(pivot):
			place = last - place
		default:
			if higher := last - place; rest[0] > pivot[common] { // no branch to mispredict
				place = higher
			}
		}
		ranks[i] = place<<(64-placeBits) | leadingWord(rest)>>placeBits
	}
}

// commonPrefix returns how many leading bytes a and b share.
func commonPrefix(a, b string) int {
	const stride = 256 // where the runtime's vector comparison beats words
	n, i := min(len(a), len(b)), 0
	if n >= stride && unsafe.StringData(a) == unsafe.StringData(b) {
		return n // rows that share one long string do not each read it
	}
	for i+stride <= n && a[i:i+stride] == b[i:i+stride] {
		i += stride
	}
	for ; i+8 <= n; i += 8 {
		if differ := binary.BigEndian.Uint64(bytesOf(a[i:])) ^ binary.BigEndian.Uint64(bytesOf(b[i:])); differ != 0 {
			return i + bits.LeadingZeros64(differ)/8
		}
	}
	return min(i+bits.LeadingZeros64(leadingWord(a[i:])^leadingWord(b[i:]))/8, n)
}

// leadingWord returns the first 8 bytes of s, padded with zeros, as a big-endian
// number.
func leadingWord(s string) uint64 {
	b := bytesOf(s)
	switch n := len(b); { // the loads of a short string overlap
	case n >= 8:
		return binary.BigEndian.Uint64(b)
	case n >= 4:
		return uint64(binary.BigEndian.Uint32(b))<<32 | uint64(binary.BigEndian.Uint32(b[n-4:]))<<(64-8*n)
	case n >= 1:
		return uint64(b[0])<<56 | uint64(b[n/2])<<(56-8*(n/2)) | uint64(b[n-1])<<(64-8*n)
	}
	return 0
}

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

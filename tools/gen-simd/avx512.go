package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// avx512 uses the subsets F and DQ.
type avx512 struct{ width int }

func (avx512) bytes() int                     { return 64 }
func (avx512) vector() Register               { return ZMM() }
func (avx512) ofWidth(width int) instructions { return avx512{width} }
func (avx512) registers() []Register          { return physical(S512, 32) }

// physical returns the first n vector registers of a size.
func physical(size Spec, n int) (all []Register) {
	for i := range n {
		all = append(all, Vector.Lookup(Index(i), size))
	}
	return all
}

func (avx512) move(from, to Op) { VMOVDQU64(from, to) }
func (avx512) and(a, b, to Op)  { VPANDQ(a, b, to) }
func (avx512) or(a, b, to Op)   { VPORQ(a, b, to) }
func (avx512) xor(a, b, to Op)  { VPXORQ(a, b, to) }

func (z avx512) broadcast(from GPVirtual, to Register) {
	if z.width == 4 {
		VPBROADCASTD(from.As32(), to)
	} else {
		VPBROADCASTQ(from, to)
	}
}

func (z avx512) signs(v, to Register) { sized(z.width, VPSRAD, VPSRAQ)(U8(8*z.width-1), v, to) }

func (avx512) widen(from Mem, to Register) { VPMOVZXDQ(from, to) }
func (avx512) narrow(v Register, to Mem)   { VPMOVQD(v, to) }

func (z avx512) negative(v Register) Register {
	mask := K()
	if z.width == 4 {
		VPMOVD2M(v, mask)
	} else {
		VPMOVQ2M(v, mask)
	}
	return mask
}

func (z avx512) loadMasked(from Mem, mask, to, _ Register) {
	z.move(repeated(8, -1), to)
	sized(z.width, VMOVDQU32, VMOVDQU64)(from, mask, to)
}

func (z avx512) storeMasked(v, mask Register, to Mem) {
	sized(z.width, VMOVDQU32, VMOVDQU64)(v, mask, to)
}

func (avx512) bias(Register) {}

func (z avx512) less(a, b Register) Register {
	const lessThan = 1
	mask := K()
	sized(z.width, VPCMPUD, VPCMPUQ)(U8(lessThan), b, a, mask)
	return mask
}

func (avx512) either(a, b Register) Register {
	KORW(a, b, b)
	return b
}

func (avx512) bits(mask Register) GPVirtual {
	bits := GP64()
	KMOVW(mask, bits.As32())
	return bits
}

func (z avx512) bitBytes() int { return z.width }

// separate compresses in registers, because a compressing store is very slow on Zen 4.
// It merges into a copy, because there the zeroing form waits for its destination.
func (z avx512) separate(v, mask Register, _ GPVirtual, in Register) {
	compress, others := sized(z.width, VPCOMPRESSD, VPCOMPRESSQ), K()
	KNOTW(mask, others)
	z.move(v, in)
	compress(in, mask, in)
	compress(v, others, v)
}

// These masks select the lower and the upper of each two groups of 4 or of 16 bytes.
var lower4, upper4, lower16, upper16 = K4, K5, K6, K7

func (avx512) prepareNetwork() {
	for i, mask := range []Register{lower4, upper4, lower16, upper16} {
		bits := GP32()
		MOVL([]U32{0x5555, 0xAAAA, 0x33, 0xCC}[i], bits)
		KMOVW(bits, mask)
	}
}

// exchange gets the maximum as a^b^minimum. Intel's cores have one port for 512-bit
// minima and maxima, and two for logic.
func (z avx512) exchange(a, b, free *Register) {
	const xorOfThree = 0x96
	sized(z.width, VPMINUD, VPMINUQ)(*a, *b, *free)
	VPTERNLOGQ(U8(xorOfThree), *a, *free, *b)
	*a, *free = *free, *a
}

func (z avx512) transpose(a, b, free *Register, distance int) {
	switch distance {
	case 4:
		z.move(*a, *free)
		VPSHUFD(U8(0b10_10_00_00), *b, upper4, *free)
		VPSHUFD(U8(0b11_11_01_01), *a, lower4, *b)
	case 8:
		VPUNPCKLQDQ(*b, *a, *free)
		VPUNPCKHQDQ(*b, *a, *b)
	case 16:
		z.move(*a, *free)
		VPERMQ(U8(0b01_00_01_00), *b, upper16, *free)
		VPERMQ(U8(0b11_10_11_10), *a, lower16, *b)
	case 32:
		VSHUFI64X2(U8(0b01_00_01_00), *b, *a, *free)
		VSHUFI64X2(U8(0b11_10_11_10), *b, *a, *b)
	}
	*a, *free = *free, *a
}

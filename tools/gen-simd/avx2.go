package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// avx2 has no unsigned comparison, no compression, and no minimum of 8-byte keys.
type avx2 struct{ width int }

func (avx2) bytes() int                     { return 32 }
func (avx2) vector() Register               { return YMM() }
func (avx2) ofWidth(width int) instructions { return avx2{width} }
func (avx2) registers() []Register          { return physical(S256, 16) }

func (avx2) move(from, to Op) { VMOVDQU(from, to) }
func (avx2) and(a, b, to Op)  { VPAND(a, b, to) }
func (avx2) or(a, b, to Op)   { VPOR(a, b, to) }
func (avx2) xor(a, b, to Op)  { VPXOR(a, b, to) }

func (y avx2) broadcast(from GPVirtual, to Register) {
	low := to.(Vec).AsX()
	VMOVQ(from, low)
	sized(y.width, VPBROADCASTD, VPBROADCASTQ)(low, to)
}

func (y avx2) signs(v, to Register) {
	VPSRAD(U8(31), v, to)
	if y.width == 8 {
		VPSHUFD(U8(0b11_11_01_01), to, to)
	}
}

func (avx2) widen(from Mem, to Register) { VPMOVZXDQ(from, to) }

func (avx2) narrow(v Register, to Mem) {
	VPSHUFD(U8(0b10_00), v, v)
	VPERMQ(U8(0b10_00), v, v)
	VMOVDQU(v.(Vec).AsX(), to)
}

// negative has nothing to do, because masked moves read only the lanes' signs.
func (avx2) negative(v Register) Register { return v }

func (y avx2) loadMasked(from Mem, mask, to, temp Register) {
	y.maskedMove(from, mask, to)
	y.signs(mask, temp)
	VPXOR(repeated(8, -1), temp, temp)
	VPOR(temp, to, to)
}

func (y avx2) storeMasked(v, mask Register, to Mem) { y.maskedMove(v, mask, to) }

func (y avx2) maskedMove(from, mask, to Op) {
	if y.width == 4 {
		VPMASKMOVD(from, mask, to)
	} else {
		VPMASKMOVQ(from, mask, to)
	}
}

// bias makes the keys signed.
func (y avx2) bias(v Register) { VPXOR(repeated(y.width, 1<<(8*y.width-1)), v, v) }

func (y avx2) less(a, b Register) Register {
	mask := YMM()
	sized(y.width, VPCMPGTD, VPCMPGTQ)(a, b, mask)
	return mask
}

func (avx2) either(a, b Register) Register {
	VPOR(a, b, b)
	return b
}

func (avx2) bits(mask Register) GPVirtual {
	bits := GP64()
	VMOVMSKPS(mask, bits.As32())
	return bits
}

func (avx2) bitBytes() int { return 4 }

// separate looks up a permutation for the mask, and one for its complement.
func (y avx2) separate(v, _ Register, bits GPVirtual, in Register) {
	permutations, entry := GP64(), GP64()
	LEAQ(table("compress", 4, 256*8, func(i int) int { return setBitsFirst(i / 8)[i%8] }), permutations)
	IMUL3Q(U8(32), bits, entry)
	VMOVDQU(Mem{Base: permutations, Index: entry, Scale: 1}, in)
	VPERMD(v, in, in)
	XORQ(U32(255*32), entry)
	VPERMD(v, target{instructions: y}.load(Mem{Base: permutations, Index: entry, Scale: 1}), v)
}

// setBitsFirst orders the numbers of eight bits.
func setBitsFirst(mask int) []int {
	return slices.SortedStableFunc(slices.Values([]int{0, 1, 2, 3, 4, 5, 6, 7}), func(a, b int) int { return mask>>b&1 - mask>>a&1 })
}

func (avx2) prepareNetwork() {}

func (y avx2) exchange(a, b, free *Register) {
	if y.width == 4 {
		VPMINSD(*a, *b, *free)
		VPMAXSD(*a, *b, *b)
		*a, *free = *free, *a
		return
	}
	// Swapping by xor is quicker than two variable blends on Intel's cores.
	VPCMPGTQ(*b, *a, *free)
	VPXOR(*a, *b, *b)
	VPAND(*b, *free, *free)
	VPXOR(*free, *a, *a)
	VPXOR(*a, *b, *b)
}

func (avx2) transpose(a, b, free *Register, distance int) {
	switch distance {
	case 4:
		VPSLLQ(U8(32), *b, *free)
		VPBLENDD(U8(0xAA), *free, *a, *free)
		VPSRLQ(U8(32), *a, *a)
		VPBLENDD(U8(0x55), *a, *b, *b)
	case 8:
		VPUNPCKLQDQ(*b, *a, *free)
		VPUNPCKHQDQ(*b, *a, *b)
	case 16:
		VPERM2I128(U8(0x20), *b, *a, *free)
		VPERM2I128(U8(0x31), *b, *a, *b)
	}
	*a, *free = *free, *a
}

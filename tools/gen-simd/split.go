package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	unroll = 4 // vectors

	// From prefetchFrom bytes, the arrays are unlikely to be in the L1 cache. A store that
	// misses holds up those after it, so the two that are written gain most.
	prefetchFrom = 32 << 10
	readAhead    = 2048
	writeAhead   = 1024
)

// split emits the partition: it appends the keys that are less than the pivot to below,
// and the others to rest, and returns how many are below.
//
// It stores whole vectors, of which the next store overwrites the excess. No store gets
// further into its array than the loads are into src, so either may be src itself.
func (t target) split() {
	t.begin("split", "func(below, rest, src *byte, n int, pivot uint64) int")
	below, rest, src, n := argument("below"), argument("rest"), argument("src"), argument("n")
	pivot := t.everyLane("pivot")
	t.bias(pivot)

	// place separates one vector, and has store write each side.
	place := func(keys Register, store func(v Register, to Mem)) {
		biased, lesser := t.load(keys), t.vector()
		t.bias(biased)
		mask := t.less(biased, pivot)
		bits := t.bits(mask)
		t.separate(keys, mask, bits, lesser)
		store(lesser, Mem{Base: below})
		store(keys, Mem{Base: rest})
		POPCNTQ(bits, bits)
		LEAQ(Mem{Base: below, Index: bits, Scale: uint8(t.bitBytes())}, below)
		NEGQ(bits)
		LEAQ(Mem{Base: rest, Index: bits, Scale: uint8(t.bitBytes()), Disp: t.bytes()}, rest)
	}
	loop := func(label string, vectors int, prefetch bool) {
		while(label, n, vectors*t.lanes(), func() {
			var keys []Register // loaded first, so that no load waits for a store's address
			for i := range vectors {
				keys = append(keys, t.load(Mem{Base: src, Disp: i * t.bytes()}))
			}
			for line := 0; prefetch && line < vectors*t.bytes()/64; line++ {
				PREFETCHT0(Mem{Base: src, Disp: readAhead + 64*line})
				PREFETCHT0(Mem{Base: []Register{below, rest}[line%2], Disp: writeAhead + 64*(line/2)})
			}
			for _, v := range keys {
				place(v, func(v Register, to Mem) { t.move(v, to) })
			}
			ADDQ(U32(vectors*t.bytes()), src)
		})
	}
	CMPQ(n, U32(prefetchFrom/t.width))
	JL(LabelRef("cached"))
	loop("far", unroll, true)
	Label("cached")
	loop("near", unroll, false)
	loop("single", 1, false)

	Comment("The last vector's padding is below no pivot, and comes last among the rest.")
	lanes, keys := t.vector(), t.vector()
	t.pastEnd(n, 0, lanes)
	within := t.negative(lanes)
	t.loadMasked(Mem{Base: src}, within, keys, t.vector())
	place(keys, func(v Register, to Mem) { t.storeMasked(v, within, to) })

	SUBQ(argument("below"), below)
	SHRQ(U8(t.width/4+1), below)
	Store(below, ReturnIndex(0))
	end()
}

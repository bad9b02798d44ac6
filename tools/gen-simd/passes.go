package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// pass emits a loop over the parameter n, a positive multiple of the lanes. The body
// gets the number of its vector's first key, and so does the code after the loop.
func (t target) pass(body func(i GPVirtual)) GPVirtual {
	i, n := GP64(), argument("n")
	XORQ(i, i)
	Label("loop")
	body(i)
	ADDQ(U8(t.lanes()), i)
	CMPQ(i, n)
	JL(LabelRef("loop"))
	return i
}

// search emits a pass that returns the first key in a mask of matches, or else n.
func (t target) search(matches func(i GPVirtual) (mask Register)) {
	var bits GPVirtual
	i := t.pass(func(i GPVirtual) {
		bits = t.bits(matches(i))
		TESTQ(bits, bits)
		JNZ(LabelRef("found"))
	})
	Store(i, ReturnIndex(0))
	end()
	Label("found")
	BSFQ(bits, bits)
	if t.bitBytes() < t.width {
		SHRQ(U8(1), bits)
	}
	ADDQ(bits, i)
	Store(i, ReturnIndex(0))
	end()
}

func element(array, i GPVirtual, width int) Mem {
	return Mem{Base: array, Index: i, Scale: uint8(width)}
}

// masked loads keys, and keeps only some of their bits, biased.
func (t target) masked(from Mem, mask Register) Register {
	v := t.vector()
	t.and(from, mask, v)
	t.bias(v)
	return v
}

// span emits the kernel that finds the least and the greatest of some masked keys, and
// the bits in which any differs from the first.
func (t target) span() {
	t.begin("span", "func(src *byte, n int, mask uint64) (least, greatest, varying uint64)")
	src, mask, first := argument("src"), t.everyLane("mask"), t.vector()
	sized(t.width, VPBROADCASTD, VPBROADCASTQ)(Mem{Base: src}, first)
	t.and(mask, first, first)
	t.bias(first)
	least, greatest, varying := t.load(first), t.load(first), t.vector()
	t.xor(first, first, varying)
	include := func(low, high, differences Register) {
		t.or(differences, varying, varying)
		lesser, free := least, t.vector()
		t.exchange(&lesser, &low, &free)
		t.move(lesser, least)
		free = t.vector()
		t.exchange(&high, &greatest, &free)
	}
	t.pass(func(i GPVirtual) {
		keys, differences := t.masked(element(src, i, t.width), mask), t.vector()
		t.xor(first, keys, differences)
		include(t.load(keys), keys, differences)
	})
	for distance := 1; distance < t.lanes(); distance *= 2 {
		flipped := func(v Register) Register {
			v = t.load(v)
			t.flip(v, t.vector(), distance)
			return v
		}
		include(flipped(least), flipped(greatest), flipped(varying))
	}
	t.bias(least)
	t.bias(greatest)
	for i, v := range []Register{least, greatest, varying} {
		result := GP64()
		VMOVQ(v.(Vec).AsX(), result) // the caller drops a 4-byte key's neighbour
		Store(result, ReturnIndex(i))
	}
	end()
}

// A ranker is a keybits.Ranker in registers.
type ranker struct {
	target
	flipped, negative, rotate Register
}

const rankerParameters = "flip, negative, rotate uint64"

func (t target) ranker() ranker {
	return ranker{t, t.everyLane("flip"), t.everyLane("negative"), t.everyLane("rotate")}
}

func (r ranker) toRank(v Register) {
	r.invertNegative(v)
	r.xor(r.flipped, v, v)
	r.add(r.rotate, v, v)
}

func (r ranker) toKey(v Register) {
	r.subtract(r.rotate, v, v)
	r.xor(r.flipped, v, v)
	r.invertNegative(v)
}

func (r ranker) invertNegative(v Register) {
	bits := r.vector()
	r.signs(v, bits)
	r.and(r.negative, bits, bits)
	r.xor(bits, v, v)
}

func (t target) toRanks() { t.convert("toRanks", ranker.toRank) }
func (t target) toKeys()  { t.convert("toKeys", ranker.toKey) }

func (t target) convert(name string, step func(ranker, Register)) {
	t.begin(name, "func(dst, src *byte, n int, "+rankerParameters+")")
	dst, src, r := argument("dst"), argument("src"), t.ranker()
	t.pass(func(i GPVirtual) {
		v := t.load(element(src, i, t.width))
		step(r, v)
		t.move(v, element(dst, i, t.width))
	})
	end()
}

// descent emits the search for a masked key that is greater than the next. It reads n+1 keys.
func (t target) descent() {
	t.begin("descent", "func(src *byte, n int, mask uint64) int")
	src, mask := argument("src"), t.everyLane("mask")
	t.search(func(i GPVirtual) Register {
		at := element(src, i, t.width)
		return t.less(t.masked(at.Offset(t.width), mask), t.masked(at, mask))
	})
}

// find emits the search for a key whose masked rank is less than a limit.
func (t target) find() {
	t.begin("find", "func(src *byte, n int, "+rankerParameters+", mask, limit uint64) int")
	src, r, mask, limit := argument("src"), t.ranker(), t.everyLane("mask"), t.everyLane("limit")
	t.bias(limit)
	t.search(func(i GPVirtual) Register {
		v := t.load(element(src, i, t.width))
		r.toRank(v)
		t.and(mask, v, v)
		t.bias(v)
		return t.less(v, limit)
	})
}

// special emits the search for a float that is a NaN or −0.
func (t target) special() {
	t.begin("special", "func(src *byte, n int, infinity uint64) int")
	src, infinity, one := argument("src"), t.everyLane("infinity"), t.load(repeated(t.width, 1))
	sign := repeated(t.width, 1<<(8*t.width-1))
	t.bias(infinity)
	t.bias(one)
	t.search(func(i GPVirtual) Register {
		keys := t.load(element(src, i, t.width))
		magnitude, fromZero := t.masked(repeated(t.width, 1<<(8*t.width-1)-1), keys), t.vector()
		t.xor(sign, keys, fromZero)
		t.bias(fromZero)
		return t.either(t.less(infinity, magnitude), t.less(fromZero, one))
	})
}

// join emits the kernel that makes words of a width from keys and their positions:
// (key&mask - least) >> right << left | first+i.
func (t target) join(width int) {
	t.begin(fmt.Sprint("join", 8*width), "func(dst, src *byte, n int, mask, least, right, left, first uint64)")
	w := t // the lanes are as wide as the wider of the two
	w.width = max(t.width, width)
	w.instructions = t.ofWidth(w.width)
	dst, src := argument("dst"), argument("src")
	mask, least, right, left := w.everyLane("mask"), w.everyLane("least"), w.everyLane("right"), w.everyLane("left")
	positions := w.everyLane("first")
	w.add(w.laneNumbers(), positions, positions)
	w.pass(func(i GPVirtual) {
		v := w.vector()
		if from := element(src, i, t.width); t.width < w.width {
			w.widen(from, v)
		} else {
			w.move(from, v)
		}
		w.and(mask, v, v)
		w.subtract(least, v, v)
		sized(w.width, VPSRLVD, VPSRLVQ)(right, v, v)
		sized(w.width, VPSLLVD, VPSLLVQ)(left, v, v)
		w.or(positions, v, v)
		w.add(repeated(w.width, w.lanes()), positions, positions)
		if to := element(dst, i, width); width < w.width {
			w.narrow(v, to)
		} else {
			w.move(v, to)
		}
	})
	end()
}

package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A target is what one set of kernels is generated for.
type target struct {
	instructions
	suffix  string // of the kernels' names
	width   int    // of a key, in bytes
	heights []int  // of its sorting networks, in vectors: even and rising
}

// instructions are what AVX-512 and AVX2 do differently. As in Go's assembly, results
// come last. A mask is a mask register, or a vector whose lanes are all ones or zeros.
type instructions interface {
	bytes() int               // of a vector
	vector() Register         // a new virtual register
	registers() []Register    // all the physical ones
	ofWidth(int) instructions // the same set, for other keys

	move(from, to Op)
	and(a, b, to Op)
	or(a, b, to Op)
	xor(a, b, to Op)
	broadcast(from GPVirtual, to Register)
	signs(v, to Register) // all ones in the lanes whose highest bit is set

	// widen loads 4-byte integers into 8-byte lanes, and narrow stores them again.
	widen(from Mem, to Register)
	narrow(v Register, to Mem)

	// negative returns the mask of the lanes of v that are. It may be v itself.
	negative(v Register) Register
	loadMasked(from Mem, mask, to, temp Register) // other lanes become all ones
	storeMasked(v, mask Register, to Mem)

	// bias turns keys into the form that less and exchange take, and back.
	bias(v Register)
	less(a, b Register) Register   // returns a mask
	either(a, b Register) Register // of two masks
	// bits returns a mask as an integer, with a bit for each bitBytes of the vector.
	bits(mask Register) GPVirtual
	bitBytes() int
	// separate moves the lanes of v that are in the mask to the front of in, and the
	// others to the front of v.
	separate(v, mask Register, bits GPVirtual, in Register)

	// prepareNetwork sets up the constants of the three steps of a sorting network.
	// The first two take a free register, and may swap its role with a's or b's.
	prepareNetwork()
	exchange(a, b, free *Register)                // the lesser keys to a, the greater to b
	transpose(a, b, free *Register, distance int) // a's upper groups of that many bytes for b's lower
}

func (t target) lanes() int { return t.bytes() / t.width }

// An instruction is one of avo's that has forms with and without a mask.
type instruction = func(...Op)

// sized returns the form of an instruction for keys of a width.
func sized(width int, doubleword, quadword instruction) instruction {
	if width == 4 {
		return doubleword
	}
	return quadword
}

func (t target) add(a, b, to Op)      { sized(t.width, VPADDD, VPADDQ)(a, b, to) }
func (t target) subtract(b, a, to Op) { sized(t.width, VPSUBD, VPSUBQ)(b, a, to) }

// flip swaps each lane of v with the one whose number differs in the given bits.
func (t target) flip(v, temp Register, bits int) {
	t.move(table(fmt.Sprint("flip", bits*t.width), 4, 16, func(i int) int { return i ^ bits*t.width/4 }), temp)
	VPERMD(v, temp, v)
}

// laneNumbers returns the constant 0, 1, 2, ...
func (t target) laneNumbers() Mem {
	return table(fmt.Sprint("lanes", 8*t.width), t.width, 64/t.width, func(i int) int { return i })
}

// repeated returns a constant vector with one value in every lane.
func repeated(width, value int) Mem {
	return table(fmt.Sprintf("all%dx%x", 8*width, uint64(value)), width, 64/width, func(int) int { return value })
}

var tables = map[string]Mem{}

// table returns a constant array of n integers, which it declares on first use.
func table(name string, width, n int, value func(i int) int) Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i := range n {
			if width == 4 {
				DATA(4*i, U32(value(i)))
			} else {
				DATA(8*i, U64(value(i)))
			}
		}
	}
	return tables[name]
}

// begin starts a kernel. Its frame is just large enough for the assembler to add a
// stack check, which is where the scheduler can preempt a loop of calls.
func (t target) begin(name, signature string) {
	TEXT(name+t.suffix, 0, signature)
	Pragma("noescape")
	AllocLocal(128)
}

func end() {
	VZEROUPPER()
	RET()
}

// argument loads a parameter into a new register.
func argument(name string) GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

// everyLane loads a parameter into each lane of a new vector.
func (t target) everyLane(name string) Register {
	v := t.vector()
	t.broadcast(argument(name), v)
	return v
}

func (t target) load(from Op) Register {
	v := t.vector()
	t.move(from, v)
	return v
}

// while emits a loop that runs body as long as n is at least step, and counts n down.
func while(label string, n GPVirtual, step int, body func()) {
	JMP(LabelRef(label + "_test"))
	Label(label)
	body()
	Label(label + "_test")
	SUBQ(U32(step), n)
	JGE(LabelRef(label))
	ADDQ(U32(step), n)
}

// Package rows has the element types and orders with which package merge is
// tested. An order can be told to misbehave, and fails on anything but a row.
package rows

import (
	"cmp"
	"unsafe"

	"github.com/ptxsort/ptxsort/merge"
)

//go:generate go run ../../../../tools/gen-ptx -arch 90 -each ROW_BYTES=3,16,1024 order.cu
//go:generate go run ../../../../tools/gen-ptx -arch 90 -name Inside inside.cu

// Small is a row of an odd size.
type Small [3]byte

// Pair is the widest row that travels in registers.
type Pair [2]uint64

// Huge is the widest row of all.
type Huge [1024]byte

// Row is any of them. Byte 0 is a Rule, bytes 1 and 3 are the key, and the rest
// tell equal keys apart.
type Row interface{ Small | Pair | Huge }

// The orders of the rows.
var (
	SmallOrder = merge.NewOrder(Compare[Small], order3Family)
	PairOrder  = merge.NewOrder(Compare[Pair], order16Family)
	HugeOrder  = merge.NewOrder(Compare[Huge], order1024Family)

	// MistakenOrder has the kernels of another type.
	MistakenOrder = merge.NewOrder(Compare[Pair], order3Family)
)

// A Rule says how a row compares.
type Rule byte

// The rules. Only the first is a strict weak ordering.
const (
	Lawful  Rule = 0x51 + iota // by key
	OrEqual                    // before equal keys too
	Always                     // before everything
	Erratic                    // by a hash of both keys
)

// New returns a row.
func New[R Row](rule Rule, key uint16, tag int) (row R) {
	b := bytesOf(&row)
	b[0], b[1], b[2] = byte(rule), byte(key>>8), byte(tag)
	if len(b) > 3 {
		b[3], b[4], b[len(b)-1] = byte(key), byte(tag>>16), byte(tag>>8)
	}
	return row
}

// Compare is the order of rows.cuh.
func Compare[R Row](a, b R) int {
	rule, x := read(&a)
	_, y := read(&b)
	switch {
	case rule == Lawful || rule == OrEqual && x != y:
		return cmp.Compare(x, y)
	case rule == Erratic && (x*31+y)*2654435761>>31 == 0:
		return 1
	}
	return -1
}

func read[R Row](row *R) (rule Rule, key uint32) {
	b := bytesOf(row)
	if rule = Rule(b[0]); rule < Lawful || rule > Erratic {
		panic("the order was shown something that is no row")
	}
	if key = uint32(b[1]) << 8; len(b) > 3 {
		key |= uint32(b[3])
	}
	return rule, key
}

func bytesOf[R Row](row *R) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(row)), unsafe.Sizeof(*row))
}

package orders

import (
	"bytes"
	"cmp"
	"structs"
)

// A Row has every kind of field, and padding in many places.
type Row struct {
	Case uint8 // selects the comparator
	I16  int16
	I8   int8
	I64  int64
	Flag bool
	F64  float64
	U8   uint8
	_    [0]uint64
	U16  uint16
	I32  int32
	U32  uint32
	F32  float32
	U64  uint64
	N    int
	ID   [5]byte
	_    uint8
	Point
	Path [2]Point
	Grid [2][3]int8
	_    structs.HostLayout
}

// A Point is a nested struct, with methods.
type Point struct{ X, Y float32 }

// A color is three bytes, with no alignment.
type color [3]uint8

func (c color) luma() int { return 299*int(c[0]) + 587*int(c[1]) + 114*int(c[2]) }

func byColor(a, b color) int { return a.luma()/4096 - b.luma()/4096 }

// An entry is 16 bytes: the widest that the kernels hold in registers.
type entry struct {
	Name   [7]byte
	Active bool
	Score  float64
}

func byName(a, b entry) int {
	return cmp.Or(bytes.Compare(a.Name[:2], b.Name[:2]), cmp.Compare(b.Score, a.Score))
}

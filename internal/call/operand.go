package call

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// An Operand is an array of a call, with its name and its type. The zero one is absent.
type Operand struct {
	engine.Operand
	Element
	Pointers bool // the elements hold Go pointers, and so stay on the host
	Small    bool // an asynchronous call takes it on the host too, and copies it before returning

	// Into, if set, points to the slice that will hold a result. It has no memory until
	// the call is sure to run, or until its Count is known.
	Into unsafe.Pointer

	Name   string // what errors call it, such as "keys"
	Number int    // if not 0, they call it the value array of that number
}

// An Element is the part of an operand that needs its type.
type Element interface {
	Type() reflect.Type
	// CopyRange copies the elements of an array from lo up to hi into o, from place at on.
	CopyRange(o *Operand, at int, from *engine.Array, lo, hi int)
	// Make gives o, and the slice that its Into points to, new memory for Len elements.
	Make(o *Operand)
	// Gather32 and Gather64 set element i of o to the one that was at index[i]: among
	// its runs, laid end to end, or else among its own.
	Gather32(o *Operand, index []uint32)
	Gather64(o *Operand, index []uint64)
	// Take sets Result[i] to Keys[Index[i]], for i from lo up to hi.
	Take(a *Args, lo, hi int)
	// Interleave sets element i of o to the next of its run sources[i].
	Interleave(o *Operand, sources []uint32)
	// Stage32 and Stage64 gather too, unless ctx is done on return. o's own elements go
	// into a copy: the function that they return frees it, and first stores it if told to.
	Stage32(ctx context.Context, o *Operand, index []uint32) func(store bool)
	Stage64(ctx context.Context, o *Operand, index []uint64) func(store bool)
}

// Given reports whether the call has the operand.
func (o *Operand) Given() bool { return o.Element != nil }

// Own stands for an operand's own array, where the number of a run is expected.
const Own = -1

// Run returns one of the operand's runs, or its Own array.
func (o *Operand) Run(run int) *engine.Array {
	if run == Own {
		return &o.Array
	}
	return &o.Runs[run]
}

// SourceLen returns how many elements the operand's come from: those of its runs, if it
// has any. A limit makes that more than its own.
func (o *Operand) SourceLen() (n int) {
	if len(o.Runs) == 0 {
		return o.Len
	}
	for i := range o.Runs {
		n += o.Runs[i].Len
	}
	return n
}

// NameOf says what errors call one of the operand's runs, or its Own array.
func (o *Operand) NameOf(run int) string {
	name := o.Name
	if run != Own {
		name = "input " + strconv.Itoa(run)
	}
	if o.Number == 0 {
		return name
	}
	if name != "" {
		name = " of " + name
	}
	return "value array " + strconv.Itoa(o.Number) + name
}

// Greatest returns the greatest value of an operand of integers.
func (o *Operand) Greatest() uint64 {
	order := keybits.OfType(o.Type())
	if order.Kind == keybits.Signed {
		return order.Mask() / 2
	}
	return order.Mask()
}

// Reach returns how many of n elements an operand of integers can name. Read as unsigned,
// a negative position is not less.
func (o *Operand) Reach(n int) uint64 { return min(uint64(n), min(o.Greatest(), math.MaxInt64)+1) }

// Format returns element i of an operand in host memory, as it is printed.
func (o *Operand) Format(i int) string {
	return fmt.Sprintf("%d", reflect.SliceAt(o.Type(), o.Host, o.Len).Index(i).Interface())
}

// Uint returns element i of an operand of integers in host memory, extended with zeros.
func (o *Operand) Uint(i int) uint64 {
	switch p := unsafe.Add(o.Host, i*o.Size); o.Size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
}

// At is Uint for an element that is a position.
func (o *Operand) At(i int) int { return int(o.Uint(i)) }

// Set sets element i of an operand of integers in host memory.
func (o *Operand) Set(i, value int) {
	switch p := unsafe.Add(o.Host, i*o.Size); o.Size {
	case 1:
		*(*uint8)(p) = uint8(value)
	case 2:
		*(*uint16)(p) = uint16(value)
	case 4:
		*(*uint32)(p) = uint32(value)
	default:
		*(*uint64)(p) = uint64(value)
	}
}

// Elements returns a host array as a slice of its own type, or of another of that size.
func Elements[T any](a engine.Array) []T { return unsafe.Slice((*T)(a.Host), a.Len) }

// Package keybits defines the order of radix keys as a map from a key's bits
// to an unsigned rank. Both back ends sort by rank, which is why they agree.
package keybits

import (
	"reflect"
	"unsafe"
)

// Number is any type that can be a key.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// Word holds the bits of a key of the same width.
type Word interface {
	uint8 | uint16 | uint32 | uint64
}

// Kind says how a key's bits are read.
type Kind uint8

// The kinds of key.
const (
	Unsigned Kind = iota
	Signed
	Float  // of IEEE 754, in 2, 4 or 8 bytes
	BFloat // the upper half of a float32
)

// IsFloat reports whether k is either kind of float.
func (k Kind) IsFloat() bool { return k >= Float }

// Order describes one order of one key type.
type Order struct {
	Bytes      int // the key's width
	Kind       Kind
	Descending bool
	Lo, Hi     int // only bits [Lo, Hi) of the rank count; floats use them all

	// ByBits tells all floats apart: positive NaNs by rising payload, negative
	// NaNs by falling payload, then -Inf ... -0, +0 ... +Inf. Without it, the
	// NaNs tie with each other, and so do the zeros. Integers ignore it.
	ByBits bool
}

// Of returns the ascending order on every bit of K.
func Of[K Number]() Order {
	size := int(unsafe.Sizeof(K(0)))
	return Order{Bytes: size, Kind: KindOf[K](), Hi: 8 * size}
}

// KindOf folds to a constant, as reflection would not.
func KindOf[K Number]() Kind {
	var zero K
	switch {
	case (zero+1)/2 > 0:
		return Float
	case zero-1 < 0:
		return Signed
	}
	return Unsigned
}

// OfType is [Of] for a type that is a [Number], or a bool.
func OfType(t reflect.Type) Order {
	size := int(t.Size())
	o := Order{Bytes: size, Hi: 8 * size}
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		o.Kind = Float
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		o.Kind = Signed
	}
	return o
}

// Sign returns the key's highest bit.
func (o Order) Sign() uint64 { return 1 << (8*o.Bytes - 1) }

// Mantissa returns the mask of a float key's mantissa.
func (o Order) Mantissa() uint64 { return mantissaOf(o.Kind, o.Bytes) }

func mantissaOf(kind Kind, bytes int) uint64 {
	switch {
	case bytes == 8:
		return 1<<52 - 1
	case bytes == 4:
		return 1<<23 - 1
	case kind == BFloat:
		return 1<<7 - 1
	}
	return 1<<10 - 1
}

// IsHalf reports whether the keys are floats of 16 bits, for which Go has no type.
func (o Order) IsHalf() bool { return o.Bytes == 2 && o.Kind.IsFloat() }

// Mask returns the bits [Lo, Hi).
func (o Order) Mask() uint64 { return (1<<(o.Hi-o.Lo) - 1) << o.Lo }

// Empty reports whether no bit counts, so that all keys tie.
func (o Order) Empty() bool { return o.Lo == o.Hi }

// Injective reports whether keys that tie always have the same bits.
func (o Order) Injective() bool {
	return o.Hi-o.Lo == 8*o.Bytes && (!o.Kind.IsFloat() || o.ByBits)
}

package gpu

import (
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// OrderOf gives an order as the kernels take it.
func OrderOf(o keybits.Order) kernels.RadixOrder {
	order := kernels.RadixOrder{
		Mask:     o.Mask() >> o.Lo,
		Shift:    uint32(o.Lo),
		Floating: o.Kind.IsFloat(),
		Ties:     !o.Injective(),
	}
	if o.Kind == keybits.Signed {
		order.Flip = o.Sign()
	}
	if o.IsHalf() {
		order.HalfMantissa = uint16(o.Mantissa())
	}
	if o.Descending {
		order.Flip ^= o.Sign()<<1 - 1
	}
	return order
}

// badOffsets is what a wait reports when a kernel has refused offsets.
var badOffsets engine.Cause = func(uint64) error {
	return engine.Invalidf("offsets on the device are negative, decrease, or pass the end of the keys")
}

// badLength is likewise for a length.
var badLength engine.Cause = func(uint64) error {
	return engine.Invalidf("a length on the device is negative, or passes the end of its array")
}

// LengthOf gives the length of an input that has room for so many elements, as the
// kernels take it. length is absent, or on the device.
func LengthOf(stream *engine.Stream, length *call.Operand, most int) (l kernels.SortedLength, err error) {
	if l.Most = uint64(most); length.Given() {
		l.At = length.Addr
		l.ErrorFlag, err = stream.ErrorFlag(&badLength)
	}
	return l, err
}

// OffsetsOf gives a call's offsets, if any, as the kernels take them. They check
// those that the host could not.
func OffsetsOf(stream *engine.Stream, a *call.Args) (kernels.SegmentsOffsets, error) {
	if a.OffsetsAreLength {
		return Offsets(stream, &a.Offsets, a.Keys.Len, &badLength)
	}
	return Offsets(stream, &a.Offsets, a.Keys.Len, &badOffsets)
}

// Offsets is [OffsetsOf] for any operand of offsets, with its limit and its error.
func Offsets(stream *engine.Stream, o *call.Operand, limit int, cause *engine.Cause) (offsets kernels.SegmentsOffsets, err error) {
	if !o.Given() {
		return offsets, nil
	}
	// Read as unsigned, negative offsets pass the limit.
	offsets = kernels.SegmentsOffsets{At: o.Addr, Length: uint64(o.Len), Limit: min(uint64(limit), o.Greatest()), Size: uint32(o.Size)}
	if o.OnDevice() {
		offsets.ErrorFlag, err = stream.ErrorFlag(cause)
	}
	return offsets, err
}

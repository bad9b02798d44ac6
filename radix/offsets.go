package radix

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/module"
)

// errDeviceOffsets is what a wait reports when a kernel has refused offsets.
var errDeviceOffsets = engine.Invalidf("offsets on the device are negative, decrease, or pass the end of the keys")

// An offsetArray cuts keys into segments. The zero one leaves them whole.
type offsetArray struct {
	buffer *engine.Buffer
	signed bool
}

func offsetsOf[O Integer](offsets *module.Buffer[O]) offsetArray {
	return offsetArray{engine.Untyped(offsets), keybits.Of[O]().Kind == keybits.Signed}
}

func (o offsetArray) given() bool { return o.buffer != nil }

func (o offsetArray) operand() engine.Operand {
	return engine.Operand{Name: "offsets", Buffer: o.buffer, Access: engine.Read, Snapshot: true}
}

// onHost requires offsets that are not on the device.
func (o offsetArray) onHost() segments.Offsets {
	return segments.Offsets{Data: o.buffer.Pointer(), Len: o.buffer.Len(), Size: o.buffer.ElemSize(), Signed: o.signed}
}

// onDevice describes offsets that cut n keys, given their place among the call's
// operands.
func (o offsetArray) onDevice(call *engine.Call, operand, n int) (kernels.SegmentsOffsets, error) {
	alarm, err := o.alarm(call)
	return kernels.SegmentsOffsets{
		At: call.Addr(operand), Length: uint64(o.buffer.Len()), Limit: o.limit(n), Size: uint32(o.buffer.ElemSize()), Alarm: alarm,
	}, err
}

// check refuses offsets in host memory that do not suit n keys. Those on the
// device are left to a kernel.
func (o offsetArray) check(n int) error {
	return o.buffer.WhileOpen("offsets", func() error {
		if o.buffer.OnDevice() {
			return nil
		}
		if err := o.onHost().Check(n); err != nil {
			return engine.Invalidf("%w", err)
		}
		return nil
	})
}

// limit returns the greatest valid offset for n keys. Read as unsigned, negative
// offsets exceed it.
func (o offsetArray) limit(n int) uint64 {
	if o.signed {
		return min(uint64(n), 1<<(8*o.buffer.ElemSize()-1)-1)
	}
	return uint64(n)
}

// alarm returns the word through which a kernel refuses the offsets, or 0 if the
// host has checked them.
func (o offsetArray) alarm(call *engine.Call) (driver.DevicePtr, error) {
	if !o.buffer.OnDevice() {
		return 0, nil
	}
	return call.Alarm(&errDeviceOffsets)
}

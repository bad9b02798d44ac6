package gpucolumns

import (
	"iter"
	"math"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// groups returns what most kernels are launched with, as the first round has it.
func (p *Plan) groups(scratch, index driver.DevicePtr) kernels.ColumnsGroups {
	order := p.parts.order.In(scratch)
	if order == 0 {
		order = index
	}
	return kernels.ColumnsGroups{
		Order: order, Heads: p.parts.heads.In(scratch), Open: p.parts.open.In(scratch),
		Before: p.parts.before.In(scratch), Totals: p.parts.totals.In(scratch), Again: p.parts.again.In(scratch),
		Keys: p.parts.keys.In(scratch), Rows: order, Offsets: p.parts.offsets.In(scratch),
		Count: uint32(p.n), Tiles: uint32(p.tiles),
	}
}

func flipIf(descending bool) uint64 {
	if descending {
		return math.MaxUint64
	}
	return 0
}

// fieldsOf yields a column as numbers: whether a row is null, and then its value. Binary
// is big-endian words. Text has none.
func fieldsOf(c *call.Column) iter.Seq[kernels.ColumnsField] {
	return func(yield func(kernels.ColumnsField) bool) {
		validity := kernels.ColumnsField{Valid: c.Valid.Addr, Flip: flipIf(!c.NullsFirst), Size: 1, Encoding: kernels.ColumnsEncodingValidity}
		if c.IsText() || c.Valid.Given() && !yield(validity) {
			return
		}
		field := func(at, size int, encoding kernels.ColumnsEncoding) kernels.ColumnsField {
			return kernels.ColumnsField{
				At: c.Data.Addr + driver.DevicePtr(at), Valid: c.Valid.Addr, Stride: uint64(c.Width),
				Flip: flipIf(c.Descending), Size: uint32(size), Encoding: encoding,
			}
		}
		for at := 0; c.Strings != nil && at < c.Width; at += keyBytes {
			if !yield(field(at, min(keyBytes, c.Width-at), kernels.ColumnsEncodingBigEndian)) {
				return
			}
		}
		for _, f := range c.Fields {
			number := field(f.At, f.Size, kernels.ColumnsEncoding(f.Encoding))
			if f.Encoding == call.Float {
				number.Infinity, number.Nan = f.Infinity(), f.Beyond(2, c.NaNsHigh)
			}
			if !yield(number) {
				return
			}
		}
	}
}

// bitsOf returns the most bits that a field can need.
func bitsOf(f *kernels.ColumnsField) int {
	if f.Encoding == kernels.ColumnsEncodingValidity {
		return 1
	}
	return 8 * int(f.Size)
}

// textOf gives a column of text or binary as strings.
func textOf(c *call.Column) kernels.ColumnsText {
	return kernels.ColumnsText{
		Bytes: c.Data.Addr, Size: uint64(c.Data.Len), Offsets: integersOf(&c.Offsets), Width: uint64(c.Width),
		Valid: c.Valid.Addr, Flip: flipIf(c.Descending), NullKey: flipIf(!c.NullsLow()) &^ 1,
	}
}

func integersOf(o *call.Operand) kernels.ColumnsIntegers {
	return kernels.ColumnsIntegers{At: o.Addr, Size: uint32(o.Size)}
}

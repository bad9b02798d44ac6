package main

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// toArrow returns an array with the order that Parquet defines for a flat column.
func toArrow(l leaf, column *schema.Column) (arrow.Array, error) {
	mem, unsigned := memory.DefaultAllocator, column.SortOrder() == schema.SortUNSIGNED
	_, isNull := column.LogicalType().(schema.NullLogicalType)
	if column.SortOrder() == schema.SortUNKNOWN && column.PhysicalType() != parquet.Types.Int96 && !isNull {
		return nil, fmt.Errorf("type %s has no order", column.LogicalType())
	}
	switch s := l.(type) {
	case *stripe[bool]:
		return build(array.NewBooleanBuilder(mem), s, same), nil
	case *stripe[int32]:
		if unsigned {
			return build(array.NewUint32Builder(mem), s, func(v int32) uint32 { return uint32(v) }), nil
		}
		return build(array.NewInt32Builder(mem), s, same), nil
	case *stripe[int64]:
		if unsigned {
			return build(array.NewUint64Builder(mem), s, func(v int64) uint64 { return uint64(v) }), nil
		}
		return build(array.NewInt64Builder(mem), s, same), nil
	case *stripe[float32]:
		return build(array.NewFloat32Builder(mem), s, same), nil
	case *stripe[float64]:
		return build(array.NewFloat64Builder(mem), s, same), nil
	case *stripe[parquet.Int96]:
		// These timestamps reach further than Arrow's do in nanoseconds.
		return build(array.NewMonthDayNanoIntervalBuilder(mem), s, func(v parquet.Int96) arrow.MonthDayNanoInterval {
			return arrow.MonthDayNanoInterval{Days: int32(binary.LittleEndian.Uint32(v[8:])), Nanoseconds: int64(binary.LittleEndian.Uint64(v[:]))}
		}), nil
	case *stripe[parquet.ByteArray]:
		return bytesToArrow(s, column), nil
	default:
		return bytesToArrow(l.(*stripe[parquet.FixedLenByteArray]), column), nil
	}
}

func bytesToArrow[T ~[]byte](s *stripe[T], column *schema.Column) arrow.Array {
	convert := func(v T) []byte { return v }
	switch column.LogicalType().(type) {
	case schema.Float16LogicalType:
		return build(array.NewFloat16Builder(memory.DefaultAllocator), s, func(v T) float16.Num { return float16.FromLEBytes(v) })
	case schema.DecimalLogicalType:
		width := 1
		for _, v := range s.values {
			width = max(width, len(v))
		}
		convert = func(v T) []byte { return orderedDecimal(v, width) }
	}
	return build(array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.LargeBinary), s, convert)
}

// orderedDecimal widens a big-endian signed number, and flips its sign bit, so
// that such numbers compare as bytes.
func orderedDecimal(number []byte, width int) []byte {
	var sign byte
	if len(number) > 0 && number[0] >= 0x80 {
		sign = 0xff
	}
	wide := append(bytes.Repeat([]byte{sign}, width-len(number)), number...)
	wide[0] ^= 0x80
	return wide
}

func same[T any](v T) T { return v }

type builder[V any] interface {
	array.Builder
	Append(V)
}

func build[T, V any](b builder[V], s *stripe[T], convert func(T) V) arrow.Array {
	defer b.Release()
	b.Reserve(len(s.definitions))
	for row := range uint64(len(s.definitions)) {
		if lo, hi := s.firstValue.of(row); lo < hi {
			b.Append(convert(s.values[lo]))
		} else {
			b.AppendNull()
		}
	}
	return b.NewArray()
}

package parquetio

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/parquet-go/parquet-go"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// arrowType returns the type that holds a leaf's rows, in their order if it can.
//
// A row of a repeated leaf is bytes. Each pair of levels takes two. Its value
// follows if it has one, after a varint of its length if lengths vary.
func (l *leaf) arrowType() arrow.DataType {
	types := arrow.PrimitiveTypes
	switch kind := l.kind; {
	case l.maxRep > 0 || kind == parquet.ByteArray:
		return arrow.BinaryTypes.Binary
	case kind == parquet.Boolean:
		return types.Uint8
	case kind == parquet.Int32 && l.order == unsigned:
		return types.Uint32
	case kind == parquet.Int32:
		return types.Int32
	case kind == parquet.Int64 && l.order == unsigned:
		return types.Uint64
	case kind == parquet.Int64:
		return types.Int64
	case kind == parquet.Float:
		return types.Float32
	case kind == parquet.Double:
		return types.Float64
	case l.order == float16:
		return arrow.FixedWidthTypes.Float16
	default:
		return &arrow.FixedSizeBinaryType{ByteWidth: l.width}
	}
}

// hasLevels reports whether a second array must say which of the structs around a
// null value is null. It holds the definition levels.
func (l *leaf) hasLevels() bool { return l.maxRep == 0 && l.maxDef > 1 }

// rows reads an array of a leaf's arrowType.
type rows struct {
	data    []byte
	offsets []int32
	width   int
}

func (l *leaf) rowsOf(values arrow.Array) rows {
	if values, ok := values.(*array.Binary); ok {
		r := rows{offsets: values.ValueOffsets()}
		if data := values.Data().Buffers()[2]; data != nil {
			r.data = data.Bytes()
		}
		return r
	}
	return rows{data: values.Data().Buffers()[1].Bytes()[values.Data().Offset()*l.width:], width: l.width}
}

func (r *rows) at(row int) []byte {
	if r.width > 0 {
		return r.data[row*r.width:][:r.width]
	}
	return r.data[r.offsets[row]:r.offsets[row+1]]
}

// comparable returns values whose bytes compare as those of the leaf should.
func (l *leaf) comparable(values arrow.Array) arrow.Array {
	from, offsets := l.rowsOf(values), make([]int32, values.Len()+1)
	data := make([]byte, 0, len(from.data))
	for row := range values.Len() {
		switch value := from.at(row); {
		case values.IsNull(row):
		case l.order == timestamp96: // nanoseconds, and then the day
			data = binary.BigEndian.AppendUint32(data, binary.LittleEndian.Uint32(value[8:])^1<<31)
			data = binary.BigEndian.AppendUint64(data, binary.LittleEndian.Uint64(value)^1<<63)
		case l.order == int128 || l.order == uint128:
			high := binary.LittleEndian.Uint64(value[8:])
			if l.order == int128 {
				high ^= 1 << 63
			}
			data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, high), binary.LittleEndian.Uint64(value))
		default:
			data = appendInteger(data, value)
		}
		offsets[row+1] = int32(len(data))
	}
	return table.NewArray(arrow.BinaryTypes.Binary, values.Len(), values.NullN(), values.NullBitmapBytes(), arrow.GetBytes(offsets), data)
}

// appendInteger takes a signed big-endian number. It appends the count of its
// significant bytes, with its sign, and then those.
func appendInteger(dst, number []byte) []byte {
	var sign byte
	if len(number) > 0 && number[0] >= 0x80 {
		sign = 0xff
	}
	for len(number) > 0 && number[0] == sign {
		number = number[1:]
	}
	length := uint32(len(number))
	if sign != 0 {
		length = ^length
	}
	return append(binary.BigEndian.AppendUint32(dst, length^1<<31), number...)
}

package arrowsort

import (
	"context"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/internal/call"
)

// A reader sets dst[j] to something about rows[j].
type reader = func(dst []uint64, rows []int)

// constant is a key by which all rows tie.
var constant = computed(1, func(dst []uint64, _ []int) { clear(dst) })

// computed is a key of unsigned numbers of so many bytes, which lie in no buffer.
func computed(size int, read reader) call.Column {
	return call.Column{Fields: []call.Field{{Size: size, Read: read}}}
}

// encode describes how key orders c, for both back ends.
func encode(ctx context.Context, c *column, key compute.SortKey, s settings) (k call.Column, err error) {
	switch typ := storage(c.typ); typ.ID() {
	case arrow.NULL:
		return constant, nil
	case arrow.DICTIONARY:
		return encodeDictionary(ctx, c, key, s)
	case arrow.BOOL:
		k, err = computed(1, c.booleans()), c.checkValues(ctx)
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		k, err = call.Column{Strings: c.strings()}, c.checkValues(ctx)
	case arrow.STRING, arrow.BINARY:
		k, err = textColumn[int32](ctx, c)
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		k, err = textColumn[int64](ctx, c)
	case arrow.FIXED_SIZE_BINARY:
		k = call.Column{Strings: c.strings(), Data: c.fixedArray(), Width: c.width()}
	default:
		fields := c.fields(key)
		if fields == nil {
			return k, unsupported("sorting by", c.typ)
		}
		k = call.Column{Fields: fields, Data: c.fixedArray(), Width: c.width()}
	}
	k.Descending, k.NullsFirst = key.Order == compute.SortOrderDescending, nullsFirst(key)
	k.NaNsHigh = !k.NullsLow() // they lie beside the nulls
	if c.mayHaveNulls() {
		k.Nulls, k.Valid = c.markNulls, c.validArray()
	}
	return k, err
}

func nullsFirst(key compute.SortKey) bool { return key.NullPlacement == compute.SortNullsAtStart }

// fields returns the numbers in a value, the most significant first, or nil for any other type.
func (c *column) fields(key compute.SortKey) (fields []call.Field) {
	add := func(encoding call.Encoding, at, size int) {
		fields = append(fields, call.Field{Encoding: encoding, At: at, Size: size, Read: c.unsigned(at, size)})
	}
	switch storage(c.typ).ID() {
	case arrow.UINT8, arrow.UINT16, arrow.UINT32, arrow.UINT64:
		add(call.Unsigned, 0, c.width())
	case arrow.INT8, arrow.INT16, arrow.INT32, arrow.INT64, arrow.DECIMAL32, arrow.DECIMAL64,
		arrow.DATE32, arrow.DATE64, arrow.TIME32, arrow.TIME64, arrow.TIMESTAMP, arrow.DURATION, arrow.INTERVAL_MONTHS:
		add(call.Signed, 0, c.width())
	case arrow.INTERVAL_DAY_TIME, arrow.INTERVAL_MONTH_DAY_NANO:
		add(call.Signed, 0, 4)
		add(call.Signed, 4, 4)
		if c.width() > 8 {
			add(call.Signed, 8, 8)
		}
	case arrow.DECIMAL128, arrow.DECIMAL256:
		add(call.Signed, c.width()-8, 8)
		for at := c.width() - 16; at >= 0; at -= 8 {
			add(call.Unsigned, at, 8)
		}
	case arrow.FLOAT16, arrow.FLOAT32, arrow.FLOAT64:
		if add(call.Float, 0, c.width()); key.FloatTotalOrder {
			fields[0].Encoding = call.FloatBits
		}
	}
	return fields
}

// markNulls is [call.Column.Nulls].
func (c *column) markNulls(dst []uint64, rows []int, word uint64) {
	for j, row := range rows {
		value := dst[j] // assigned either way, for a conditional move
		if k, i := c.locate(row); c.chunks[k].isNull(i) {
			value = word
		}
		dst[j] = value
	}
}

func (c *column) booleans() reader {
	bitmaps := c.rawBuffers(1)
	return func(dst []uint64, rows []int) {
		clear(dst)
		for j, row := range rows {
			if k, i := c.locate(row); bitutil.BitIsSet(bitmaps[k], i) {
				dst[j] = 1
			}
		}
	}
}

// unsigned reads the word of so many bytes that lies at an offset in each value.
func (c *column) unsigned(at, bytes int) reader {
	switch bytes {
	case 1:
		return wordReader[uint8](c, at, c.width())
	case 2:
		return wordReader[uint16](c, at/2, c.width()/2)
	case 4:
		return wordReader[uint32](c, at/4, c.width()/4)
	default:
		return wordReader[uint64](c, at/8, c.width()/8)
	}
}

func wordReader[T arrow.UintType](c *column, at, stride int) reader {
	words := buffers[T](c, 1)
	return func(dst []uint64, rows []int) {
		for j, row := range rows {
			k, i := c.locate(row)
			dst[j] = uint64(words[k][i*stride+at])
		}
	}
}

// strings reads values in place, and nulls as empty.
func (c *column) strings() func(dst []string, rows []int) {
	read := c.bytes()
	return func(dst []string, rows []int) {
		for j, row := range rows {
			var value []byte
			if k, i := c.locate(row); !c.chunks[k].isNull(i) {
				value = read(k, i)
			}
			dst[j] = unsafe.String(unsafe.SliceData(value), len(value))
		}
	}
}

package arrowsort

import (
	"context"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/internal/cpu/columns"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// A reader sets dst[j] to something about rows[j].
type reader = func(dst []uint64, rows []int)

// encode returns the parts, most significant first, by which key orders c.
func encode(ctx context.Context, c *column, key compute.SortKey, sort columns.Sorter) ([]columns.Column, error) {
	if err := c.checkValues(ctx); err != nil {
		return nil, err
	}
	var words []reader
	switch typ := storage(c.typ); typ.ID() {
	case arrow.NULL:
		return nil, nil
	case arrow.DICTIONARY:
		return encodeDictionary(ctx, c, key, sort)
	case arrow.BOOL:
		words = append(words, c.booleans())
	case arrow.UINT8, arrow.UINT16, arrow.UINT32, arrow.UINT64:
		words = append(words, c.unsigned(0, c.width()))
	case arrow.INT8, arrow.INT16, arrow.INT32, arrow.INT64, arrow.DECIMAL32, arrow.DECIMAL64,
		arrow.DATE32, arrow.DATE64, arrow.TIME32, arrow.TIME64, arrow.TIMESTAMP, arrow.DURATION, arrow.INTERVAL_MONTHS:
		words = append(words, c.signed(0, c.width()))
	case arrow.INTERVAL_DAY_TIME:
		words = append(words, c.signed(0, 4), c.signed(4, 4))
	case arrow.INTERVAL_MONTH_DAY_NANO:
		words = append(words, c.signed(0, 4), c.signed(4, 4), c.signed(8, 8))
	case arrow.DECIMAL128, arrow.DECIMAL256:
		words = append(words, c.signed(c.width()-8, 8))
		for at := c.width() - 16; at >= 0; at -= 8 {
			words = append(words, c.unsigned(at, 8))
		}
	case arrow.FLOAT16, arrow.FLOAT32, arrow.FLOAT64:
		if !key.FloatTotalOrder {
			return []columns.Column{{Ranks: c.floats(key)}}, nil
		}
		words = append(words, c.floatsByBits())
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW,
		arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return append(c.nullClass(key), columns.Column{Strings: c.strings(), Descending: descending(key)}), nil
	default:
		return nil, unsupported("sorting by", c.typ)
	}

	parts, valid := c.nullClass(key), c.firstValid()
	for _, read := range words {
		// Nulls tie by borrowing one valid row's rank, which widens no range.
		var borrowed [1]uint64
		if valid < c.rows {
			read(borrowed[:], []int{valid})
		}
		parts = append(parts, columns.Column{Ranks: c.withNulls(read, borrowed[0]), Descending: descending(key)})
	}
	return parts, nil
}

func descending(key compute.SortKey) bool { return key.Order == compute.SortOrderDescending }

func nullsFirst(key compute.SortKey) bool { return key.NullPlacement == compute.SortNullsAtStart }

// nullClass returns a part that sets the nulls aside, if there may be any.
func (c *column) nullClass(key compute.SortKey) []columns.Column {
	if !c.mayHaveNulls() {
		return nil
	}
	return []columns.Column{{Ranks: c.withNulls(func(dst []uint64, _ []int) { clear(dst) }, 1), Descending: nullsFirst(key)}}
}

// withNulls overrules read where a row is null.
func (c *column) withNulls(read reader, rank uint64) reader {
	if !c.mayHaveNulls() {
		return read
	}
	return func(dst []uint64, rows []int) {
		read(dst, rows)
		for j, row := range rows {
			value := dst[j] // assigned either way, for a conditional move
			if k, i := c.locate(row); c.chunks[k].isNull(i) {
				value = rank
			}
			dst[j] = value
		}
	}
}

// firstValid returns c.rows if all are null.
func (c *column) firstValid() (row int) {
	for ; row < c.rows; row++ {
		if k, i := c.locate(row); !c.chunks[k].isNull(i) {
			break
		}
	}
	return row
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

func (c *column) signed(at, bytes int) reader {
	read, order := c.unsigned(at, bytes), keybits.Order{Bytes: bytes, Kind: keybits.Signed}
	return func(dst []uint64, rows []int) {
		read(dst, rows)
		columns.Rank(dst, order)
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

// floats ranks in the key's direction, with NaNs and then nulls beyond the
// infinity at the end that the key asks for. They take the places of two NaNs
// with few bits set, so a float key needs no class in front.
func (c *column) floats(key compute.SortKey) reader {
	const zero = 1 << 63
	sign, mantissa := uint64(1)<<(8*c.width()-1), map[int]int{2: 10, 4: 23, 8: 52}[c.width()]
	infinity := sign - 1<<mantissa
	nan, null := infinity+2<<(mantissa-2), infinity+3<<(mantissa-2)
	if nullsFirst(key) {
		nan, null = -nan, -null
	}
	var early uint64 // the sign bit of numbers that come before zero
	if !descending(key) {
		early = sign
	}
	read := c.unsigned(0, c.width())
	return c.withNulls(func(dst []uint64, rows []int) {
		read(dst, rows)
		for j, bits := range dst {
			magnitude := bits &^ sign
			rank := magnitude
			if bits&sign == early {
				rank = -magnitude
			}
			if magnitude > infinity {
				rank = nan
			}
			dst[j] = zero + rank
		}
	}, zero+null)
}

// floatsByBits ranks in the total order of IEEE 754.
func (c *column) floatsByBits() reader {
	read, sign := c.unsigned(0, c.width()), uint64(1)<<(8*c.width()-1)
	return func(dst []uint64, rows []int) {
		read(dst, rows)
		for j, bits := range dst {
			if bits&sign != 0 {
				bits ^= sign - 1
			}
			dst[j] = bits ^ sign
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

package parquetio

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A vector is values end to end.
type vector struct {
	data    []byte
	offsets []uint32 // if their width varies
	count   int
}

func (v *vector) at(i, width int) []byte {
	if width > 0 {
		return v.data[i*width:][:width]
	}
	return v.data[v.offsets[i]:v.offsets[i+1]]
}

// A decoder holds one data page of a chunk at a time. A page has a pair of levels
// for each value, null and empty list, of which only values are fully defined.
type decoder struct {
	*leaf
	pages      pages
	dictionary vector

	count      int    // of pairs
	reps, defs []byte // empty if the schema makes them all 0
	values     vector // unless indexed
	indices    []int32
	indexed    bool
	dense      bool // all are values

	body, spare []byte
}

// open turns to a chunk, and keeps the buffers.
func (d *decoder) open(l *leaf, data *io.SectionReader, c *chunk) {
	d.leaf, d.dictionary.count, d.count = l, 0, 0
	d.pages.open(data, c)
}

var errShort = table.Damagedf("a page has too few values")

// advance decodes the next page. A dictionary page counts as an empty one.
func (d *decoder) advance() (err error) {
	defer table.Recover(&err)
	h, err := d.pages.next()
	if err != nil {
		return err
	}
	if d.body, err = d.pages.body(&h, d.body); err != nil {
		return table.Damage(err)
	}
	if d.count = 0; h.Type == format.DictionaryPage {
		err = d.decodeValues(&d.dictionary, bytes.Clone(d.body), format.Plain, h.values)
		d.spare = nil // which holds booleans
		return table.Damage(err)
	}
	d.count = h.values
	return table.Damage(d.decodeData(&h))
}

func (d *decoder) decodeData(h *header) (err error) {
	src, v1, v2 := d.body[:len(d.body):len(d.body)], &h.DataPageHeader.V, &h.DataPageHeaderV2.V
	levels := func(dst []byte, highest byte, encoding format.Encoding, length int) ([]byte, error) {
		if h.Type == format.DataPage && highest > 0 {
			if encoding != format.RLE {
				return nil, table.Refusef("its levels have the encoding %s, which is not supported", encoding)
			}
			length, src = int(binary.LittleEndian.Uint32(src)), src[4:]
		}
		own := src[:length]
		if src = src[length:]; highest == 0 {
			return nil, nil
		}
		return decodeBytes(dst, own, highest, h.values)
	}
	if d.reps, err = levels(d.reps, d.maxRep, v1.RepetitionLevelEncoding, int(v2.RepetitionLevelsByteLength)); err != nil {
		return err
	}
	if d.defs, err = levels(d.defs, d.maxDef, v1.DefinitionLevelEncoding, int(v2.DefinitionLevelsByteLength)); err != nil {
		return err
	}
	n := h.values
	if d.maxDef > 0 {
		n = bytes.Count(d.defs, []byte{d.maxDef})
	}
	switch d.dense, d.indexed = n == h.values, isIndexed(h.encoding); {
	case n == 0:
		return nil
	case d.indexed:
		return d.decodeIndices(src, n)
	default:
		return d.decodeValues(&d.values, d.body[len(d.body)-len(src):], h.encoding, n)
	}
}

// decodeBytes decodes n levels or booleans.
func decodeBytes(dst, src []byte, highest byte, n int) ([]byte, error) {
	width := bits.Len8(highest)
	src, err := runsOf(src, width, n)
	if err != nil {
		return nil, err
	}
	if dst, err = (&rle.Encoding{BitWidth: width}).DecodeLevels(resize(dst, n), src); err != nil {
		return nil, err
	}
	if dst = dst[:n]; bytes.Count(dst, []byte{highest}) < n && slices.Max(dst) > highest {
		return nil, table.Damagedf("a level is too high")
	}
	return dst, nil
}

func (d *decoder) decodeIndices(src []byte, n int) (err error) {
	width := int(src[0])
	if d.indices = resize(d.indices, n); width == 0 {
		clear(d.indices)
	} else {
		if src, err = runsOf(src[1:], width, n); err != nil {
			return err
		}
		if d.indices, err = (&rle.Encoding{BitWidth: width}).DecodeInt32(d.indices, src); err != nil {
			return err
		}
	}
	for _, index := range d.indices[:n] {
		if uint32(index) >= uint32(d.dictionary.count) {
			return table.Damagedf("an index lies outside its dictionary")
		}
	}
	return nil
}

// runsOf returns the runs that hold n numbers of so many bits. The decoders take
// as much memory as the runs claim, and want the padding that some writers omit.
func runsOf(src []byte, width, n int) ([]byte, error) {
	const padding = 1 << 16 // more than any writer adds
	at := 0
	for n > 0 {
		word, length := binary.Uvarint(src[at:])
		if length <= 0 || word>>1 > uint64(n+padding) {
			return nil, errShort
		}
		count, size, needed := int(word>>1), (width+7)/8, (width+7)/8
		if bitPacked := word&1 == 1; bitPacked {
			count, size, needed = 8*count, count*width, (min(8*count, n)*width+7)/8
		}
		if at += length; at+needed > len(src) || count > n+padding {
			return nil, errShort
		}
		at, n = at+size, n-count
		if at > len(src) {
			src = append(slices.Clip(src), make([]byte, at-len(src))...)
		}
	}
	return src[:at], nil
}

func (d *decoder) decodeValues(v *vector, src []byte, encoding format.Encoding, n int) (err error) {
	switch boolean := d.kind == parquet.Boolean; {
	case boolean && encoding == format.RLE:
		d.spare, err = decodeBytes(d.spare, src[4:], 1, n)
		v.data = d.spare
	case boolean && encoding == format.Plain && n <= 8*len(src):
		d.spare = resize(d.spare, n)
		for i := range d.spare {
			d.spare[i] = src[i/8] >> (i % 8) & 1
		}
		v.data = d.spare
	case encoding == format.Plain && d.width > 0:
		v.data = src
	case encoding == format.Plain: // in place
		v.data, v.offsets, err = parquet.Plain.DecodeByteArray(src, src, resize(v.offsets, min(n, len(src))+1))
	case claimsMore(src, encoding, n):
		err = table.Damagedf("a page has too many values")
	default:
		decoded := d.physical.NewValues(resize(d.spare, d.physical.EstimateDecodeSize(n, src, &parquet.Plain)), resize(v.offsets, n+1))
		decoded, err = d.physical.Decode(decoded, src, parquet.LookupEncoding(encoding))
		v.data, v.offsets = decoded.Data()
		d.spare = v.data
	}
	if v.count = n; err == nil && (len(v.data) < n*d.width || d.width == 0 && len(v.offsets) <= n) {
		return errShort
	}
	return err
}

// claimsMore reports whether deltas count more than n values, and would take memory for them.
func claimsMore(src []byte, encoding format.Encoding, n int) bool {
	if encoding < format.DeltaBinaryPacked || encoding > format.DeltaByteArray {
		return false
	}
	r := bytes.NewReader(src)
	var count uint64
	for range 3 { // it follows the sizes of the blocks
		count, _ = binary.ReadUvarint(r)
	}
	return count > uint64(n)
}

// value returns the i-th of the page, which counts no nulls.
func (d *decoder) value(i int) []byte {
	if d.indexed {
		return d.dictionary.at(int(d.indices[i]), d.width)
	}
	return d.values.at(i, d.width)
}

package parquetio

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

type valueEncoding = encoding.Encoding

// dense is the encoding of a chunk that may have nulls and has none, as most have.
// parquet-go takes the column for a required one, and so spends nothing on each
// value's level. This puts them all in front of a page's values, as one run.
type dense struct {
	valueEncoding
	level byte
}

func (c *column) isDense(batches []arrow.RecordBatch) bool {
	return c.maxDef > 0 && c.maxRep == 0 && slices.Contains([]parquet.Kind{parquet.Int32, parquet.Int64, parquet.Float, parquet.Double, parquet.ByteArray}, c.kind) &&
		!slices.ContainsFunc(batches, func(batch arrow.RecordBatch) bool { return batch.Column(c.at).NullN() > 0 })
}

func (d dense) page(dst []byte, count int, encode func(dst []byte) ([]byte, error)) ([]byte, error) {
	dst = append(binary.AppendUvarint(append(dst[:0], 0, 0, 0, 0), uint64(count)<<1), d.level)
	binary.LittleEndian.PutUint32(dst, uint32(len(dst)-4))
	values, err := encode(dst[len(dst):])
	return append(dst, values...), err // which are in place, if dst had room
}

func (d dense) EncodeInt32(dst []byte, src []int32) ([]byte, error) {
	return d.page(dst, len(src), func(dst []byte) ([]byte, error) { return d.valueEncoding.EncodeInt32(dst, src) })
}

func (d dense) EncodeInt64(dst []byte, src []int64) ([]byte, error) {
	return d.page(dst, len(src), func(dst []byte) ([]byte, error) { return d.valueEncoding.EncodeInt64(dst, src) })
}

func (d dense) EncodeFloat(dst []byte, src []float32) ([]byte, error) {
	return d.page(dst, len(src), func(dst []byte) ([]byte, error) { return d.valueEncoding.EncodeFloat(dst, src) })
}

func (d dense) EncodeDouble(dst []byte, src []float64) ([]byte, error) {
	return d.page(dst, len(src), func(dst []byte) ([]byte, error) { return d.valueEncoding.EncodeDouble(dst, src) })
}

func (d dense) EncodeByteArray(dst, src []byte, offsets []uint32) ([]byte, error) {
	return d.page(dst, max(len(offsets)-1, 0), func(dst []byte) ([]byte, error) { return d.valueEncoding.EncodeByteArray(dst, src, offsets) })
}

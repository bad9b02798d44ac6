package parquetio

import (
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/lz4"
	"github.com/parquet-go/parquet-go/format"
)

var codecs = map[format.CompressionCodec]compress.Codec{
	format.Uncompressed: &parquet.Uncompressed,
	format.Snappy:       snappy{&parquet.Snappy},
	format.Gzip:         &parquet.Gzip,
	format.Brotli:       &parquet.Brotli,
	format.Lz4:          hadoopLZ4{parquet.LookupCompressionCodec(format.Lz4)},
	format.Zstd:         boundedZstd{&parquet.Zstd},
	format.Lz4Raw:       rawLZ4,
}

var rawLZ4 = &lz4.Codec{Level: lz4.Fastest}

// snappy compresses as hard as Google's does, rather than harder and half as fast.
type snappy struct{ compress.Codec }

func (snappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

// Decode takes no more memory than dst has, whatever src claims.
func (c snappy) Decode(dst, src []byte) ([]byte, error) {
	if n, err := s2.DecodedLen(src); err != nil || n > cap(dst) {
		return nil, s2.ErrCorrupt
	}
	return c.Codec.Decode(dst[:cap(dst)], src)
}

// boundedZstd decodes likewise, and encodes with a window of one page rather than 8 MiB.
type boundedZstd struct{ compress.Codec }

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0)) // the options are valid
	return d
})

var zstdEncoders = sync.Pool{New: func() any {
	e, _ := zstd.NewWriter(nil, zstd.WithWindowSize(pageBytes), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
	return e
}}

func (boundedZstd) Encode(dst, src []byte) ([]byte, error) {
	e := zstdEncoders.Get().(*zstd.Encoder)
	defer zstdEncoders.Put(e)
	return e.EncodeAll(src, dst[:0]), nil
}

func (boundedZstd) Decode(dst, src []byte) ([]byte, error) {
	return zstdDecoder().DecodeAll(src, dst[:0])
}

// hadoopLZ4 writes the deprecated framing, which parquet-go only reads.
type hadoopLZ4 struct{ compress.Codec }

func (hadoopLZ4) Encode(dst, src []byte) ([]byte, error) {
	block, err := rawLZ4.Encode(nil, src)
	dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst[:0], uint32(len(src))), uint32(len(block)))
	return append(dst, block...), err
}

// Package parquetio reads and writes Parquet as it is stored: leaf columns of
// physical values and their levels. Nothing is converted, and the schema is copied
// byte for byte, so any type is carried, known or not.
//
// The encodings, codecs, statistics and page indexes are those of parquet-go.
package parquetio

import (
	"encoding/binary"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// What plain and encrypted files begin and end with.
const (
	Magic          = "PAR1"
	EncryptedMagic = "PARE"
)

// The limits of an input.
const (
	maxFooter     = 256 << 20
	maxDepth      = 100
	maxPageHeader = 16 << 20
	maxPage       = 1 << 30 // bytes, and those of a row in one column
	maxPageValues = 1 << 28
)

// A footer is format.FileMetaData with the schema as it is stored.
type footer[G any] struct {
	Version      int32                `thrift:"1,required"`
	Schema       thrift.Slice[raw]    `thrift:"2,required"`
	Rows         int64                `thrift:"3,required"`
	Groups       thrift.Slice[G]      `thrift:"4,required"`
	Metadata     []keyValue           `thrift:"5,optional"`
	CreatedBy    string               `thrift:"6,optional"`
	ColumnOrders []format.ColumnOrder `thrift:"7,optional"`
	Encryption   raw                  `thrift:"8,optional"`
}

type keyValue struct {
	Key   string              `thrift:"1,required"`
	Value thrift.Null[string] `thrift:"2,optional"`
}

// A storedGroup is as much of a format.RowGroup as reading takes.
type storedGroup struct {
	Chunks thrift.Slice[storedChunk] `thrift:"1,required"`
	Rows   int64                     `thrift:"3,required"`
}

type storedChunk struct {
	Elsewhere string    `thrift:"1,optional"`
	Meta      chunkMeta `thrift:"3,required"`
}

type chunkMeta struct {
	Type             format.Type             `thrift:"1,required"`
	Encodings        []format.Encoding       `thrift:"2,optional"`
	Codec            format.CompressionCodec `thrift:"4,required"`
	Values           int64                   `thrift:"5,required"`
	Metadata         []format.KeyValue       `thrift:"8,optional"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
	BloomOffset      int64                   `thrift:"14,optional"`
}

// A raw is a struct of Thrift that stays encoded.
type raw []byte

func (raw) Type() thrift.Type         { return thrift.STRUCT }
func (raw) NullFunc() thrift.NullFunc { return reflect.Value.IsNil }

func (raw) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc {
	return func(w thrift.Writer, v reflect.Value, _ thrift.Flags) error {
		_, err := w.Writer().Write(v.Bytes())
		return err
	}
}

func (raw) DecodeFunc(cache thrift.DecodeFuncCache) thrift.DecodeFunc {
	skip := thrift.DecodeFuncFor[struct{}](cache)
	return func(r thrift.Reader, v reflect.Value, flags thrift.Flags) error {
		rest, start := r.Reader(), r.BytesRead()
		if err := skip(r, reflect.ValueOf(&struct{}{}).Elem(), flags); err != nil {
			return err
		}
		v.SetBytes(make([]byte, r.BytesRead()-start))
		_, err := io.ReadFull(rest, v.Bytes())
		return err
	}
}

// decode returns the bytes that the value took. It may refer to them.
func decode[T any](b []byte, value *T) (int, error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(b)
	err := thrift.NewDecoder(r).Decode(value)
	return r.BytesRead(), err
}

func encode[T any](value *T) raw {
	b, _ := thrift.Marshal(new(thrift.CompactProtocol), value) // a buffer takes all
	return b
}

// ending returns an encoded footer, and what follows it.
func ending[G any](f *footer[G]) []byte {
	b := encode(f)
	return append(binary.LittleEndian.AppendUint32(b, uint32(len(b))), Magic...)
}

// readFooter also returns where it begins.
func readFooter(r io.ReaderAt, size int64) (f footer[storedGroup], start int64, err error) {
	var tail [4 + len(Magic)]byte
	if start = size - int64(len(tail)); start >= int64(len(Magic)) {
		if _, err := r.ReadAt(tail[:], start); err != nil {
			return f, 0, table.Damage(err)
		}
	}
	encrypted := table.Refusef("it is encrypted")
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch magic := string(tail[4:]); {
	case magic == EncryptedMagic:
		return f, 0, encrypted
	case magic != Magic:
		return f, 0, table.Damagedf("it is truncated, or still being written")
	case length > min(start, maxFooter):
		return f, 0, table.Damagedf("its footer has %d bytes, and the limit is %d", length, min(start, maxFooter))
	}
	b := make([]byte, length)
	if _, err := r.ReadAt(b, start-length); err != nil {
		return f, 0, table.Damage(err)
	}
	if _, err = decode(b, &f); f.Encryption != nil {
		return f, 0, encrypted
	} else if err != nil {
		return f, 0, table.Damagedf("its footer: %w", err)
	}
	return f, start - length, nil
}

// Libraries times arrow-go and parquet-go on one core, as they decode and encode the
// leaf columns of a Parquet file in memory, each through its own column API.
//
//	libraries FILE
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/parquet-go/parquet-go"
)

const batch = 1024

func main() {
	runtime.GOMAXPROCS(1)
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: libraries FILE")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "libraries:", err)
		os.Exit(1)
	}
}

func run(name string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	for _, library := range []struct {
		name string
		pass func(data []byte, write bool) error
	}{{"arrow-go", arrowGo}, {"parquet-go", parquetGo}} {
		start := time.Now()
		err := library.pass(data, false)
		decoding := time.Since(start)
		if err := errors.Join(err, library.pass(data, true)); err != nil {
			return err
		}
		fmt.Printf("%s: %.2f s to decode, %.2f s to decode and encode\n", library.name, decoding.Seconds(), (time.Since(start) - decoding).Seconds())
	}
	return nil
}

func arrowGo(data []byte, write bool) error {
	r, err := file.NewParquetReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	w := file.NewParquetWriter(io.Discard, r.MetaData().Schema.Root(), file.WithWriterProps(arrowparquet.NewWriterProperties(
		arrowparquet.WithCompression(compress.Codecs.Snappy), arrowparquet.WithDictionaryDefault(false), arrowparquet.WithPageIndexEnabled(true))))
	for g := range r.NumRowGroups() {
		var group file.SerialRowGroupWriter
		if write {
			if group, err = w.AppendRowGroupChecked(); err != nil {
				return err
			}
		}
		for c := range r.MetaData().NumColumns() {
			var to file.ColumnChunkWriter
			from, err := r.RowGroup(g).Column(c)
			if err == nil && write {
				to, err = group.NextColumn()
			}
			if err != nil {
				return err
			}
			switch from.Type() {
			case arrowparquet.Types.Int32:
				err = pass[int32](from, to)
			case arrowparquet.Types.Int64:
				err = pass[int64](from, to)
			case arrowparquet.Types.Double:
				err = pass[float64](from, to)
			case arrowparquet.Types.ByteArray:
				err = pass[arrowparquet.ByteArray](from, to)
			default:
				err = fmt.Errorf("type %s is not timed", from.Type())
			}
			if err != nil {
				return err
			}
		}
	}
	return w.Close()
}

func pass[T any](from file.ColumnChunkReader, to file.ColumnChunkWriter) error {
	defer from.Close()
	r := from.(interface {
		ReadBatchInPage(int64, []T, []int16, []int16) (int64, int, error)
	})
	w, _ := to.(interface {
		WriteBatch([]T, []int16, []int16) (int64, error)
	})
	values, defs, reps := make([]T, batch), make([]int16, batch), make([]int16, batch)
	for from.HasNext() {
		levels, n, err := r.ReadBatchInPage(batch, values, defs, reps)
		if err == nil && w != nil {
			_, err = w.WriteBatch(values[:n], defs[:levels], reps[:levels])
		}
		if err != nil {
			return err
		}
	}
	return from.Err()
}

func parquetGo(data []byte, write bool) error {
	f, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	columns := parquet.Group{}
	for i, field := range f.Schema().Fields() { // by number, since a group sorts its names
		columns[fmt.Sprintf("%05d", i)] = parquet.Encoded(field, &parquet.Plain)
	}
	w, values := parquet.NewWriter(io.Discard, parquet.NewSchema("", columns), parquet.Compression(&parquet.Snappy)), make([]parquet.Value, batch)
	for _, group := range f.RowGroups() {
		for c, chunk := range group.ColumnChunks() {
			pages := chunk.Pages()
			page, err := pages.ReadPage()
			for ; err == nil; page, err = pages.ReadPage() {
				for r, end := page.Values(), error(nil); write && end == nil; {
					var n int
					n, end = r.ReadValues(values)
					if _, err := w.ColumnWriters()[c].WriteRowValues(values[:n]); err != nil {
						return err
					}
				}
				parquet.Release(page)
			}
			if pages.Close(); !errors.Is(err, io.EOF) {
				return err
			}
		}
		if err := w.Flush(); err != nil {
			return err
		}
	}
	return w.Close()
}

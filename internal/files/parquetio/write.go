package parquetio

import (
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// Some readers distrust the statistics of a writer that names no version.
const createdBy = "ptxsort version 1"

// A Writer joins the row groups of a table into a file.
type Writer struct {
	table  *Table
	to     io.Writer
	offset int64
	err    error

	groups                       []writtenGroup
	columnIndexes, offsetIndexes []raw // of each chunk
}

// A writtenGroup is a format.RowGroup without the ordinal, which ends at 2^15.
type writtenGroup struct {
	Chunks      []writtenChunk         `thrift:"1,required"`
	PlainBytes  int64                  `thrift:"2,required"`
	Rows        int64                  `thrift:"3,required"`
	Sorting     []format.SortingColumn `thrift:"4,optional"`
	Offset      int64                  `thrift:"5,optional"`
	StoredBytes int64                  `thrift:"6,optional"`
}

// A writtenChunk is a format.ColumnChunk in a fifth of the memory.
type writtenChunk struct {
	Unused            int64 `thrift:"2,required"`
	Meta              raw   `thrift:"3,optional"`
	OffsetIndexOffset int64 `thrift:"4,optional"`
	OffsetIndexLength int32 `thrift:"5,optional"`
	ColumnIndexOffset int64 `thrift:"6,optional"`
	ColumnIndexLength int32 `thrift:"7,optional"`
}

// NewWriter begins a file.
func (t *Table) NewWriter(to io.Writer) *Writer {
	w := &Writer{table: t, to: to, groups: []writtenGroup{}}
	w.put([]byte(Magic))
	return w
}

// put returns where the bytes went, and how many they are.
func (w *Writer) put(b []byte) (offset int64, length int32) {
	if len(b) == 0 {
		return 0, 0
	}
	if w.err == nil {
		_, w.err = w.to.Write(b)
	}
	w.offset += int64(len(b))
	return w.offset - int64(len(b)), int32(len(b))
}

// Write appends a row group, and changes it.
func (w *Writer) Write(g *Group) error {
	written := writtenGroup{Chunks: make([]writtenChunk, len(g.chunks)), Rows: int64(g.rows), Sorting: w.table.sorting, Offset: w.offset}
	for i := range g.chunks {
		k := &g.chunks[i]
		shift := w.offset - int64(len(Magic))
		w.put(k.pages)
		if k.meta.DataPageOffset += shift; k.meta.DictionaryPageOffset > 0 {
			k.meta.DictionaryPageOffset += shift
		}
		for i := range k.offsetIndex.PageLocations {
			k.offsetIndex.PageLocations[i].Offset += shift
		}
		written.PlainBytes += k.meta.TotalUncompressedSize
		written.StoredBytes += k.meta.TotalCompressedSize
		w.columnIndexes, w.offsetIndexes = append(w.columnIndexes, k.columnIndex), append(w.offsetIndexes, encode(&k.offsetIndex))
	}
	for i, k := range g.chunks {
		k.meta.BloomFilterOffset, k.meta.BloomFilterLength = w.put(k.bloom)
		written.Chunks[i].Meta = encode(&k.meta)
	}
	w.groups = append(w.groups, written)
	return w.err
}

// Close writes the page indexes and the footer.
func (w *Writer) Close() error {
	t := w.table
	chunk := func(i int) *writtenChunk { return &w.groups[i/len(t.columns)].Chunks[i%len(t.columns)] }
	for i, index := range w.columnIndexes {
		chunk(i).ColumnIndexOffset, chunk(i).ColumnIndexLength = w.put(index)
	}
	for i, index := range w.offsetIndexes {
		chunk(i).OffsetIndexOffset, chunk(i).OffsetIndexLength = w.put(index)
	}
	f := footer[writtenGroup]{Version: t.files[0].version, Schema: t.elements, Groups: w.groups, Metadata: t.metadata, CreatedBy: createdBy}
	for _, g := range w.groups {
		f.Rows += g.Rows
	}
	for range t.columns {
		f.ColumnOrders = append(f.ColumnOrders, format.ColumnOrder{Value: new(format.TypeDefinedOrder)})
	}
	w.put(ending(&f))
	return w.err
}

package arrowsort

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A run is sorted batches in a file without a name, which therefore goes with the
// process. A batch is the buffers of its arrays as they lie in memory, each after
// its length, so that reading it back is one call and no copy.
type run struct {
	*stream
	file    *os.File
	named   bool    // the system removes no file that is open
	blocks  []block // that are still to be read
	largest int     // the memory of any batch
}

// A block is one batch in the file.
type block struct {
	bytes int
	sum   uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// spill sorts the slabs into a new run.
func (s *stream) spill(ctx context.Context, slabs slabSource) (*run, error) {
	sorted := s.sortSlabs(ctx, slabs, toRun)
	file, err := os.CreateTemp(s.dir, "ptxsort-")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("spilling: %w", err), sorted.Close())
	}
	r := &run{stream: s, file: file, named: os.Remove(file.Name()) != nil}
	w := blockWriter{to: bufio.NewWriterSize(file, min(s.memory/256, 1<<20))}
	err = sorted.Each(func(record arrow.RecordBatch) error {
		defer record.Release()
		w.block = block{}
		for _, values := range record.Columns() {
			w.array(values.Data())
		}
		r.blocks, r.largest = append(r.blocks, w.block), max(r.largest, s.weigh(record).bytes())
		s.spilled.Add(int64(w.bytes))
		return w.err
	})
	if err == nil {
		w.err = w.to.Flush()
	}
	if err == nil && w.err == nil {
		_, w.err = file.Seek(0, io.SeekStart)
	}
	if w.err != nil {
		err = fmt.Errorf("spilling: %w", w.err)
	}
	if err != nil {
		r.Release()
		return nil, err
	}
	return r, nil
}

// Release closes the file, which frees its room on the disk. It may be called again.
func (r *run) Release() {
	if r.file.Close() == nil && r.named {
		os.Remove(r.file.Name())
	}
}

type blockWriter struct {
	to *bufio.Writer
	block
	err  error
	word [8]byte
}

// write pads the bytes to whole words.
func (w *blockWriter) write(bytes []byte) {
	var zeros [8]byte
	for _, part := range [][]byte{bytes, zeros[:-len(bytes)&7]} {
		w.bytes, w.sum = w.bytes+len(part), crc32.Update(w.sum, castagnoli, part)
		_, w.err = w.to.Write(part) // which keeps returning its first error
	}
}

func (w *blockWriter) numbers(numbers ...int) {
	for _, n := range numbers {
		w.write(binary.NativeEndian.AppendUint64(w.word[:0], uint64(n)))
	}
}

func (w *blockWriter) array(data arrow.ArrayData) {
	w.numbers(data.Len(), data.NullN(), data.Offset(), len(data.Buffers()))
	for _, b := range data.Buffers() {
		if b == nil {
			w.numbers(-1)
		} else {
			w.numbers(b.Len())
			w.write(b.Bytes())
		}
	}
	for _, child := range data.Children() {
		w.array(child)
	}
	if storage(data.DataType()).ID() == arrow.DICTIONARY {
		w.array(data.Dictionary())
	}
}

func (r *run) next(ctx context.Context) (*batch, error) {
	if len(r.blocks) == 0 {
		return nil, nil
	}
	from := blockReader{block: newBuffer(ctx, r.blocks[0].bytes)}
	defer from.block.Release()
	if _, err := io.ReadFull(r.file, from.block.Bytes()); err != nil {
		return nil, fmt.Errorf("reading back %s: %w", r.file.Name(), err)
	}
	if crc32.Checksum(from.block.Bytes(), castagnoli) != r.blocks[0].sum {
		return nil, fmt.Errorf("reading back %s: it differs from what was spilled", r.file.Name())
	}
	r.blocks = r.blocks[1:]
	columns := make([]arrow.Array, len(r.keys.fields))
	defer release(columns)
	for i, field := range r.keys.fields {
		data := from.array(field.Type)
		columns[i] = array.MakeFromData(data)
		data.Release()
	}
	return r.weigh(array.NewRecordBatch(r.schema, columns, -1)), nil
}

// A blockReader trusts its block, whose checksum is that of one that was written.
type blockReader struct {
	block *memory.Buffer
	at    int
}

func (r *blockReader) number() int {
	r.at += 8
	return int(binary.NativeEndian.Uint64(r.block.Bytes()[r.at-8:]))
}

func (r *blockReader) array(typ arrow.DataType) arrow.ArrayData {
	rows, nulls, offset := r.number(), r.number(), r.number()
	parts := gatherer{buffers: make([]*memory.Buffer, r.number())}
	defer parts.release()
	for i := range parts.buffers {
		if bytes := r.number(); bytes >= 0 {
			parts.buffers[i] = memory.SliceBuffer(r.block, r.at, bytes)
			r.at += (bytes + 7) &^ 7
		}
	}
	switch typ := storage(typ).(type) {
	case *arrow.DictionaryType:
		parts.dictionary = r.array(typ.ValueType)
	case arrow.NestedType:
		for _, field := range typ.Fields() {
			parts.children = append(parts.children, r.array(field.Type))
		}
	}
	data := array.NewData(typ, rows, parts.buffers, parts.children, nulls, offset)
	data.SetDictionary(parts.dictionary)
	return data
}

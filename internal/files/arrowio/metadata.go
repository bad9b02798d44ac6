// Package arrowio reads and writes Arrow IPC files and streams, through arrow-go.
package arrowio

import (
	"encoding/binary"
	"io"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// arrow-go allocates whatever a message's metadata asks for, and does not tell its
// codec or size. So the metadata is looked at here first. The numbers of the slots
// are those of Schema.fbs, Message.fbs and File.fbs.

// The limits of an input.
const (
	maxMetadata = 64 << 20
	maxBatch    = 1 << 40
	maxDepth    = 64
)

// A Leaf is what an Arrow schema says of a field without children, beyond Parquet's.
type Leaf struct {
	Dictionary bool
	Bits       int // of an integer
	Signed     bool
}

// Leaves lists the leaves of an encapsulated schema, even one with types that arrow-go lacks.
func Leaves(message []byte) (_ []Leaf, err error) {
	defer table.Recover(&err)
	if binary.LittleEndian.Uint32(message) == continuation {
		message = message[4:]
	}
	return layoutOf(root(message[4:]).table(2)).leaves, nil
}

// A layout is what a schema says of the batches that follow it.
type layout struct {
	leaves       []Leaf
	batch        counts
	dictionaries map[int64]*counts // by id
}

// counts are what a batch must list at least. arrow-go reads on past the end of a list.
type counts struct{ arrays, buffers, views int }

// The members of the union Type that matter here.
const (
	nullType, intType, binaryType, utf8Type, structType, unionType, fixedSizeListType = 1, 2, 4, 5, 13, 14, 16
	largeBinaryType, largeUtf8Type, runEndType, binaryViewType, utf8ViewType          = 19, 20, 22, 23, 24
	listViewType, largeListViewType                                                   = 25, 26
)

func (c *counts) add(typ byte) {
	switch c.arrays++; typ {
	case nullType, runEndType:
	case structType, unionType, fixedSizeListType:
		c.buffers++
	case binaryType, utf8Type, largeBinaryType, largeUtf8Type, listViewType, largeListViewType:
		c.buffers += 3
	case binaryViewType, utf8ViewType:
		c.buffers, c.views = c.buffers+2, c.views+1
	default:
		c.buffers += 2
	}
}

func layoutOf(schema flat) layout {
	l := layout{dictionaries: map[int64]*counts{}}
	room := len(schema.Bytes) // fields can share their children, and so be countless
	var walk func(field flat, in *counts, depth int)
	walk = func(field flat, in *counts, depth int) {
		if room -= 4 + len(field.tables(6)); room < 0 || depth > maxDepth {
			panic("the schema is nested too deeply")
		}
		leaf, typ := Leaf{Dictionary: field.has(4)}, field.GetByteSlot(slot(2), 0)
		if leaf.Dictionary {
			in.add(intType)
			in = new(counts)
			l.dictionaries[field.table(4).GetInt64Slot(slot(0), 0)] = in
		}
		switch in.add(typ); typ {
		case intType:
			leaf.Bits, leaf.Signed = int(field.table(3).GetInt32Slot(slot(0), 0)), field.table(3).GetBoolSlot(slot(1), false)
		case unionType:
			field.table(3).vector(1, 4)
		}
		children := field.tables(5)
		for _, child := range children {
			walk(child, in, depth+1)
		}
		if len(children) == 0 {
			l.leaves = append(l.leaves, leaf)
		}
	}
	schema.tables(2)
	for _, field := range schema.tables(1) {
		walk(field, &l.batch, 0)
	}
	return l
}

// A Codec is the compression of a batch's buffers.
type Codec int

// The codecs of Arrow.
const (
	Uncompressed Codec = iota
	LZ4
	Zstd
)

const continuation = 0xffffffff

// A header is the metadata of a message.
type header struct {
	bytes      []byte
	body       int
	rows       int // of a record batch
	codec      Codec
	buffers    []int64 // the offset and length of each
	elements   int     // in all arrays, which need not have buffers
	annotated  bool    // it has custom metadata
	dictionary bool
}

// readHeader returns io.EOF at the marker that ends a stream.
func (l *layout) readHeader(r io.Reader) (h header, err error) {
	defer table.Recover(&err)
	var length uint32
	if err = binary.Read(r, binary.LittleEndian, &length); err == nil && length == continuation {
		err = binary.Read(r, binary.LittleEndian, &length)
	}
	switch {
	case err != nil:
		return h, truncated(err)
	case length == 0:
		return h, io.EOF
	case length > maxMetadata:
		return h, table.Damagedf("a message has %d bytes of metadata, and the limit is %d", length, maxMetadata)
	}
	h.bytes = make([]byte, length)
	if _, err := io.ReadFull(r, h.bytes); err != nil {
		return h, truncated(err)
	}
	message := root(h.bytes)
	h.body, h.annotated = size(message.GetInt64Slot(slot(3), 0)), len(message.tables(4)) > 0
	const schema, dictionaryBatch, recordBatch = 1, 2, 3
	switch message.GetByteSlot(slot(1), 0) {
	case schema:
		*l = layoutOf(message.table(2))
	case dictionaryBatch:
		h.dictionary = true
		want := l.dictionaries[message.table(2).GetInt64Slot(slot(0), 0)]
		if want == nil {
			return h, table.Damagedf("a dictionary belongs to no column")
		}
		h.describe(message.table(2).table(1), *want)
	case recordBatch:
		h.describe(message.table(2), l.batch)
	}
	return h, nil
}

func (h *header) describe(batch flat, want counts) {
	h.rows, h.buffers = size(batch.GetInt64Slot(slot(0), 0)), batch.words(2, 2)
	if batch.has(3) {
		h.codec = LZ4 + Codec(batch.table(3).GetInt8Slot(slot(0), 0))
	}
	arrays, views := batch.words(1, 2), batch.words(4, 1)
	for i, word := range arrays {
		if i%2 == 0 {
			h.elements += size(word)
		}
	}
	for _, count := range views {
		want.buffers += size(count)
	}
	if len(arrays)/2 < want.arrays || len(h.buffers)/2 < want.buffers || len(views) < want.views {
		panic("a batch lacks some of its columns")
	}
	for i := 0; i < len(h.buffers); i += 2 {
		if size(h.buffers[i])+size(h.buffers[i+1]) > h.body {
			panic("a buffer lies outside its batch")
		}
	}
}

// decodedBytes returns the memory that the message takes to read, its body included.
func (h *header) decodedBytes(body io.ReaderAt) (bytes int, err error) {
	defer table.Recover(&err)
	bytes = h.body
	for i := 0; h.codec != Uncompressed && i < len(h.buffers); i += 2 {
		var length int64
		if h.buffers[i+1] > 0 {
			if err := binary.Read(io.NewSectionReader(body, h.buffers[i], 8), binary.LittleEndian, &length); err != nil {
				return 0, truncated(err)
			}
		}
		if length != -1 { // which is stored as it is
			bytes += size(length)
		}
	}
	return max(bytes, h.elements/8), nil
}

func size(n int64) int {
	if n < 0 || n > maxBatch {
		panic("a batch has a size that is negative, or beyond the limit of 2^40")
	}
	return int(n)
}

func truncated(err error) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // io returns these as they are
		return table.Damagedf("it is truncated")
	}
	return err
}

// readFooter returns the offsets of a file's messages.
func (l *layout) readFooter(r io.ReaderAt, fileSize int64) (offsets []int64, annotated bool, err error) {
	defer table.Recover(&err)
	var tail [4 + len(FileMagic)]byte
	end := max(0, fileSize-int64(len(tail)))
	if _, err := r.ReadAt(tail[:], end); err != nil {
		return nil, false, truncated(err)
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) != FileMagic:
		return nil, false, truncated(io.EOF)
	case length > min(end, maxMetadata):
		return nil, false, table.Damagedf("its footer has %d bytes, and the limit is %d", length, min(end, maxMetadata))
	}
	b := make([]byte, length)
	if _, err := r.ReadAt(b, end-length); err != nil {
		return nil, false, truncated(err)
	}
	footer := root(b)
	*l = layoutOf(footer.table(1))
	for blocks := append(footer.words(2, 3), footer.words(3, 3)...); len(blocks) > 0; blocks = blocks[3:] {
		if int64(size(blocks[0])+size(int64(int32(blocks[1])))+size(blocks[2])) > end {
			return nil, false, table.Damagedf("a batch lies outside the file")
		}
		offsets = append(offsets, blocks[0])
	}
	return offsets, len(footer.tables(4)) > 0, nil
}

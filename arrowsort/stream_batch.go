package arrowsort

import (
	"context"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// What a stream counts against its limit, beside buffers.
const (
	sortBytes  = 24  // for a row: its position, and the scratch of an argsort
	arrayBytes = 768 // for an array: Arrow's structs and ours
	entryBytes = 128 // for an entry of a dictionary: its place in a union
)

// A batch is a record batch, and the memory that it stands for.
type batch struct {
	arrow.RecordBatch
	rows         int
	copyBytes    int // what a gather of all rows spends
	ownBytes     int // what holding and sorting it takes, bar its dictionaries
	dictionaries []arrow.ArrayData
}

// bytes returns all the memory that holding and sorting the batch takes.
func (b *batch) bytes() int {
	bytes := b.ownBytes
	for _, d := range b.dictionaries {
		bytes += dictionaryBytes(d)
	}
	return bytes
}

func dictionaryBytes(d arrow.ArrayData) int {
	return new(scale).held(d) + copyBytes(d, 0, d.Len()) + entryBytes*d.Len()
}

// weigh takes over a record batch whose sizes have been checked.
func (s *stream) weigh(record arrow.RecordBatch) *batch {
	b, scale := &batch{RecordBatch: record, rows: int(record.NumRows())}, new(scale)
	for _, values := range record.Columns() {
		b.ownBytes += scale.held(values.Data())
		b.copyBytes += copyBytes(values.Data(), 0, b.rows)
	}
	b.ownBytes += sortBytes*b.rows + arrayBytes*s.arrays
	b.dictionaries = scale.dictionaries
	return b
}

// read returns the next batch of an input that has any rows, or nil at its end.
func (s *stream) read(ctx context.Context, in array.RecordReader) (*batch, error) {
	for ctx.Err() == nil {
		if !in.Next() {
			return nil, in.Err()
		}
		record := in.RecordBatch()
		r := ofBatch(record, s.keys.keys)
		if r == nil || len(r.arrays) != len(r.fields) {
			return nil, engine.Invalidf("a batch is nil or has been released")
		}
		if err := s.checkSchema(record.Schema()); err != nil {
			return nil, engine.Named("a batch differs from its stream", err)
		}
		if r.rows == 0 {
			continue
		}
		for i, values := range record.Columns() {
			if err := checkSizes(values); err != nil {
				return nil, r.about(i, err)
			}
		}
		record.Retain()
		return s.trim(ctx, s.weigh(record))
	}
	return nil, ctx.Err()
}

// trim takes over a batch, and copies it if it is a slice of much larger buffers.
func (s *stream) trim(ctx context.Context, b *batch) (*batch, error) {
	if b.ownBytes <= 2*b.copyBytes+sortBytes*b.rows+2*arrayBytes*s.arrays {
		return b, nil
	}
	var one slab
	one.add(span{b, 0, b.rows})
	defer one.Release()
	from, err := s.sources(ctx, &one)
	if err != nil {
		b.Release()
		return nil, err
	}
	defer release(from)
	rows := make([]uint64, b.rows)
	gather.Count(rows, 0)
	record, err := s.gatherBatch(copying{ctx: ctx, part: true}, from, rows)
	if errors.Is(err, errOverflow) { // its views have more characters than one buffer takes
		return b, nil
	}
	if b.Release(); err != nil {
		return nil, err
	}
	return s.weigh(record), nil
}

// A scale adds up the buffers that arrays keep alive, each once.
type scale struct {
	seen         map[*memory.Buffer]bool
	dictionaries []arrow.ArrayData // which it leaves out
}

func (s *scale) held(data arrow.ArrayData) (bytes int) {
	if s.seen == nil {
		s.seen = map[*memory.Buffer]bool{nil: true}
	}
	for _, b := range data.Buffers() {
		for b != nil && b.Parent() != nil {
			b = b.Parent()
		}
		if !s.seen[b] {
			s.seen[b] = true
			bytes += b.Cap()
		}
	}
	for _, child := range data.Children() {
		bytes += s.held(child)
	}
	if !isNil(data.Dictionary()) {
		s.dictionaries = append(s.dictionaries, data.Dictionary())
	}
	return bytes
}

// rowBytes returns what a gather spends on any row of a type, bar its children.
func rowBytes(typ arrow.DataType) int {
	switch typ := storage(typ).(type) {
	case *arrow.FixedSizeListType:
		return int(typ.Len()) * arrow.Uint64SizeBytes
	case *arrow.BooleanType, *arrow.StructType, *arrow.NullType:
		return 1
	case *arrow.DictionaryType:
		return rowBytes(typ.IndexType)
	default:
		return typ.Layout().Buffers[1].ByteWidth
	}
}

// copyBytes returns what a gather spends on rows [lo, hi) of an array.
func copyBytes(data arrow.ArrayData, lo, hi int) int {
	if lo >= hi {
		return 0
	}
	k, bytes := chunk{data: data}, (hi-lo)*rowBytes(data.DataType())
	lo, hi = lo+data.Offset(), hi+data.Offset()
	offset := func(i, elements int) int { // only an array's outer offsets have been checked
		at := int64(*element[int32](k.buffer(1), i))
		if rowBytes(data.DataType()) == arrow.Int64SizeBytes {
			at = *element[int64](k.buffer(1), i)
		}
		return int(max(0, min(at, int64(elements))))
	}
	switch typ := storage(data.DataType()).(type) {
	case arrow.BinaryViewDataType:
		for _, view := range arrow.GetData[arrow.ViewHeader](k.buffer(1))[lo:hi] {
			if !view.IsInline() {
				bytes += view.Len()
			}
		}
	case arrow.BinaryDataType:
		bytes += max(0, offset(hi, len(k.buffer(2)))-offset(lo, len(k.buffer(2))))
	case *arrow.FixedSizeListType:
		bytes += copyBytes(data.Children()[0], lo*int(typ.Len()), hi*int(typ.Len()))
	case arrow.ListLikeType:
		child := data.Children()[0]
		first, end := offset(lo, child.Len()), offset(hi, child.Len())
		bytes += max(0, end-first)*arrow.Uint64SizeBytes + copyBytes(child, first, end)
	case *arrow.StructType:
		for _, child := range data.Children() {
			bytes += copyBytes(child, lo, hi)
		}
	}
	return bytes
}

// countArrays returns how many arrays one of a type is made of.
func countArrays(typ arrow.DataType) int {
	count := 1
	switch typ := storage(typ).(type) {
	case *arrow.DictionaryType:
		count += countArrays(typ.ValueType)
	case arrow.NestedType:
		for _, field := range typ.Fields() {
			count += countArrays(field.Type)
		}
	}
	return count
}

package parquetio

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// The writer of parquet-go spells a schema in its own way, and encodes the columns of
// a row group one after another. So it writes each chunk as a file with one column,
// from which the pages, statistics and indexes are taken.

const (
	pageRows    = 20_000 // as parquet-java and Arrow have it, so that a page index skips much
	pageBytes   = 1 << 20
	indexBytes  = 64      // of a page's minimum or maximum, beyond which it is cut short
	boundBytes  = 4 << 10 // of a chunk's, beyond which it is left out
	bloomBits   = 10      // for each value: one false positive in 100
	sampleCount = 4096
)

// A Group is an encoded row group.
type Group struct {
	rows   int
	chunks []encodedChunk
}

// Release is for package pipeline.
func (*Group) Release() {}

// An encodedChunk has the offsets of a file that holds nothing else.
type encodedChunk struct {
	meta         format.ColumnMetaData
	pages, bloom []byte
	columnIndex  raw // or nil
	offsetIndex  format.OffsetIndex
}

// EncoderBytes is the memory that encoding a chunk takes, beside its rows and result.
const EncoderBytes = 5 * pageBytes

// Encode encodes batches of the table as a row group. Each of its columns takes a
// place in encoders while it is at work.
func (t *Table) Encode(ctx context.Context, batches []arrow.RecordBatch, encoders chan struct{}) (*Group, error) {
	if !cellsMatch() {
		return nil, errors.New("this version of parquet-go is not supported: its Value has another layout")
	}
	g := &Group{chunks: make([]encodedChunk, len(t.columns))}
	for _, batch := range batches {
		g.rows += int(batch.NumRows())
	}
	return g, each(len(t.columns), func(i int) (err error) {
		encoders <- struct{}{}
		defer func() { <-encoders }()
		g.chunks[i], err = t.columns[i].encode(ctx, batches, g.rows)
		return table.InColumn(t.columns[i].name(), err)
	})
}

func (c *column) encode(ctx context.Context, batches []arrow.RecordBatch, rows int) (k encodedChunk, err error) {
	defer table.Recover(&err) // as on an encoding that an input claims for the wrong type
	var file bytes.Buffer
	w := c.newWriter(&file, batches, rows)
	to, unflushed, nans := w.ColumnWriters()[0], 0, 0
	for values := range c.values(batches) {
		n, err := to.WriteRowValues(values)
		if unflushed += n; err == nil && unflushed >= pageRows {
			unflushed, err = 0, to.Flush()
		}
		if err != nil {
			return k, err
		}
		if nans += c.countNaNs(values); ctx.Err() != nil {
			return k, ctx.Err()
		}
	}
	file.Grow(int(w.Size()) + 4<<10)
	if err := w.Close(); err != nil {
		return k, err
	}

	written := w.File().Metadata().RowGroups[0].Columns[0]
	section := func(offset int64, length int) []byte { return file.Bytes()[offset:][:length] }
	k.meta = written.MetaData
	k.meta.PathInSchema, k.meta.KeyValueMetadata = c.path, c.metadata
	k.pages = section(int64(len(Magic)), int(k.meta.TotalCompressedSize))
	k.bloom = section(k.meta.BloomFilterOffset, int(k.meta.BloomFilterLength))
	stats := &k.meta.Statistics
	// Readers take bounds to cover NaNs too, and would skip the rows that have them.
	bounded := nans == 0 && !slices.Contains([]order{int128, uint128, timestamp96, unordered}, c.order)
	if bounded {
		k.columnIndex = bytes.Clone(section(written.ColumnIndexOffset, int(written.ColumnIndexLength)))
	}
	if !bounded || max(len(stats.MinValue), len(stats.MaxValue)) > boundBytes {
		*stats = format.Statistics{NullCount: stats.NullCount}
	}
	_, err = decode(section(written.OffsetIndexOffset, int(written.OffsetIndexLength)), &k.offsetIndex)
	return k, err
}

// newWriter returns a writer of a file whose only column has c's type and levels.
func (c *column) newWriter(file *bytes.Buffer, batches []arrow.RecordBatch, rows int) *parquet.Writer {
	options := []parquet.WriterOption{
		parquet.Compression(codecs[c.codec]), parquet.DataPageVersion(1), parquet.DataPageStatistics(false),
		parquet.PageBufferSize(pageBytes), parquet.WriteBufferSize(0), parquet.ColumnIndexSizeLimit(func([]string) int { return indexBytes }),
	}
	var node parquet.Node
	indexed, levels := c.categories != nil || c.repeats(batches, rows), c.maxDef
	filtered := c.kind != parquet.Boolean && (c.bloom == always || c.bloom == withIndices && indexed)
	switch {
	case c.categories != nil:
		node = parquet.Encoded(parquet.Leaf(seeded{c.typ, c.categories}), &parquet.RLEDictionary)
	case indexed:
		node = parquet.Encoded(parquet.Leaf(c.typ), &parquet.RLEDictionary)
		options = append(options, parquet.DictionaryMaxBytes(pageBytes))
	case !filtered && c.isDense(batches):
		node, levels = parquet.Encoded(parquet.Leaf(c.typ), dense{c.direct(), c.maxDef}), 0
	default:
		node = parquet.Encoded(parquet.Leaf(c.typ), c.direct())
	}
	for level := range levels {
		if node = (parquet.Group{"": node}); level < c.maxRep {
			node = parquet.Repeated(node)
		} else {
			node = parquet.Optional(node)
		}
	}
	if filtered {
		options = append(options, parquet.BloomFilters(parquet.SplitBlockFilter(bloomBits, make([]string, c.maxDef+1)...)))
	}
	return parquet.NewWriter(file, append(options, parquet.NewSchema("", parquet.Group{"": node}))...)
}

// direct returns the encoding for values without a dictionary. Not every reader has
// the newer ones, so only a column that came in one is given it.
func (c *column) direct() encoding.Encoding {
	if isNewer(c.encoding) && c.kind != parquet.FixedLenByteArray {
		return parquet.LookupEncoding(c.encoding)
	}
	return &parquet.Plain
}

// repeats reports whether a dictionary should pay: whether the first values repeat
// as often as they would if each came four times in so many rows.
func (c *column) repeats(batches []arrow.RecordBatch, rows int) bool {
	if c.kind == parquet.Boolean {
		return false
	}
	dictionary, count := c.physical.NewDictionary(0, 0, c.physical.NewValues(nil, nil)), 0
	for values := range c.values(batches) {
		values = slices.DeleteFunc(values, parquet.Value.IsNull)
		if len(values) > 0 {
			dictionary.Insert(make([]int32, len(values)), values)
		}
		if count += len(values); count >= sampleCount || dictionary.Size() > pageBytes {
			break
		}
	}
	if count < sampleCount && dictionary.Size() <= pageBytes { // those were all
		rows = count
	}
	distinct := float64(max(rows, count)) / 4
	return count > 0 && float64(dictionary.Len()) <= -distinct*math.Expm1(-float64(count)/distinct)
}

// seeded is a type whose dictionaries begin with some values.
type seeded struct {
	parquet.Type
	values []parquet.Value
}

func (s seeded) NewDictionary(column, count int, data encoding.Values) parquet.Dictionary {
	dictionary := s.Type.NewDictionary(column, count, data)
	dictionary.Insert(make([]int32, len(s.values)), s.values)
	return dictionary
}

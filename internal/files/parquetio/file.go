package parquetio

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/table"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// A File is the metadata of an input.
type File struct {
	data     *io.SectionReader // up to the footer
	version  int32
	elements []raw
	metadata []keyValue
	nodes    []*node
	leaves   []*leaf
	groups   []group // that have rows
}

type group struct {
	rows   int
	chunks []chunk
}

// A chunk is a leaf's share of a row group, and what the headers of its pages say.
type chunk struct {
	chunkMeta
	end             int64           // in the file, at the latest
	hold, bytes     int             // as for table.Part
	dictionaryBytes int             // of its dictionary page, uncompressed
	encoding        format.Encoding // of its last data page
}

func (c *chunk) start() int64 {
	if c.DictionaryOffset > 0 && c.DictionaryOffset < c.DataOffset {
		return c.DictionaryOffset
	}
	return c.DataOffset
}

// Open reads the footer and the header of every page. So most damage is found at
// once, and the memory that decoding takes is known beforehand.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*File, error) {
	f, err := ReadFooter(r, size)
	if err != nil {
		return nil, err
	}
	return f, f.Survey(ctx)
}

// ReadFooter is [Open] without [File.Survey]: it reads no page.
func ReadFooter(r io.ReaderAt, size int64) (_ *File, err error) {
	defer table.Recover(&err)
	stored, end, err := readFooter(r, size)
	if err != nil {
		return nil, err
	}
	f := &File{data: io.NewSectionReader(r, 0, end), version: stored.Version, elements: stored.Schema, metadata: stored.Metadata}
	if f.nodes, f.leaves, err = parseSchema(stored.Schema); err != nil {
		return nil, err
	}
	if len(f.leaves) == 0 {
		return nil, table.Refusef("it has no columns")
	}
	rows := int64(0)
	for _, g := range stored.Groups {
		if rows += g.Rows; len(g.Chunks) != len(f.leaves) || g.Rows < 0 {
			return nil, table.Damagedf("a row group has %d rows and %d columns, of %d", g.Rows, len(g.Chunks), len(f.leaves))
		}
		chunks := make([]chunk, len(g.Chunks))
		for i, c := range g.Chunks {
			if chunks[i].chunkMeta = c.Meta; c.Elsewhere != "" {
				return nil, table.Refusef("it only describes other files, such as %q", c.Elsewhere)
			}
		}
		if g.Rows > 0 { // others may have no pages
			f.groups = append(f.groups, group{int(g.Rows), chunks})
		}
	}
	if rows < stored.Rows { // some writers leave the total at 0
		return nil, table.Damagedf("its row groups have %d rows rather than %d", rows, stored.Rows)
	}
	f.findEnds()
	return f, nil
}

// Survey reads the header of every page, and notes what decoding each chunk takes.
func (f *File) Survey(ctx context.Context) (err error) {
	defer table.Recover(&err)
	return each(len(f.groups)*len(f.leaves), func(i int) error {
		g, l := &f.groups[i/len(f.leaves)], f.leaves[i%len(f.leaves)]
		return cmp.Or(ctx.Err(), table.InColumn(l.name(), g.chunks[l.number].survey(ctx, f.data, l, g.rows)))
	})
}

// each does the tasks on all cores, and returns the first error.
func each(tasks int, do func(i int) error) error {
	return parallel.Try(parallel.Workers(tasks, 1), tasks, do)
}

func (c *chunk) survey(ctx context.Context, data *io.SectionReader, l *leaf, rows int) error {
	switch {
	case codecs[c.Codec] == nil:
		return table.Refusef("its codec, %s, is not supported", c.Codec)
	case c.Type != format.Type(l.kind):
		return table.Damagedf("it has values of type %s", c.Type)
	case c.Values < int64(rows) || l.maxRep == 0 && c.Values != int64(rows):
		return table.Damagedf("it has %d values for %d rows", c.Values, rows)
	}
	var stored, plain, values, entryBytes int // the first three are the most of any page
	var pages pages
	for pages.open(data, c); pages.left > 0 && ctx.Err() == nil; {
		h, err := pages.next()
		if err != nil {
			return err
		}
		stored = max(stored, h.stored)
		switch {
		case h.Type == format.DictionaryPage:
			c.dictionaryBytes, entryBytes = h.plain, h.plain/max(h.values, 1)
			continue
		case l.width > 0 && l.maxRep == 0:
			c.bytes += h.values * l.width
		case isIndexed(h.encoding):
			c.bytes += h.values * entryBytes
		default:
			c.bytes += max(h.plain, h.values*l.width)
		}
		if l.maxRep > 0 {
			c.bytes += 2 * h.values
		}
		if h.encoding != format.Plain && !isIndexed(h.encoding) {
			h.plain += max(h.plain, h.values*l.width)
		}
		c.encoding, plain, values = h.encoding, max(plain, h.plain), max(values, h.values)
	}
	const levelsAndIndex = 6
	c.hold = stored + plain + levelsAndIndex*values + 2*c.dictionaryBytes
	return nil
}

func (f *File) lookup(key string) string {
	if i := slices.IndexFunc(f.metadata, func(kv keyValue) bool { return kv.Key == key }); i >= 0 {
		return f.metadata[i].Value.V
	}
	return ""
}

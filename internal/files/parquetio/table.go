package parquetio

import (
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A Table is a table.Table. Its batches have one or two columns for each leaf, and
// after them one for each key that Arrow has no type for.
type Table struct {
	files     []*File
	elements  []raw
	metadata  []keyValue
	nodes     []*node
	columns   []*column
	arrays    int       // how many of a batch's columns the leaves take
	derived   []*column // the keys that Arrow has no type for
	ranges    []table.Range
	groupRows int // of the longest row group
	sorting   []format.SortingColumn
	idle      sync.Pool // the cursors of row groups that have been read
}

// A column is a leaf, and what the output keeps of the way that the inputs store it.
type column struct {
	*leaf
	at int // in a batch

	codec      format.CompressionCodec
	encoding   format.Encoding
	metadata   []format.KeyValue
	categories []parquet.Value // the dictionary that every chunk begins with
	bloom      bloom
}

// bloom says which chunks get a Bloom filter.
type bloom int

const (
	never       bloom = iota
	withIndices       // only those with a dictionary, as DuckDB has it
	always
)

// NewTable checks that the files have one schema. It warns of what it cannot keep.
func NewTable(files []*File, warn func(string) error) (*Table, error) {
	first := files[0]
	t := &Table{files: files, elements: first.elements, metadata: slices.Clone(first.metadata), nodes: slices.Clone(first.nodes)}
	hints := first.hints()
	for i, f := range files {
		if err := f.sameSchema(first, hints); err != nil {
			return nil, &table.InputError{Input: i, Err: err}
		}
		for _, g := range f.groups {
			t.groupRows = max(t.groupRows, g.rows)
		}
	}
	for i, l := range first.leaves {
		if hint := hints[i]; hint.Bits == 128 && l.width == 16 {
			if l.order = uint128; hint.Signed {
				l.order = int128
			}
		}
		c := t.add(l)
		if !t.inherit(c) {
			if err := warn(fmt.Sprintf("column %q has metadata that differs among row groups, and is left out", c.name())); err != nil {
				return nil, err
			}
		}
		if hints[i].Dictionary {
			if err := t.findCategories(c, warn); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

func (f *File) sameSchema(first *File, hints []arrowio.Leaf) error {
	for i := range min(len(f.nodes), len(first.nodes)) {
		if f.nodes[i].shape != first.nodes[i].shape {
			return table.Refusef("it has the column %s where the first input has %s", f.nodes[i].shape, first.nodes[i].shape)
		}
	}
	if len(f.nodes) != len(first.nodes) {
		return table.Refusef("it has %d columns, and the first input has %d", len(f.leaves), len(first.leaves))
	}
	for i, own := range f.hints() { // only these say how the integers of Polars are ordered
		if (own.Bits == 128 || hints[i].Bits == 128) && (own.Bits != hints[i].Bits || own.Signed != hints[i].Signed) {
			return table.Refusef("column %q has another type of 128-bit integer than in the first input", f.leaves[i].name())
		}
	}
	return nil
}

func (t *Table) add(l *leaf) *column {
	c := &column{leaf: l, at: t.arrays}
	if t.columns, t.arrays = append(t.columns, c), t.arrays+1; l.hasLevels() {
		t.arrays++
	}
	return c
}

// inherit takes the codec of the first chunk. It reports whether all have the same metadata.
func (t *Table) inherit(c *column) bool {
	same, first := true, true
	for _, f := range t.files {
		for _, g := range f.groups {
			k := &g.chunks[c.number]
			if first {
				c.codec, c.metadata, first = k.Codec, k.Metadata, false
			}
			if same = same && slices.Equal(k.Metadata, c.metadata); !same {
				c.metadata = nil
			}
			indexed := isIndexed(k.encoding)
			if !indexed {
				c.encoding = k.encoding
			}
			if k.BloomOffset > 0 && indexed {
				c.bloom = max(c.bloom, withIndices)
			} else if k.BloomOffset > 0 {
				c.bloom = always
			}
		}
	}
	return same
}

// Metadata returns the keys and values in an input's footer.
func (t *Table) Metadata(input int) arrow.Metadata {
	var keys, values []string
	for _, kv := range t.files[input].metadata {
		keys, values = append(keys, kv.Key), append(values, kv.Value.V)
	}
	return arrow.NewMetadata(keys, values)
}

// AddIndex adds a leaf, and rewrites the Arrow schema, which has its own metadata.
func (t *Table) AddIndex(name string, ranges []table.Range, pandas string) error {
	for i, kv := range t.metadata {
		switch kv.Key {
		case "pandas":
			t.metadata[i].Value = thrift.New(pandas)
		case arrowio.SchemaKey:
			schema, err := arrowio.DecodeSchema(kv.Value.V)
			if err != nil {
				return table.Refusef("the index of pandas cannot be added to its Arrow schema: %w", err)
			}
			t.metadata[i].Value = thrift.New(arrowio.EncodeSchema(arrowio.WithIndex(schema, name, pandas)))
		}
	}
	var root format.SchemaElement
	_, _ = decode(t.elements[0], &root) // as Open has done
	root.NumChildren.V++
	index := format.SchemaElement{Name: name, Type: thrift.New(format.Int64), RepetitionType: thrift.New(format.Optional)}
	t.elements = slices.Concat([]raw{encode(&root)}, t.elements[1:], []raw{encode(&index)})
	n := &node{path: []string{name}, maxDef: 1}
	n.leaf = &leaf{node: n, number: len(t.columns), kind: parquet.Int64, physical: parquet.Int64Type, typ: parquet.Int64Type, width: 8}
	t.nodes, t.ranges = append(t.nodes, n), ranges
	t.add(n.leaf).codec = t.columns[0].codec
	return nil
}

// Fields lists the insides of lists and maps too, which AddKey refuses.
func (t *Table) Fields() (all []table.Field) {
	for _, n := range t.nodes {
		all = append(all, table.Field{Path: n.name(), Nested: len(n.path) > 1})
	}
	return all
}

// AddKey also records the key as the order of the output.
func (t *Table) AddKey(field int, key compute.SortKey) (int, error) {
	n := t.nodes[field]
	if n.leaf == nil || n.maxRep > 0 {
		return 0, table.Refusef("column %q is a list, map or struct, or lies in a list, and so has no order; a struct's field is named as in s.a", n.name())
	}
	c := t.columns[n.leaf.number]
	t.sorting = append(t.sorting, format.SortingColumn{
		ColumnIdx:  int32(c.number),
		Descending: key.Order == compute.SortOrderDescending,
		NullsFirst: key.NullPlacement == compute.SortNullsAtStart,
	})
	switch c.order {
	case unordered:
		return 0, table.Refusef("column %s has no order", n.shape)
	case bigEndian, int128, uint128, timestamp96:
		t.derived = append(t.derived, c)
		return t.arrays + len(t.derived) - 1, nil
	default:
		return c.at, nil
	}
}

// Schema returns the schema of the batches, without metadata.
func (t *Table) Schema() *arrow.Schema {
	var all []arrow.Field
	for _, c := range t.columns {
		if all = append(all, arrow.Field{Name: c.name(), Type: c.arrowType(), Nullable: true}); c.hasLevels() {
			all = append(all, arrow.Field{Name: c.name(), Type: arrow.PrimitiveTypes.Uint8})
		}
	}
	for _, c := range t.derived {
		all = append(all, arrow.Field{Name: c.name(), Type: arrow.BinaryTypes.Binary, Nullable: true})
	}
	return arrow.NewSchema(all, nil)
}

// GroupRows returns the rows of the longest row group.
func (t *Table) GroupRows() int { return t.groupRows }

package parquetio

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// This file is what converting to and from Arrow needs of a table.

// Codec returns the codec of the first column.
func (t *Table) Codec() format.CompressionCodec { return t.columns[0].codec }

// Compress gives all columns one codec.
func (t *Table) Compress(codec format.CompressionCodec) {
	for _, c := range t.columns {
		c.codec = codec
	}
}

// Categorical returns the paths of the leaves whose dictionaries have a meaning.
func (t *Table) Categorical() (paths []string) {
	for i, hint := range t.files[0].hints() {
		if c := t.columns[i]; hint.Dictionary && c.width == 0 {
			paths = append(paths, c.name())
		}
	}
	return paths
}

// ForArrow has the table written for pqarrow to read: plainly, and with enums and
// JSON as the strings that they are. It refuses the types that Arrow lacks, and
// returns how to mend the schema that pqarrow then finds.
func (t *Table) ForArrow() (func(*arrow.Schema) *arrow.Schema, error) {
	var int96 []string
	t.elements = slices.Clone(t.elements)
	for i, n := range t.nodes {
		if n.leaf == nil {
			continue
		}
		c := t.columns[n.leaf.number]
		c.codec, c.encoding, c.bloom = format.Uncompressed, format.Plain, never
		var e format.SchemaElement
		_, _ = decode(t.elements[i+1], &e) // as Open has done
		switch logical := c.typ.LogicalType(); {
		case c.order == unordered && logical == nil, c.order == int128, c.order == uint128:
			return nil, table.Refusef("column %s cannot be written as Arrow", n.shape)
		case c.order == timestamp96:
			int96 = append(int96, e.Name)
		case logical != nil && (logical.String() == "ENUM" || logical.String() == "JSON"):
			e.ConvertedType, e.LogicalType = thrift.New(deprecated.UTF8), format.LogicalType{Value: new(format.StringType)}
			t.elements[i+1] = encode(&e)
		}
	}
	var stored *arrow.Schema
	for i, kv := range t.metadata {
		if kv.Key == arrowio.SchemaKey {
			var err error
			if stored, err = arrowio.DecodeSchema(kv.Value.V); err != nil {
				return nil, table.Refusef("the Arrow schema in its metadata: %w", err)
			}
			t.metadata[i].Value = thrift.New(arrowio.EncodeSchema(arrowio.ForParquet(stored)))
		}
	}
	return func(found *arrow.Schema) *arrow.Schema {
		schema := arrowio.FromParquet(found, stored, int96)
		for _, kv := range t.metadata {
			if kv.Key != arrowio.SchemaKey {
				schema = table.WithMetadata(schema, kv.Key, kv.Value.V)
			}
		}
		return schema
	}, nil
}

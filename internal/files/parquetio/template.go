package parquetio

import (
	"bytes"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A Template is all that a table needs to encode rows, for a process that lacks its files.
type Template struct {
	File      []byte // one without rows, which has the schema and the metadata
	GroupRows int
	Columns   []ColumnTemplate
}

// A ColumnTemplate is what the output keeps of the way that the inputs store a leaf.
type ColumnTemplate struct {
	Codec      format.CompressionCodec
	Encoding   format.Encoding
	Metadata   []format.KeyValue
	Categories [][]byte
	Bloom      bloom
}

// Template returns what another process needs to encode the table's rows.
func (t *Table) Template() Template {
	var file bytes.Buffer
	_ = t.NewWriter(&file).Close() // a buffer takes all
	template := Template{File: file.Bytes(), GroupRows: t.groupRows}
	for _, c := range t.columns {
		own := ColumnTemplate{Codec: c.codec, Encoding: c.encoding, Metadata: c.metadata, Bloom: c.bloom}
		for _, value := range c.categories {
			own.Categories = append(own.Categories, value.Bytes())
		}
		template.Columns = append(template.Columns, own)
	}
	return template
}

// Table returns a table without rows or keys, whose batches are like those of the original.
func (p Template) Table() (*Table, error) {
	f, err := ReadFooter(bytes.NewReader(p.File), int64(len(p.File)))
	if err != nil {
		return nil, err
	}
	t, err := NewTable([]*File{f}, nil) // which has no chunks to warn of
	if err != nil || len(t.columns) != len(p.Columns) {
		return nil, table.Damagedf("the template does not match its schema")
	}
	t.groupRows = p.GroupRows
	for i, own := range p.Columns {
		c := t.columns[i]
		c.codec, c.encoding, c.metadata, c.bloom = own.Codec, own.Encoding, own.Metadata, own.Bloom
		for _, value := range own.Categories {
			c.categories = append(c.categories, c.kind.Value(value))
		}
	}
	return t, nil
}

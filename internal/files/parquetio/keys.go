package parquetio

import (
	"encoding/hex"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
)

// A KeyValue is one key of a row, as it is stored. A null has no Kind.
type KeyValue struct {
	Kind  string // "number", "text", or "hex" for any other bytes
	Value string
}

// KeysOf returns the keys of a row of one of the table's batches.
func (t *Table) KeysOf(batch arrow.RecordBatch, row int) []KeyValue {
	keys := make([]KeyValue, len(t.sorting))
	for i, s := range t.sorting {
		c := t.columns[s.ColumnIdx]
		values := batch.Column(c.at)
		if values.IsNull(row) {
			continue
		}
		if id := values.DataType().ID(); id != arrow.BINARY && id != arrow.FIXED_SIZE_BINARY {
			keys[i] = KeyValue{"number", values.ValueStr(row)}
			continue
		}
		rows := c.rowsOf(values)
		value, logical := rows.at(row), c.typ.LogicalType()
		if logical != nil && logical.String() == "STRING" && utf8.Valid(value) {
			keys[i] = KeyValue{"text", string(value)}
		} else {
			keys[i] = KeyValue{"hex", hex.EncodeToString(value)}
		}
	}
	return keys
}

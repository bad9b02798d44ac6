package files

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// An Index is the range of pandas that has become a column. It has no Name if there is none.
type Index struct {
	Name   string
	Ranges []table.Range // of each input
}

// A keeper looks after the metadata of a table's inputs.
type keeper struct {
	table  table.Table
	inputs int
	warnOf func(input int) func(message string) error
	index  Index
}

// KeepMetadata has the first input's metadata stay true of the output, or warns.
func KeepMetadata(t table.Table, inputs int, warnOf func(input int) func(message string) error) (Index, error) {
	k := keeper{table: t, inputs: inputs, warnOf: warnOf}
	if err := k.compare(); err != nil {
		return Index{}, err
	}
	err := k.keepIndex()
	return k.index, err
}

func (k *keeper) compare() error {
	first := k.table.Metadata(0)
	warned := map[string]bool{}
	for i := 1; i < k.inputs; i++ {
		own := k.table.Metadata(i)
		for _, key := range slices.Concat(first.Keys(), own.Keys()) {
			a, _ := first.GetValue(key)
			if b, _ := own.GetValue(key); !warned[key] && !sameMetadata(key, a, b) {
				warned[key] = true
				if err := k.warnOf(i)(fmt.Sprintf("its metadata %q differs, and the output has the first input's", key)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// sameMetadata overlooks what pandas notes of the length of each file.
func sameMetadata(key, a, b string) bool {
	switch {
	case a == b:
		return true
	case key == "pandas":
		return parsePandas(a) != nil && parsePandas(b) != nil && reflect.DeepEqual(parsePandas(a)["columns"], parsePandas(b)["columns"])
	case key == arrowio.SchemaKey:
		one, err := arrowio.DecodeSchema(a)
		other, otherErr := arrowio.DecodeSchema(b)
		return err == nil && otherErr == nil && one.Equal(other)
	}
	return false
}

// pandas is its metadata, with the values as they are written.
type pandas map[string]json.RawMessage

func parsePandas(text string) (p pandas) {
	if json.Unmarshal([]byte(text), &p) != nil {
		return nil
	}
	return p
}

// A rangeIndex labels rows by their positions, so a sort would give them other labels.
type rangeIndex struct {
	Kind              string
	Name              json.RawMessage // a string, a number or null
	Start, Stop, Step int64
}

// rangeOf returns the range of an input, or none if it has another length, in which
// case pandas ignores it too.
func (k *keeper) rangeOf(input int) (rangeIndex, bool) {
	text, _ := k.table.Metadata(input).GetValue("pandas")
	var indexes []rangeIndex
	if json.Unmarshal(parsePandas(text)["index_columns"], &indexes) != nil || len(indexes) != 1 || indexes[0].Kind != "range" || indexes[0].Step == 0 {
		return rangeIndex{}, false
	}
	r, rows := indexes[0], 0
	for _, part := range k.table.Parts(input) {
		rows += part.Rows
	}
	return r, rows == table.Unknown || int64(rows) == r.rows()
}

func (r rangeIndex) rows() int64 {
	if r.Step == 0 {
		return 0
	}
	return max(0, (r.Stop-r.Start+r.Step-max(-1, min(r.Step, 1)))/r.Step)
}

func (r rangeIndex) named() bool { return r.Name != nil && string(r.Name) != "null" }

// keepIndex turns a range into a column, unless it is the unnamed 0, 1, 2, ….
func (k *keeper) keepIndex() error {
	first, _ := k.rangeOf(0)
	ranges, matters, alike := make([]table.Range, k.inputs), -1, true
	for i := range ranges {
		r, ok := k.rangeOf(i)
		ranges[i] = table.Range{Start: r.Start, Step: r.Step, Rows: r.rows()}
		if ok && (r.named() || r.Start != 0 || r.Step != 1) {
			matters = i
		}
		alike = alike && ok && slices.Equal(r.Name, first.Name)
	}
	if matters < 0 {
		return nil
	} else if !alike {
		return k.warnOf(matters)("its index of pandas is a range that other inputs lack, and is not kept")
	}

	var name string
	_ = json.Unmarshal(first.Name, &name) // any other label is only in the metadata
	for level := 0; name == "" || slices.Contains(k.table.Fields(), table.Field{Path: name}); level++ {
		name = fmt.Sprintf("__index_level_%d__", level)
	}
	text, _ := k.table.Metadata(0).GetValue("pandas")
	p := parsePandas(text)
	var columns []json.RawMessage
	_ = json.Unmarshal(p["columns"], &columns)
	columns = append(columns, marshal(pandas{
		"name": first.Name, "field_name": marshal(name), "pandas_type": marshal("int64"), "numpy_type": marshal("int64"), "metadata": nil,
	}))
	p["index_columns"], p["columns"] = marshal([]string{name}), marshal(columns)
	if err := k.table.AddIndex(name, ranges, string(marshal(p))); err != nil {
		return &table.InputError{Err: err}
	}
	k.index = Index{name, ranges}
	return nil
}

func marshal[T string | []string | []json.RawMessage | pandas](value T) json.RawMessage {
	b, _ := json.Marshal(value) // which fails for none of these
	return b
}

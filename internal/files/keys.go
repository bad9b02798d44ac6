package files

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// key is the fields of filesort.Key.
type key = struct {
	Column                 string
	Descending, NullsFirst bool
}

// AddKeys returns the keys as those of the table's batches.
func AddKeys[K ~key](t table.Table, keys []K) ([]compute.SortKey, error) {
	fields, sortKeys := t.Fields(), make([]compute.SortKey, len(keys))
	for i := range keys {
		key := key(keys[i])
		if key.Descending {
			sortKeys[i].Order = compute.SortOrderDescending
		}
		if sortKeys[i].NullPlacement = compute.SortNullsAtEnd; key.NullsFirst {
			sortKeys[i].NullPlacement = compute.SortNullsAtStart
		}
		field, err := find(key, fields)
		if err == nil {
			sortKeys[i].ColumnIndex, err = t.AddKey(field, sortKeys[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return sortKeys, nil
}

// find prefers a column with a dot in its name to a struct's field.
func find(k key, fields []table.Field) (int, error) {
	trimmed := strings.TrimSpace(k.Column)
	for _, want := range []table.Field{{Path: k.Column}, {Path: trimmed}, {Path: k.Column, Nested: true}, {Path: trimmed, Nested: true}} {
		if i := slices.Index(fields, want); i >= 0 && slices.Contains(fields[i+1:], want) {
			return 0, table.Refusef("several columns are named %q", want.Path)
		} else if i >= 0 {
			return i, nil
		}
	}
	sign := map[bool]string{false: "+", true: "-"}[k.Descending]
	var names []string
	for _, f := range fields {
		if f.Path == sign+k.Column {
			return 0, table.Refusef("column %q needs a sign before its name: +%[1]s or -%[1]s", f.Path)
		}
		if top, _, dotted := strings.Cut(trimmed, "."); !f.Nested || dotted && strings.HasPrefix(f.Path, top+".") {
			names = append(names, f.Path)
		}
	}
	return 0, table.Refusef("no column %q; the columns are %q", trimmed, names)
}

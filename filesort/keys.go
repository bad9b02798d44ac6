package filesort

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/filesort/internal/table"
)

// A Key orders the rows that tie in the keys before it. NaNs lie between the numbers
// and the nulls.
type Key struct {
	// Column is a name, or a path to a struct's field, such as "address.city".
	// Spaces around it do not count, unless a column has them.
	Column     string
	Descending bool
	NullsFirst bool
}

// ParseKeys reads a line of CSV, such as `country,-price:nulls-first`. Each field is
// a column, after a minus if it is to descend, or else after a plus or nothing. It
// may end in :nulls-first or :nulls-last, which is the default.
func ParseKeys(list string) ([]Key, error) {
	r := csv.NewReader(strings.NewReader(list))
	r.TrimLeadingSpace = true
	lines, err := r.ReadAll()
	if err != nil || len(lines) != 1 {
		return nil, table.Refusef(`the list of columns %q is not one line of CSV; quotes go around a name and its sign, as in "-a,b"`, list)
	}
	keys := make([]Key, len(lines[0]))
	for i, word := range lines[0] {
		key := &keys[i]
		if key.Column, key.Descending = strings.CutPrefix(word, "-"); !key.Descending {
			key.Column = strings.TrimPrefix(word, "+")
		}
		for _, suffix := range []string{":nulls-first", ":nulls-last"} {
			if name, ok := strings.CutSuffix(strings.TrimRight(key.Column, " "), suffix); ok {
				key.Column, key.NullsFirst = name, suffix == ":nulls-first"
				break
			}
		}
	}
	return keys, nil
}

// addKeys returns the keys as those of the table's batches.
func addKeys(t table.Table, keys []Key) ([]compute.SortKey, error) {
	fields, sortKeys := t.Fields(), make([]compute.SortKey, len(keys))
	for i, key := range keys {
		if key.Descending {
			sortKeys[i].Order = compute.SortOrderDescending
		}
		if sortKeys[i].NullPlacement = compute.SortNullsAtEnd; key.NullsFirst {
			sortKeys[i].NullPlacement = compute.SortNullsAtStart
		}
		field, err := key.find(fields)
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
func (k Key) find(fields []table.Field) (int, error) {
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

package filesort

import (
	"encoding/csv"
	"strings"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A Key orders the rows that tie in the keys before it. NaNs lie between the numbers
// and the nulls.
type Key struct {
	// Column is a name, or a path to a struct's field, such as "address.city".
	// Spaces around it do not count, unless a column has them.
	Column string

	Descending bool // the greatest value first; it does not move the nulls
	NullsFirst bool // rather than last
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

package main

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// parseKeys resolves the argument of -by.
func parseKeys(by string, s *schema.Schema) ([]parquet.SortingColumn, error) {
	list := csv.NewReader(strings.NewReader(by))
	list.TrimLeadingSpace = true
	lines, err := list.ReadAll()
	if err != nil || len(lines) != 1 {
		return nil, fmt.Errorf(`-by %q is not one line of CSV; quotes go around a name and its sign, as in "-a,b"`, by)
	}
	names := make([]string, s.Root().NumFields())
	for i := range names {
		names[i] = s.Root().Field(i).Name()
	}

	var keys []parquet.SortingColumn
	for _, word := range lines[0] {
		name, descending := strings.CutPrefix(word, "-")
		if !descending {
			name = strings.TrimPrefix(word, "+")
		}
		if !slices.Contains(names, name) {
			name = strings.TrimSpace(name)
		}
		i := slices.Index(names, name)
		switch {
		case i < 0 && slices.Contains(names, word):
			return nil, fmt.Errorf("column %q needs a sign before its name: +%[1]s or -%[1]s", word)
		case i < 0:
			return nil, fmt.Errorf("no column %q; the columns are %q", name, names)
		case slices.Contains(names[i+1:], name):
			return nil, fmt.Errorf("several columns are named %q", name)
		}
		leaf := s.ColumnIndexByNode(s.Root().Field(i))
		if leaf < 0 || s.Column(leaf).MaxRepetitionLevel() > 0 {
			return nil, fmt.Errorf("column %q is a list, map or struct, and so has no order", name)
		}
		keys = append(keys, parquet.SortingColumn{ColumnIdx: int32(leaf), Descending: descending})
	}
	return keys, nil
}

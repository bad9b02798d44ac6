package parquetio

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/parquet-go/parquet-go"

	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// hints returns what Arrow and pandas have noted of each leaf. Notes that do not
// parse say nothing, as they do to other readers.
func (f *File) hints() []arrowio.Leaf {
	hints, _ := arrowio.Leaves(arrowio.SchemaMessage(f.lookup(arrowio.SchemaKey)))
	if len(hints) != len(f.leaves) {
		hints = make([]arrowio.Leaf, len(f.leaves))
	}
	var pandas struct {
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"pandas_type"`
		}
	}
	_ = json.Unmarshal([]byte(f.lookup("pandas")), &pandas)
	categorical := map[string]bool{}
	for _, c := range pandas.Columns {
		categorical[c.Name] = c.Type == "categorical"
	}
	for i, l := range f.leaves {
		hints[i].Dictionary = (hints[i].Dictionary || categorical[l.name()]) && l.kind != parquet.Boolean
	}
	return hints
}

// findCategories gives a column the union of its dictionary pages: they are the only
// record of the order of categories, and of those that no row has. A union that is
// much larger than any one page would swell every row group, and is given up.
func (t *Table) findCategories(c *column, warn func(string) error) error {
	var categories []parquet.Value
	seen, room := map[string]bool{}, 1<<20
	for size, i := 0, 0; i < len(t.files); i++ {
		for _, g := range t.files[i].groups {
			k := &g.chunks[c.number]
			if k.dictionaryBytes == 0 {
				continue
			}
			var d decoder
			d.open(c.leaf, t.files[i].data, k)
			if err := d.advance(); err != nil {
				return &table.InputError{Input: i, Err: table.InColumn(c.name(), err)}
			}
			for entry := range d.dictionary.count {
				if value := d.dictionary.at(entry, c.width); !seen[string(value)] {
					seen[string(value)], size = true, size+len(value)
					categories = append(categories, c.kind.Value(bytes.Clone(value)))
				}
			}
			if room = max(room, 2*k.dictionaryBytes); size > room {
				return warn(fmt.Sprintf("column %q has other categories in each row group, and their order is not kept", c.name()))
			}
		}
	}
	c.categories = categories
	return nil
}

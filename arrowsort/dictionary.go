package arrowsort

import "github.com/apache/arrow-go/v18/arrow"

// A dictionary joins those of a column's chunks.
type dictionary struct {
	entries *column // one chunk for each distinct dictionary
	own     []int   // for each chunk of the column, its chunk of entries
	index   func(k, i int) int
}

func (c *column) dictionary() dictionary {
	typ := storage(c.typ).(*arrow.DictionaryType)
	d := dictionary{entries: &column{typ: typ.ValueType}, own: make([]int, len(c.chunks))}
	seen := map[arrow.ArrayData]int{}
	for k := range c.chunks {
		if c.chunks[k].rows() == 0 {
			continue // the child of empty lists, which need not have a dictionary
		}
		data := c.chunks[k].data.Dictionary()
		if _, ok := seen[data]; !ok {
			seen[data] = len(seen)
			d.entries.add(data, 0, data.Len())
		}
		d.own[k] = seen[data]
	}
	d.entries.finish()
	// Valid indices are not negative, so their sign does not matter.
	switch c.width() {
	case 1:
		d.index = indexReader[uint8](c)
	case 2:
		d.index = indexReader[uint16](c)
	case 4:
		d.index = indexReader[uint32](c)
	default:
		d.index = indexReader[uint64](c)
	}
	return d
}

func indexReader[T arrow.UintType](c *column) func(k, i int) int {
	indices := buffers[T](c, 1)
	return func(k, i int) int { return int(indices[k][i]) }
}

// entry returns the row of d.entries that position i of chunk k, not null, stands for.
func (d dictionary) entry(k, i int) int { return d.entries.chunks[d.own[k]].start + d.index(k, i) }

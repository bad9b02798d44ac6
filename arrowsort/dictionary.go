package arrowsort

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
)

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

// merge numbers the distinct values among the entries that it should keep. It
// returns the new index of each entry, and the first entry with each index.
func (d dictionary) merge(keep func(entry int) bool) (indices, firsts []uint64) {
	type value struct {
		bytes string
		null  bool
	}
	seen, read := map[value]uint64{}, d.entries.bytes()
	indices = make([]uint64, d.entries.rows)
	for entry := range indices {
		if !keep(entry) {
			continue
		}
		indices[entry] = uint64(len(firsts))
		if read != nil { // nested values are kept apart, equal or not
			k, i := d.entries.locate(entry)
			v := value{null: d.entries.chunks[k].isNull(i)}
			if !v.null {
				v.bytes = string(read(k, i))
			}
			if index, ok := seen[v]; ok {
				indices[entry] = index
				continue
			}
			seen[v] = indices[entry]
		}
		firsts = append(firsts, uint64(entry))
	}
	return indices, firsts
}

// encoded gathers a dictionary column. If its chunks share a dictionary, so does
// the result. Otherwise that has all their values, or if the index type cannot
// tell so many apart, those of its own rows.
func (g *gatherer) encoded(typ *arrow.DictionaryType) (err error) {
	d, width := g.from.dictionary(), g.from.width()
	if len(d.entries.chunks) == 1 {
		g.dictionary = d.entries.chunks[0].data
		g.dictionary.Retain()
		return g.fixedWidth()
	}
	if err := cmp.Or(d.checkIndices(g.ctx, g.from), d.entries.checkValues(g.ctx)); err != nil {
		return err
	}
	entryOf := func(row uint64) (entry int, ok bool) {
		k, i := g.from.locate(int(row))
		return d.entry(k, i), !g.from.chunks[k].isNull(i)
	}

	greatest := uint64(math.MaxUint64) >> (64 - 8*width)
	if arrow.IsSignedInteger(typ.IndexType.ID()) {
		greatest /= 2
	}
	indices, firsts := d.merge(func(int) bool { return true })
	fits := func() bool { return len(firsts) == 0 || uint64(len(firsts)-1) <= greatest }
	if !fits() {
		used := make([]bool, d.entries.rows)
		for _, row := range g.rows {
			if entry, ok := entryOf(row); ok {
				used[entry] = true
			}
		}
		if indices, firsts = d.merge(func(entry int) bool { return used[entry] }); !fits() {
			return errOverflow
		}
	}
	if g.dictionary, err = gather(g.ctx, d.entries, firsts); err != nil {
		return err
	}

	out := allocate[uint8](g, len(g.rows)*width)
	return eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		for j := lo; j < hi; j++ {
			var index uint64
			if entry, ok := entryOf(g.rows[j]); ok {
				index = indices[entry]
			}
			putIndex(out, j, width, index)
		}
	})
}

func putIndex(out []byte, j, width int, index uint64) {
	switch width {
	case 1:
		out[j] = uint8(index)
	case 2:
		binary.NativeEndian.PutUint16(out[2*j:], uint16(index))
	case 4:
		binary.NativeEndian.PutUint32(out[4*j:], uint32(index))
	default:
		binary.NativeEndian.PutUint64(out[8*j:], index)
	}
}

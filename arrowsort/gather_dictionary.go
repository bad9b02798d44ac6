package arrowsort

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// A union numbers the distinct values in the dictionaries of a column's chunks.
type union struct {
	dictionary
	from     *source // of the entries
	greatest uint64  // the highest index that the column's type has

	numbers []uint64        // of each entry; nil if the chunks share one dictionary
	firsts  []uint64        // the first entry with each number
	whole   arrow.ArrayData // all the values, unless they overflow
}

func newUnion(ctx context.Context, c *column) (_ *union, err error) {
	u := &union{dictionary: c.dictionary(), greatest: math.MaxUint64 >> (64 - 8*c.width())}
	if arrow.IsSignedInteger(storage(c.typ).(*arrow.DictionaryType).IndexType.ID()) {
		u.greatest /= 2
	}
	if u.from, err = newSource(ctx, u.entries); err != nil {
		return nil, err
	}
	if len(u.entries.chunks) == 1 {
		u.whole = u.entries.chunks[0].data
		u.whole.Retain()
		return u, nil
	}
	if err := cmp.Or(u.checkIndices(ctx, c), u.entries.checkValues(ctx)); err != nil {
		u.release()
		return nil, err
	}
	if u.number(); !u.fits(len(u.firsts)) {
		return u, nil
	}
	if u.whole, err = (&copying{ctx: ctx}).gather(u.from, u.firsts); err != nil && !errors.Is(err, errOverflow) {
		u.release()
		return nil, err
	}
	return u, nil
}

func (u *union) release() {
	u.from.Release()
	if u.whole != nil {
		u.whole.Release()
	}
}

func (u *union) fits(values int) bool { return values == 0 || uint64(values-1) <= u.greatest }

// number sets numbers and firsts.
func (u *union) number() {
	type value struct {
		bytes string
		null  bool
	}
	seen, read := map[value]uint64{}, u.entries.bytes()
	u.numbers = make([]uint64, u.entries.rows)
	for entry := range u.numbers {
		u.numbers[entry] = uint64(len(u.firsts))
		if read != nil { // nested values are kept apart, equal or not
			k, i := u.entries.locate(entry)
			v := value{null: u.entries.chunks[k].isNull(i)}
			if !v.null {
				v.bytes = string(read(k, i))
			}
			if number, ok := seen[v]; ok {
				u.numbers[entry] = number
				continue
			}
			seen[v] = u.numbers[entry]
		}
		u.firsts = append(u.firsts, uint64(entry))
	}
}

// encoded gathers a dictionary column. If its chunks share a dictionary, so does
// the result. Otherwise that has all their values, or if the index type cannot
// tell so many apart, those of its own rows.
func (g *gatherer) encoded(typ *arrow.DictionaryType) (err error) {
	u := g.from.union
	numberOf := func(row uint64) (number uint64, ok bool) {
		switch k, i := g.from.locate(int(row)); {
		case g.from.chunks[k].isNull(i):
			return 0, false
		case u.numbers == nil:
			return uint64(u.index(k, i)), true
		default:
			return u.numbers[u.entry(k, i)], true
		}
	}
	if u.whole != nil && (!g.prune || typ.Ordered) {
		g.dictionary = u.whole
		g.dictionary.Retain()
		if u.numbers == nil {
			return g.fixedWidth()
		}
		return g.indices(func(row uint64) uint64 {
			number, _ := numberOf(row)
			return number
		})
	}

	indices := map[uint64]uint64{} // by number
	for _, row := range g.rows {
		if number, ok := numberOf(row); ok {
			if indices[number] = 0; !u.fits(len(indices)) {
				return errOverflow
			}
		}
	}
	entries := slices.Sorted(maps.Keys(indices))
	for index, number := range entries {
		if indices[number] = uint64(index); u.numbers != nil {
			entries[index] = u.firsts[number]
		} else if number >= uint64(u.entries.rows) {
			return errNoEntry
		}
	}
	if g.dictionary, err = g.gather(u.from, entries); err != nil {
		return err
	}
	return g.indices(func(row uint64) uint64 {
		number, _ := numberOf(row)
		return indices[number]
	})
}

// indices writes the dictionary index of each row.
func (g *gatherer) indices(indexOf func(row uint64) uint64) error {
	width := g.from.width()
	out := allocate[uint8](g, len(g.rows)*width)
	return eachBlock(g.ctx, len(g.rows), func(lo, hi int) {
		for j := lo; j < hi; j++ {
			switch index := indexOf(g.rows[j]); width {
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
	})
}

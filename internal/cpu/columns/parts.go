package columns

import "github.com/ptxsort/ptxsort/internal/call"

// A reader sets dst[i] to a number of rows[i].
type reader = func(dst []uint64, rows []int)

// appendParts appends the parts by which c orders its n rows, the most significant first.
func appendParts(parts []Part, c *call.Column, n int) []Part {
	if len(c.Fields) == 1 && c.Fields[0].Encoding == call.Float { // which has ranks to spare for nulls
		f := &c.Fields[0]
		return append(parts, Part{Ranks: withNulls(c, ranksOf(c, f), floatRank(f.Beyond(3, !c.NullsLow()), f.Sign())), Descending: c.Descending})
	}
	if c.Nulls != nil {
		parts = append(parts, Part{Ranks: withNulls(c, func(dst []uint64, _ []int) { clear(dst) }, 1), Descending: c.NullsFirst})
	}
	if c.Strings != nil {
		return append(parts, Part{Strings: c.Strings, Descending: c.Descending})
	}
	valid := firstValid(c, n)
	for i := range c.Fields {
		read := ranksOf(c, &c.Fields[i])
		if valid != nil { // nulls tie by borrowing one row's rank, which widens no range
			var borrowed [1]uint64
			read(borrowed[:], valid)
			read = withNulls(c, read, borrowed[0])
		}
		parts = append(parts, Part{Ranks: read, Descending: c.Descending})
	}
	return parts
}

// withNulls overrules read where a row is null.
func withNulls(c *call.Column, read reader, rank uint64) reader {
	if c.Nulls == nil {
		return read
	}
	return func(dst []uint64, rows []int) {
		read(dst, rows)
		c.Nulls(dst, rows, rank)
	}
}

// firstValid returns a list of the first row that is not null, or of the last if all are.
// It is nil for a column without nulls.
func firstValid(c *call.Column, n int) []int {
	if c.Nulls == nil || n == 0 {
		return nil
	}
	row, null := []int{0}, []uint64{0}
	for ; row[0] < n-1; row[0], null[0] = row[0]+1, 0 {
		if c.Nulls(null, row, 1); null[0] == 0 {
			break
		}
	}
	return row
}

// ranksOf returns the reader of a field's ascending ranks.
func ranksOf(c *call.Column, f *call.Field) reader {
	read, sign := f.Read, f.Sign()
	switch f.Encoding {
	case call.Signed:
		return func(dst []uint64, rows []int) {
			read(dst, rows)
			for i := range dst {
				dst[i] ^= sign
			}
		}
	case call.Float:
		infinity, nan := f.Infinity(), f.Beyond(2, c.NaNsHigh)
		return func(dst []uint64, rows []int) {
			read(dst, rows)
			for i, bits := range dst {
				if bits&^sign > infinity {
					bits = nan
				}
				dst[i] = floatRank(bits, sign)
			}
		}
	case call.FloatBits:
		return func(dst []uint64, rows []int) {
			read(dst, rows)
			for i, bits := range dst {
				if bits&sign != 0 {
					bits ^= sign - 1
				}
				dst[i] = bits ^ sign
			}
		}
	}
	return read
}

// floatRank orders by sign and magnitude, so that the zeros tie.
func floatRank(bits, sign uint64) uint64 {
	magnitude := bits &^ sign
	if bits&sign != 0 {
		magnitude = -magnitude
	}
	return sign + magnitude
}

package call

import (
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// A Table is what a sort by several columns orders its rows by, and what it says of
// their ties. The call's Keys only count the rows.
type Table struct {
	Columns []Column

	// Groups, if set, gets the offsets of the groups of tying rows. The back ends say
	// where those begin in Heads, a bitmap of uint32 words.
	Groups *[]int
	Heads  Operand
	// GroupOffsets and GroupCount get the same in the caller's buffers.
	GroupOffsets, GroupCount Operand
}

// TooFewGroupOffsets is the error of a call whose GroupOffsets are too short.
func TooFewGroupOffsets(needed int) error {
	return engine.Invalidf("the offsets of the groups need room for %d elements", needed)
}

// A Column is one sort key of a table. The CPU reads it through its functions, and the
// GPU as arrays in Arrow's layout.
//
// Each function sets dst[i] to something about rows[i]. It is called from many
// goroutines, with a few hundred rows at most, which are consecutive at first and
// scattered where earlier columns tie. It must not keep or change rows.
type Column struct {
	// Fields are the numbers in a value, the most significant first. A column without
	// any has Strings, in which a null is empty.
	Fields  []Field
	Strings func(dst []string, rows []int)
	// Nulls, if set, overwrites with word those elements whose rows are null.
	Nulls func(dst []uint64, rows []int, word uint64)

	Descending bool
	NullsFirst bool // in either direction
	NaNsHigh   bool // NaNs are greater than numbers, not less

	// Data has the values: Width bytes each, or else text, which Offsets cut up. If it is
	// not given, the column has Strings or one field, from which the arrays are made.
	Data, Offsets Operand
	Width         int
	Valid         Operand // with Nulls: a bit for each row, the lowest first
}

// IsText reports whether the values vary in length.
func (c *Column) IsText() bool { return c.Offsets.Given() || c.Strings != nil && !c.Data.Given() }

// NullsLow reports whether nulls are less than values, before the direction is applied.
func (c *Column) NullsLow() bool { return c.NullsFirst != c.Descending }

// An Encoding says how the bits of a number are ordered. ptx/columns/numbers.cuh has the same.
type Encoding uint8

// The encodings.
const (
	Unsigned Encoding = iota
	Signed
	Float     // by value: NaNs tie, and so do the zeros
	FloatBits // the total order of IEEE 754
)

// A Field is a number within each value of a column.
type Field struct {
	Encoding Encoding
	At, Size int                            // in bytes; a Size is 1, 2, 4 or 8
	Read     func(dst []uint64, rows []int) // gives its bits, extended with zeros
}

// Sign returns the field's highest bit.
func (f *Field) Sign() uint64 { return 1 << (8*f.Size - 1) }

// Infinity returns the bits of a float field's +Inf.
func (f *Field) Infinity() uint64 { return f.Sign() - 1<<[...]int{2: 10, 4: 23, 8: 52}[f.Size] }

// Beyond returns the bits of a NaN that lies 1 to 3 steps beyond one of the infinities.
// It has few bits set, so that as a rank it hardly widens a column.
func (f *Field) Beyond(steps uint64, high bool) uint64 {
	nan := f.Infinity() + steps<<(bits.TrailingZeros64(f.Infinity())-2)
	if high {
		return nan
	}
	return nan | f.Sign()
}

// operands yields those that were given.
func (t *Table) operands(yield func(*Operand) bool) {
	for i := range t.Columns {
		for _, o := range [...]*Operand{&t.Columns[i].Data, &t.Columns[i].Offsets, &t.Columns[i].Valid} {
			if o.Given() && !yield(o) {
				return
			}
		}
	}
	for _, o := range [...]*Operand{&t.Heads, &t.GroupOffsets, &t.GroupCount} {
		if o.Given() && !yield(o) {
			return
		}
	}
}

package arrowio

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// Dictionaries gives all sorted batches one dictionary for each column: the union
// of the inputs', in their order. An IPC file can have no more, and categories keep
// their order and their unused values, which a sort that spills does not.
type Dictionaries struct {
	mu     sync.Mutex
	room   int          // the bytes that are left
	unions []*union     // for each dictionary array of a batch, in order
	warned map[int]bool // by column
}

// NewDictionaries returns empty unions that will take at most so many bytes.
func NewDictionaries(room int) *Dictionaries {
	return &Dictionaries{room: room, warned: map[int]bool{}}
}

type union struct {
	numbers map[string]int // by entry; nil once there is to be no union
	entries []arrow.Array
	whole   arrow.ArrayData // the entries together, once a batch has been given them

	last        arrow.ArrayData // a dictionary, and
	lastNumbers []int           // those of its entries
}

// each changes the dictionary arrays of a batch.
func (d *Dictionaries) each(batch arrow.RecordBatch, change func(column int, u *union, data arrow.ArrayData) arrow.ArrayData) []arrow.Array {
	d.mu.Lock()
	defer d.mu.Unlock()
	columns, next := make([]arrow.Array, batch.NumCols()), 0
	for i, column := range batch.Columns() {
		columns[i] = array.MakeFromData(rewrite(column.Data(), func(data arrow.ArrayData) arrow.ArrayData {
			if Storage(data.DataType()).ID() != arrow.DICTIONARY {
				return data
			}
			if next++; next > len(d.unions) {
				d.unions = append(d.unions, &union{numbers: map[string]int{}})
			}
			d.add(d.unions[next-1], data)
			return change(i, d.unions[next-1], data)
		}))
	}
	return columns
}

func (d *Dictionaries) learn(batch arrow.RecordBatch) {
	d.each(batch, func(_ int, _ *union, data arrow.ArrayData) arrow.ArrayData { return data })
}

// add numbers the entries of an array's dictionary. It gives the union up if that
// would outgrow the room or the indices, or change after it has been used.
func (d *Dictionaries) add(u *union, data arrow.ArrayData) {
	if u.numbers == nil || u.last == data.Dictionary() {
		return
	}
	index := Storage(data.DataType()).(*arrow.DictionaryType).IndexType
	bits := min(index.(arrow.FixedWidthDataType).BitWidth(), 32)
	if arrow.IsSignedInteger(index.ID()) {
		bits--
	}
	const entryBytes = 64
	entries := array.MakeFromData(data.Dictionary()) // which keeps it from being released
	u.last, u.lastNumbers = data.Dictionary(), make([]int, entries.Len())
	fresh, lo := []arrow.Array{array.NewSlice(entries, 0, 0)}, 0
	for i := 0; i <= entries.Len(); i++ {
		known := true
		if i < entries.Len() {
			key := entry(entries, i)
			if u.lastNumbers[i], known = u.numbers[key]; !known {
				u.lastNumbers[i], u.numbers[key] = len(u.numbers), len(u.numbers)
				if d.room -= entryBytes + 3*len(key); d.room < 0 || len(u.numbers) > 1<<bits || u.whole != nil {
					*u = union{}
					return
				}
			}
		}
		if known {
			if lo < i {
				fresh = append(fresh, array.NewSlice(entries, int64(lo), int64(i)))
			}
			lo = i + 1
		}
	}
	if len(fresh) > 1 || u.entries == nil {
		copied, err := array.Concatenate(fresh, memory.NewGoAllocator())
		if u.entries = append(u.entries, copied); err != nil {
			*u = union{}
		}
	}
}

// entry returns what tells an entry from all others.
func entry(entries arrow.Array, i int) string {
	if entries.IsNull(i) {
		return ""
	}
	switch values := entries.(type) {
	case interface{ Value(int) string }:
		return "=" + values.Value(i)
	case interface{ Value(int) []byte }:
		return "=" + string(values.Value(i))
	}
	if typ, ok := entries.DataType().(arrow.FixedWidthDataType); ok && typ.BitWidth()%8 == 0 {
		return "=" + string(entries.Data().Buffers()[1].Bytes()[(entries.Data().Offset()+i)*typ.Bytes():][:typ.Bytes()])
	}
	return "=" + entries.ValueStr(i)
}

// Unify returns the batch with the unions as its dictionaries. A column that has
// none keeps its own dictionary, or is an error if the batch is for an IPC file. If
// its categories have an order, that is lost, and warn is told once.
func (d *Dictionaries) Unify(batch arrow.RecordBatch, forFile bool, warn func(string) error) (_ arrow.RecordBatch, err error) {
	columns := d.each(batch, func(column int, u *union, data arrow.ArrayData) arrow.ArrayData {
		if u.numbers != nil && u.whole == nil {
			if whole, err := array.Concatenate(u.entries, memory.NewGoAllocator()); err == nil {
				u.whole = whole.Data()
			}
		}
		if u.whole != nil {
			return u.renumber(data)
		}
		if forFile {
			err = table.InColumn(batch.ColumnName(column), table.Refusef(
				"an Arrow file has one dictionary, and these values do not fit its indices or the memory limit, or come too late in a merge; an Arrow stream can hold them"))
		} else if Storage(data.DataType()).(*arrow.DictionaryType).Ordered && !d.warned[column] {
			d.warned[column] = true
			err = cmp.Or(err, warn(fmt.Sprintf("the categories of column %q do not fit its indices or the memory limit, and their order is not kept", batch.ColumnName(column))))
		}
		return data
	})
	return array.NewRecordBatch(batch.Schema(), columns, batch.NumRows()), err
}

// renumber returns an array with the union in place of its dictionary, which is u.last.
func (u *union) renumber(data arrow.ArrayData) arrow.ArrayData {
	typ := Storage(data.DataType()).(*arrow.DictionaryType)
	stored := array.NewData(typ, data.Len(), data.Buffers(), nil, data.NullN(), data.Offset())
	stored.SetDictionary(u.last)
	from, width := array.NewDictionaryData(stored), typ.IndexType.(arrow.FixedWidthDataType).Bytes()
	end := (data.Offset() + data.Len()) * width
	indices := make([]byte, end+8)
	for row := range data.Len() {
		if from.IsValid(row) { // the high bytes are zero, or the next row overwrites them
			binary.LittleEndian.PutUint64(indices[(data.Offset()+row)*width:], uint64(u.lastNumbers[from.GetValueIndex(row)]))
		}
	}
	buffers := []*memory.Buffer{data.Buffers()[0], memory.NewBufferBytes(indices[:end])}
	renumbered := array.NewData(data.DataType(), data.Len(), buffers, nil, data.NullN(), data.Offset())
	renumbered.SetDictionary(u.whole)
	return renumbered
}

package gpucolumns

import (
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	gpuradix "github.com/ptxsort/ptxsort/internal/gpu/radix"
)

func init() { engine.WarmWith(kernels.ColumnsFamilies()...) }

// measureBlocks on each multiprocessor keep its memory busy.
const measureBlocks = 4

var (
	badOffsets engine.Cause = func(uint64) error {
		return engine.Invalidf("the offsets of a text column on the device are negative, decrease, or pass the end of its bytes")
	}
	tooFewOffsets engine.Cause = func(needed uint64) error { return call.TooFewGroupOffsets(int(needed)) }
)

// A run is one launch of a plan. Unless the call is asynchronous, the host reads before each
// round how many rows are open. It stops when none is, and uploads no column that it
// does not reach. An asynchronous call has as many rounds as its types could need.
type run struct {
	*Plan
	stream  *engine.Stream
	scratch driver.DevicePtr
	async   bool

	groups   kernels.ColumnsGroups
	totals   totals // of the next round; bounds on them, if asynchronous
	measured int    // fields
}

// Launch orders the rows by one stage of columns after another. A stage is a column of
// strings, or all the neighbouring ones of numbers.
func (p *Plan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	r := run{Plan: p, stream: stream, scratch: scratch, async: a.Async, groups: p.groups(scratch, a.Index.Addr), totals: totals{slots: uint32(p.n)}}
	if err := r.begin(a.Table); err != nil {
		return err
	}
	for rest := a.Table.Columns; len(rest) > 0; {
		err := r.open(kernels.ColumnsOpeningTied)
		if err != nil {
			return err
		} else if r.totals.slots == 0 {
			break
		}
		numbers := 0
		for numbers < len(rest) && !r.asStrings(&rest[numbers]) {
			numbers++
		}
		if numbers > 0 {
			err = r.byNumbers(rest[:numbers])
		} else {
			err = r.byStrings(&rest[0])
		}
		if err != nil {
			return err
		}
		rest = rest[max(numbers, 1):]
	}
	return r.end(a)
}

// asStrings includes long binary where it can, to pass shared prefixes in one round.
func (r *run) asStrings(c *call.Column) bool {
	return c.IsText() || c.Strings != nil && c.Width > keyBytes && !r.async
}

// begin checks the offsets that the host could not, and makes all rows one group.
func (r *run) begin(t *call.Table) error {
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Offsets.OnDevice() {
			if err := gpuradix.CheckOffsets(r.engine, r.stream, &c.Offsets, c.Data.Len, &badOffsets); err != nil {
				return err
			}
		}
	}
	if err := r.stream.Memset(r.parts.fields.In(r.scratch), 0, r.fields*r.kernels.FieldBytes()); err != nil {
		return err
	}
	return r.kernels.Begin(r.stream, gpu.DivideUp(r.words()+1, r.kernels.BeginThreads()), r.groups)
}

func (r *run) byNumbers(columns []call.Column) error {
	fields := r.parts.fields.In(r.scratch) + driver.DevicePtr(r.measured*r.kernels.FieldBytes())
	count, mostBits := 0, 0
	blocks := min(gpu.DivideUp(r.n, r.kernels.MeasureThreads()), measureBlocks*r.processors)
	for i := range columns {
		if err := r.upload(&columns[i]); err != nil { // while the one before is measured
			return err
		}
		for f := range fieldsOf(&columns[i]) {
			if err := r.kernels.Measure(r.stream, blocks, f, uint32(r.n), fields+driver.DevicePtr(count*r.kernels.FieldBytes())); err != nil {
				return err
			}
			count, mostBits = count+1, mostBits+bitsOf(&f)
		}
	}
	r.measured += count
	if !r.async && mostBits > r.spareBits() {
		if err := r.kernels.CountBits(r.stream, 1, r.groups.Totals, fields, uint32(count)); err != nil {
			return err
		}
		measured, err := r.fetchTotals()
		if err != nil {
			return err
		}
		mostBits = int(measured.bits)
	}

	for round := 0; r.totals.slots > 0; round++ {
		left := mostBits - keyBits*round
		if left <= r.spareBits() {
			r.groups.RowBits = uint32(keyBits - r.spareBits())
		}
		if err := r.kernels.PackNumbers(r.stream, r.tiles, r.groups, fields, uint32(count), uint32(round)); err != nil {
			return err
		}
		if err := r.sort(); err != nil || left <= keyBits {
			return err
		}
		if err := r.open(kernels.ColumnsOpeningUndecided); err != nil {
			return err
		}
	}
	return nil
}

// spareBits are those of a key that leave room for its row. Keys alone sort faster than pairs.
func (r *run) spareBits() int { return keyBits - bits.Len(uint(r.n-1)|1) }

func (r *run) byStrings(c *call.Column) error {
	if err := r.upload(c); err != nil {
		return err
	}
	for r.totals.slots > 0 {
		if err := r.kernels.PackText(r.stream, r.tiles, r.groups, textOf(c), rand.Uint32()); err != nil {
			return err
		}
		if err := r.sort(); err != nil {
			return err
		}
		if err := r.open(kernels.ColumnsOpeningUndecided); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) upload(c *call.Column) error {
	return r.stream.Upload(&c.Valid.Operand, &c.Offsets.Operand, &c.Data.Operand)
}

// open lists the groups of the next round. The first round's are there from the beginning.
func (r *run) open(which kernels.ColumnsOpening) (err error) {
	if r.groups.Rows == r.groups.Order {
		return nil
	}
	if err := r.tally(which); err != nil {
		return err
	}
	r.totals = totals{slots: uint32(r.n), groups: uint32(max(r.n/2, 1))}
	if !r.async {
		if r.totals, err = r.fetchTotals(); err != nil || r.totals.slots == 0 {
			return err
		}
	}
	offsets := kernels.ColumnsIntegers{At: r.groups.Offsets, Size: rowBytes}
	return r.kernels.List(r.stream, r.tiles, r.groups, kernels.ColumnsListing{Offsets: offsets, Room: uint64(r.totals.groups) + 1})
}

func (r *run) fetchTotals() (t totals, err error) {
	err = r.stream.Fetch(unsafe.Slice((*byte)(unsafe.Pointer(&t)), unsafe.Sizeof(t)), r.groups.Totals)
	return t, err
}

// tally opens groups, and counts them.
func (r *run) tally(which kernels.ColumnsOpening) error {
	if err := r.kernels.OpenGroups(r.stream, gpu.DivideUp(r.words(), r.kernels.OpenGroupsThreads()), r.groups, which); err != nil {
		return err
	}
	return r.kernels.Scan(r.stream, 1, r.groups)
}

// sort orders each open group by its keys, and splits it where they differ.
func (r *run) sort() error {
	valueBytes := rowBytes
	if r.groups.RowBits > 0 {
		valueBytes = 0
	}
	plan, err := r.planSort(r.totals, valueBytes)
	if err != nil {
		return err
	}
	offsets := kernels.SegmentsOffsets{At: r.groups.Offsets, Length: uint64(r.totals.groups) + 1, Limit: uint64(r.totals.slots), Size: rowBytes}
	at := gpuradix.Addresses{Keys: r.groups.Keys, Values: r.groups.Rows, Offsets: offsets}
	if err := plan.Enqueue(r.stream, r.parts.sort.In(r.scratch), at); err != nil {
		return err
	}
	err = r.kernels.Settle(r.stream, r.tiles, r.groups)
	r.groups.Rows, r.groups.RowBits = r.parts.rows.In(r.scratch), 0
	return err
}

// end writes the results that the rounds did not.
func (r *run) end(a *call.Args) (err error) {
	if a.Index.Addr != r.groups.Order && a.Index.Len > 0 {
		blocks := gpu.DivideUp(a.Index.Len, r.kernels.TilePositions())
		if err := r.kernels.CopyOrder(r.stream, blocks, integersOf(&a.Index), r.groups.Order, uint32(a.Index.Len)); err != nil {
			return err
		}
	}
	t := a.Table
	if !t.GroupOffsets.Given() {
		return r.stream.CopyOnDevice(t.Heads.Addr, r.groups.Heads, t.Heads.Len*t.Heads.Size)
	}
	to := kernels.ColumnsListing{Offsets: integersOf(&t.GroupOffsets), Room: uint64(t.GroupOffsets.Len), Count: integersOf(&t.GroupCount)}
	if to.ErrorFlag, err = r.stream.ErrorFlag(&tooFewOffsets); err != nil {
		return err
	}
	if err := r.tally(kernels.ColumnsOpeningEvery); err != nil {
		return err
	}
	return r.kernels.List(r.stream, r.tiles, r.groups, to)
}

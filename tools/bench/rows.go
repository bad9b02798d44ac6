package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// A hostRace sorts n rows in host memory on w's engine. Its peer is the usual one, or if
// asked the same call on cpu.
type hostRace func(w *workspace, cpu *module.Engine, againstCPU bool, n int) race

// parseHostTableCase is parseTableCase for rows in host memory.
func parseHostTableCase(operation, option, typ, input string) (tableCase, error) {
	if operation != "table" && operation != "rows" {
		return nil, nil
	}
	shape, chunked := strings.CutSuffix(input, "+chunked")
	spell, err := lookUp("input", spellers, shape)
	var setUp hostRace
	switch name := operation + "/" + typ; {
	case option != "" && option != "cpu":
		return nil, fmt.Errorf("option %q: want cpu", option)
	case name == "table/arrow" && shape == "numbers":
		setUp, err = arrowRace(numberColumns, chunked), nil
	case name == "table/arrow":
		setUp = arrowRace(func(n int) []arrow.Array { return textColumns(n, spell) }, chunked)
	case name == "rows/struct" && input == "tenant+time":
		setUp, err = structRace, nil
	case name == "rows/text" && !chunked:
		setUp = stringRace(spell)
	default:
		return nil, errors.New("want table/arrow, rows/text or rows/struct/tenant+time")
	}
	return func(r *rig, n, trials int) (result, error) {
		cpu, err := module.Open(module.CPU())
		w := &workspace{rig: r, closers: []func() error{cpu.Close}, err: err}
		race := setUp(w, cpu, option == "cpu", n)
		race.time = wallTime
		return w.measure(race, trials)
	}, err
}

func sameRows[E comparable](ours, peer []E) error {
	if !slices.Equal(ours, peer) {
		return errors.New("our output differs from the peer's")
	}
	return nil
}

// sliceRace is that of a sort in place, against the standard library's.
func sliceRace[E comparable](input []E, sort func(rows []E, on radix.Option) error, standard func([]E), gpu, cpu *module.Engine, againstCPU bool) race {
	var rows [2][]E
	sideOf := func(i int, run func() error) side {
		return side{func(int) error { rows[i] = append(rows[i][:0], input...); return nil }, run}
	}
	return race{
		ours: sideOf(0, func() error { return sort(rows[0], radix.On(gpu)) }),
		peer: sideOf(1, func() error {
			if againstCPU {
				return sort(rows[1], radix.On(cpu))
			}
			standard(rows[1])
			return nil
		}),
		compare:  func() error { return sameRows(rows[0], rows[1]) },
		slowPeer: !againstCPU && len(input) >= slowFrom,
	}
}

type event struct {
	id     uint64
	micros int64
	amount float64
	tenant uint32
}

func structRace(w *workspace, cpu *module.Engine, againstCPU bool, n int) race {
	const start, month = 1_700_000_000e6, 30 * 24 * 3600e6
	events := generate(n, func(r *rand.Rand, i int) event {
		return event{uint64(i), start + r.Int64N(month), r.Float64(), r.Uint32N(1000)}
	})
	order := radix.By(radix.Asc(func(e event) uint32 { return e.tenant }), radix.Desc(func(e event) int64 { return e.micros }))
	sort := func(rows []event, on radix.Option) error { return radix.SortBy(context.Background(), rows, order, on) }
	return sliceRace(events, sort, func(rows []event) {
		slices.SortStableFunc(rows, func(a, b event) int {
			if a.tenant != b.tenant {
				return cmp.Compare(a.tenant, b.tenant)
			}
			return cmp.Compare(b.micros, a.micros)
		})
	}, w.engine, cpu, againstCPU)
}

func stringRace(spell speller) hostRace {
	return func(w *workspace, cpu *module.Engine, againstCPU bool, n int) race {
		text := makeText(n, spell)
		sort := func(rows []string, on radix.Option) error { return radix.SortStrings(context.Background(), rows, on) }
		return sliceRace(generate(n, func(_ *rand.Rand, i int) string { return text.at(i) }), sort, slices.Sort, w.engine, cpu, againstCPU)
	}
}

func arrayOf(typ arrow.DataType, n int, buffers ...[]byte) arrow.Array {
	wrapped := make([]*memory.Buffer, len(buffers))
	for i, bytes := range buffers {
		if bytes != nil {
			wrapped[i] = memory.NewBufferBytes(bytes)
		}
	}
	nulls := 0
	if wrapped[0] != nil {
		nulls = array.UnknownNullCount
	}
	return array.MakeFromData(array.NewData(typ, n, wrapped, nil, nulls, 0))
}

func numberColumns(n int) []arrow.Array {
	bitmap := generate(2*(n/8+1), func(r *rand.Rand, _ int) (valid byte) {
		for range 8 {
			valid = valid<<1 | byte(min(r.IntN(20), 1))
		}
		return valid
	})
	customers := generate(n, func(r *rand.Rand, _ int) int64 { return r.Int64N(100_000) })
	amounts := generate(n, func(r *rand.Rand, _ int) float64 { return math.Exp(3 + r.NormFloat64()) })
	return []arrow.Array{
		arrayOf(arrow.PrimitiveTypes.Int64, n, bitmap[:n/8+1], bytesOf(customers)),
		arrayOf(arrow.PrimitiveTypes.Float64, n, bitmap[n/8+1:], bytesOf(amounts)),
	}
}

// textColumns has 32-bit offsets if those will do, so that the peer copies no more than it must.
func textColumns(n int, spell speller) []arrow.Array {
	text := makeText(n, spell)
	if len(text.bytes) > math.MaxInt32 {
		return []arrow.Array{arrayOf(arrow.BinaryTypes.LargeString, n, nil, bytesOf(text.offsets), text.bytes)}
	}
	offsets := generate(n+1, func(_ *rand.Rand, i int) int32 { return int32(text.offsets[i]) })
	return []arrow.Array{arrayOf(arrow.BinaryTypes.String, n, nil, bytesOf(offsets), text.bytes)}
}

// tableOf returns a table that is sorted by its first column, and by any second one descending.
func tableOf(columns []arrow.Array, chunkRows int) (arrow.Table, []compute.SortKey) {
	fields, chunks := make([]arrow.Field, len(columns)), make([][]arrow.Array, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: fmt.Sprint(i), Type: c.DataType(), Nullable: true}
		for lo := 0; lo < c.Len(); lo += chunkRows {
			chunks[i] = append(chunks[i], array.NewSlice(c, int64(lo), int64(min(lo+chunkRows, c.Len()))))
		}
	}
	keys := []compute.SortKey{{ColumnIndex: 0}, {ColumnIndex: 1, Order: compute.SortOrderDescending}}
	return array.NewTableFromSlice(arrow.NewSchema(fields, nil), chunks), keys[:len(columns)]
}

// arrowRace holds our positions to the CPU's, since its usual peer only copies.
func arrowRace(makeColumns func(n int) []arrow.Array, chunked bool) hostRace {
	return func(w *workspace, cpu *module.Engine, againstCPU bool, n int) race {
		columns, chunkRows := makeColumns(n), n
		if chunked {
			chunkRows = 50_003
		}
		table, keys := tableOf(columns, chunkRows)
		var got, want *array.Uint64
		sort := func(e *module.Engine, to **array.Uint64) func() error {
			return func() (err error) {
				*to, err = arrowsort.SortIndicesTable(context.Background(), table, keys, arrowsort.On(e))
				return err
			}
		}
		peer := sort(cpu, &want)
		if !againstCPU {
			w.err, peer = errors.Join(w.err, peer()), copies(w, columns)
		}
		return race{
			ours: side{unchanged, sort(w.engine, &got)}, peer: side{unchanged, peer},
			compare: func() error { return sameRows(got.Uint64Values(), want.Uint64Values()) },
		}
	}
}

// copies returns a function that uploads the columns, and downloads positions into a new Arrow buffer.
func copies(w *workspace, columns []arrow.Array) func() error {
	var from [][]byte
	var to []*module.Buffer[byte]
	for _, c := range columns {
		for _, buffer := range c.Data().Buffers() {
			if buffer != nil {
				from, to = append(from, buffer.Bytes()), append(to, alloc[byte](w, buffer.Len()))
			}
		}
	}
	positions := alloc[byte](w, columns[0].Len()*arrow.Uint64SizeBytes)
	return func() (err error) {
		for i := range from {
			err = errors.Join(err, to[i].Upload(context.Background(), from[i]))
		}
		buffer := memory.NewResizableBuffer(memory.DefaultAllocator)
		buffer.Resize(positions.Len())
		return errors.Join(err, positions.Download(context.Background(), buffer.Bytes()))
	}
}

package arrowsort_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

var byFirst = []compute.SortKey{{NullPlacement: compute.SortNullsAtEnd}}

func streamOf(t *testing.T, schema *arrow.Schema, batches ...arrow.RecordBatch) array.RecordReader {
	r, err := array.NewRecordReader(schema, batches)
	require.NoError(t, err)
	return keep(t, r)
}

// chunksOf reads a stream to its end, and returns the chunks of each column.
func chunksOf(t *testing.T, r array.RecordReader) [][]arrow.Array {
	defer r.Release()
	columns := make([][]arrow.Array, r.Schema().NumFields())
	for r.Next() {
		r.RecordBatch().Retain()
		for i, column := range keep(t, r.RecordBatch()).Columns() {
			columns[i] = append(columns[i], column)
		}
	}
	require.NoError(t, r.Err())
	return columns
}

func TestStreamsOfEveryType(t *testing.T) {
	ctx := checked(t)
	for seed, typ := range slices.Concat(keyTypes, nestedTypes) {
		m := newMaker(ctx, t, seed)
		types := []arrow.DataType{keyTypes[seed%len(keyTypes)], typ, primitive.Int64}
		keys, limit := []compute.SortKey{m.key(0)}, []int{math.MaxInt, math.MaxInt, 333}[seed%3]
		var batches []arrow.RecordBatch
		var ids []int
		all := make([][]arrow.Array, len(types))
		for range 40 {
			own := m.ids(m.IntN(30))
			batch := m.batch(m.array(types[0], own), m.array(typ, m.ids(len(own))), m.array(types[2], m.ids(len(own))))
			batches, ids = append(batches, batch), append(ids, own...)
			for i := range all {
				all[i] = append(all[i], batch.Column(i))
			}
		}
		order := m.oracle(ctx, types[:1], [][]int{ids}, keys)[:min(limit, len(ids))]

		// The least limit that is accepted makes the most runs.
		sorted := withLeastMemory(t, func(bytes int) (array.RecordReader, error) {
			return arrowsort.SortStream(ctx, streamOf(t, batches[0].Schema(), batches...), keys,
				arrowsort.MemoryLimit(bytes), arrowsort.SpillDir(t.TempDir()), arrowsort.Limit(limit))
		})
		for i, chunks := range chunksOf(t, sorted) {
			sameRows(t, all[i], order, chunks...)
		}
	}
}

func withLeastMemory(t *testing.T, start func(bytes int) (array.RecordReader, error)) array.RecordReader {
	for bytes := 64 << 10; ; bytes += bytes / 2 {
		r, err := start(bytes)
		if !errors.Is(err, module.ErrOutOfMemory) {
			require.NoError(t, err)
			return r
		}
	}
}

// A meter is an allocator that knows the most it has had out.
type meter struct {
	memory.GoAllocator
	mu        sync.Mutex
	now, peak int
}

func (m *meter) count(bytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now += bytes
	m.peak = max(m.peak, m.now)
}

func (m *meter) Allocate(size int) []byte { m.count(size); return m.GoAllocator.Allocate(size) }
func (m *meter) Free(b []byte)            { m.count(-len(b)) }
func (m *meter) Reallocate(size int, b []byte) []byte {
	m.count(size - len(b))
	return m.GoAllocator.Reallocate(size, b)
}

var rowSchema = arrow.NewSchema([]arrow.Field{{Name: "key", Type: primitive.Int64}, {Name: "row", Type: primitive.Int64}, {Name: "body", Type: text.Binary}}, nil)

// A shape gives each row its key, and the width of its body.
type shape func(r *rand.Rand, row int) (key, width int)

func uniform(r *rand.Rand, _ int) (key, width int) { return r.IntN(1000), 100 }

// generate makes each batch only when it is asked for, and then ends with an error or none.
func generate(t *testing.T, mem memory.Allocator, rows, batchBytes int, s shape, end error) array.RecordReader {
	random, zeros := rand.New(rand.NewPCG(1, 1)), make([]byte, 1<<20)
	return keep(t, array.ReaderFromIter(rowSchema, func(yield func(arrow.RecordBatch, error) bool) {
		b := array.NewRecordBuilder(mem, rowSchema)
		defer b.Release()
		for row, bytes := 0, 0; row < rows; row++ {
			key, width := s(random, row)
			b.Field(0).(*array.Int64Builder).Append(int64(key))
			b.Field(1).(*array.Int64Builder).Append(int64(row))
			b.Field(2).(*array.BinaryBuilder).Append(zeros[:width])
			if bytes += width + 64; bytes >= batchBytes || row == rows-1 {
				if bytes = 0; !yield(b.NewRecordBatch(), nil) {
					return
				}
			}
		}
		if end != nil {
			yield(nil, end)
		}
	}))
}

// countSorted checks that generated rows come in stable order.
func countSorted(t *testing.T, r array.RecordReader) (rows int, err error) {
	defer r.Release()
	last := []int64{math.MinInt64, 0}
	for r.Next() {
		keys, numbers := r.RecordBatch().Column(0).(*array.Int64), r.RecordBatch().Column(1).(*array.Int64)
		for i := range keys.Len() {
			if keys.Value(i) < last[0] || keys.Value(i) == last[0] && numbers.Value(i) <= last[1] {
				require.Failf(t, "out of order", "row %d", rows)
			}
			last[0], last[1], rows = keys.Value(i), numbers.Value(i), rows+1
		}
	}
	return rows, r.Err()
}

func TestTheMemoryLimitHolds(t *testing.T) {
	const limit = 1 << 20
	for name, c := range map[string]struct {
		rows int
		shape
	}{
		"100 times the limit": {27_000, func(r *rand.Rand, _ int) (int, int) { return r.Int(), 4000 }},
		"one key":             {30_000, func(*rand.Rand, int) (int, int) { return 7, 200 }},
		"skewed keys":         {30_000, func(r *rand.Rand, _ int) (int, int) { return r.IntN(1 + r.IntN(2)*r.IntN(1000)), 200 }},
		"descending":          {30_000, func(_ *rand.Rand, row int) (int, int) { return -row, 200 }},
		"wide rows that meet": {30_000, func(r *rand.Rand, row int) (int, int) {
			if row%100 == 0 {
				return 500, 30_000
			}
			return r.IntN(1000), 0
		}},
	} {
		t.Run(name, func(t *testing.T) {
			mem := new(meter)
			sorted, err := arrowsort.SortStream(compute.WithAllocator(t.Context(), mem), generate(t, mem, c.rows, 16<<10, c.shape, nil), byFirst,
				arrowsort.MemoryLimit(limit), arrowsort.SpillDir(t.TempDir()), arrowsort.On(testkit.CPU(t).Engine))
			require.NoError(t, err)
			rows, err := countSorted(t, sorted)
			require.NoError(t, err)
			assert.Equal(t, c.rows, rows)
			assert.LessOrEqual(t, mem.peak, limit)
			assert.Zero(t, mem.now)
		})
	}
}

func TestStreamsOnEveryBackend(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx := checked(t)
		sorted, err := arrowsort.SortStream(ctx, generate(t, compute.GetAllocator(ctx), 5000, 16<<10, uniform, nil), byFirst,
			arrowsort.MemoryLimit(1<<20), arrowsort.SpillDir(t.TempDir()), arrowsort.On(b.Engine))
		require.NoError(t, err)
		rows, err := countSorted(t, sorted)
		require.NoError(t, err)
		assert.Equal(t, 5000, rows)
	})
}

func TestNothingIsSpilledNeedlessly(t *testing.T) {
	ctx, nowhere := checked(t), filepath.Join(t.TempDir(), "missing")
	sort := func(rows, limit int) (int, error) {
		sorted, err := arrowsort.SortStream(ctx, generate(t, compute.GetAllocator(ctx), rows, 16<<10, uniform, nil), byFirst,
			arrowsort.MemoryLimit(1<<20), arrowsort.SpillDir(nowhere), arrowsort.Limit(limit))
		if err != nil {
			return 0, err
		}
		return countSorted(t, sorted)
	}
	for _, c := range [][2]int{{0, 5}, {2000, 2000}, {20_000, 100}, {20_000, 0}} {
		rows, err := sort(c[0], c[1])
		require.NoError(t, err)
		assert.Equal(t, min(c[0], c[1]), rows)
	}
	_, err := sort(20_000, 20_000)
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, err, "spilling")
}

func TestTooSmallALimitSaysWhatWouldDo(t *testing.T) {
	ctx := checked(t)
	input := func() array.RecordReader {
		return generate(t, compute.GetAllocator(ctx), 3000, 1<<20, func(_ *rand.Rand, row int) (int, int) { return row, 4000 }, nil)
	}
	for name, start := range map[string]func(arrowsort.Option) (array.RecordReader, error){
		"sort": func(o arrowsort.Option) (array.RecordReader, error) {
			return arrowsort.SortStream(ctx, input(), byFirst, o)
		},
		"merge": func(o arrowsort.Option) (array.RecordReader, error) {
			return arrowsort.MergeStreams(ctx, []array.RecordReader{input()}, byFirst, o)
		},
	} {
		within := func(mebibytes int) error {
			r, err := start(arrowsort.MemoryLimit(mebibytes << 20))
			if err == nil {
				_, err = countSorted(t, r)
			}
			return err
		}
		err := within(1)
		require.ErrorIs(t, err, module.ErrOutOfMemory, name)
		need, err := strconv.Atoi(regexp.MustCompile(`limit of (\d+)MiB`).FindStringSubmatch(err.Error())[1])
		require.NoError(t, err)
		assert.NoError(t, within(need), name)
	}
}

func TestAStreamThatStopsLeavesNothing(t *testing.T) {
	broken, dir := errors.New("the cable is out"), t.TempDir()
	start := func(ctx context.Context, end error) (array.RecordReader, error) {
		return arrowsort.SortStream(ctx, generate(t, compute.GetAllocator(ctx), 20_000, 16<<10, uniform, end), byFirst, arrowsort.MemoryLimit(1<<20), arrowsort.SpillDir(dir))
	}
	_, err := start(checked(t), broken)
	assert.ErrorIs(t, err, broken)

	ctx, cancel := context.WithCancel(checked(t))
	sorted, err := start(ctx, nil)
	require.NoError(t, err)
	require.True(t, sorted.Next())
	names, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, names, "a process that is killed now must leave none")
	cancel()
	_, err = countSorted(t, sorted)
	assert.ErrorIs(t, err, context.Canceled)
	_, err = start(ctx, nil)
	assert.ErrorIs(t, err, context.Canceled)

	abandoned, err := start(checked(t), nil)
	require.NoError(t, err)
	abandoned.Release()
}

func TestMergedStreams(t *testing.T) {
	ctx := checked(t)
	for seed, typ := range keyTypes {
		m := newMaker(ctx, t, seed)
		keys, types := []compute.SortKey{m.key(0)}, []arrow.DataType{typ}
		var ins []array.RecordReader
		var ids []int
		all := make([][]arrow.Array, 2)
		for range 1 + m.IntN(5) {
			unsorted, own := m.ids(m.IntN(2)*m.IntN(200)), []int{}
			for _, i := range m.oracle(ctx, types, [][]int{unsorted}, keys) {
				own = append(own, unsorted[i])
			}
			batches := []arrow.RecordBatch{m.batch(m.array(typ, nil), m.array(primitive.Int64, nil))}
			all[0], all[1] = append(all[0], batches[0].Column(0)), append(all[1], batches[0].Column(1))
			for part := range slices.Chunk(own, 1+m.IntN(20)) {
				batch := m.batch(m.array(typ, part), m.array(primitive.Int64, m.ids(len(part))))
				batches, all[0], all[1] = append(batches, batch), append(all[0], batch.Column(0)), append(all[1], batch.Column(1))
			}
			ins, ids = append(ins, streamOf(t, batches[0].Schema(), batches...)), append(ids, own...)
		}
		limit := []int{math.MaxInt, 50}[seed%2]
		merged, err := arrowsort.MergeStreams(ctx, ins, keys, arrowsort.MemoryLimit(len(ins)*100<<10), arrowsort.Limit(limit))
		require.NoError(t, err)
		order := m.oracle(ctx, types, [][]int{ids}, keys)[:min(limit, len(ids))]
		for i, chunks := range chunksOf(t, merged) {
			sameRows(t, all[i], order, chunks...)
		}
	}
}

func TestAMergeReportsDisorder(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	stream := func(batches ...string) array.RecordReader {
		var all []arrow.RecordBatch
		for _, json := range batches {
			all = append(all, m.batch(m.parse(primitive.Int8, json)))
		}
		return streamOf(t, all[0].Schema(), all...)
	}
	for row, bad := range map[int][]string{2: {`[1, 5, 4, 3]`}, 3: {`[1, 2, 3]`, `[]`, `[2, 9]`}, 1: {`[null]`, `[1]`}} {
		merged, err := arrowsort.MergeStreams(ctx, []array.RecordReader{stream(`[1, 1]`), stream(bad...)}, byFirst)
		require.NoError(t, err)
		assert.False(t, keep(t, merged).Next())
		assert.ErrorIs(t, merged.Err(), module.ErrInvalid)
		assert.ErrorContains(t, merged.Err(), fmt.Sprintf("input 1: invalid argument: row %d belongs before", row))
	}
}

func TestBadStreams(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	small, large := m.batch(m.parse(primitive.Int8, `[1]`)), m.batch(m.parse(primitive.Int64, `[1]`))
	in, other := streamOf(t, small.Schema(), small), streamOf(t, large.Schema(), large)
	for want, err := range map[string]error{
		"an input is nil":                   failure(arrowsort.SortStream(ctx, nil, byFirst)),
		"or there is none":                  failure(arrowsort.MergeStreams(ctx, nil, byFirst)),
		"option Groups does not apply":      failure(arrowsort.SortStream(ctx, in, byFirst, arrowsort.Groups(new([]int)))),
		"no sort keys":                      failure(arrowsort.SortStream(ctx, in, nil)),
		"is not positive":                   failure(arrowsort.SortStream(ctx, in, byFirst, arrowsort.MemoryLimit(0))),
		"input 1: ":                         failure(arrowsort.MergeStreams(ctx, []array.RecordReader{in, other}, byFirst)),
		"option SpillDir does not apply":    failure(arrowsort.MergeStreams(ctx, []array.RecordReader{in}, byFirst, arrowsort.SpillDir("."))),
		"option MemoryLimit does not apply": failure(arrowsort.SortRecordBatch(ctx, small, byFirst, arrowsort.MemoryLimit(1))),
	} {
		assert.ErrorIs(t, err, module.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMergedColumnIsNullableIfAnyInputsIs(t *testing.T) {
	var ins []array.RecordReader
	for _, nullable := range []bool{false, true} {
		ins = append(ins, streamOf(t, arrow.NewSchema([]arrow.Field{{Name: "k", Type: primitive.Int64, Nullable: nullable}}, nil)))
	}
	merged, err := arrowsort.MergeStreams(t.Context(), ins, []compute.SortKey{{}})
	require.NoError(t, err)
	defer merged.Release()
	assert.True(t, merged.Schema().Field(0).Nullable)
}

package conformance_test

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// randomOperations are what TestRandomCalls goes through in turn.
var randomOperations = []struct {
	name string
	call func(*draw)
}{
	{"sort", anyOf(randomSort[uint8], randomSort[int16], randomSort[uint32], randomSort[int32], randomSort[float32], randomSort[uint64], randomSort[int64], randomSort[float64])},
	{"segments", anyOf(randomSegments[int8], randomSegments[uint16], randomSegments[int32], randomSegments[float32], randomSegments[uint64], randomSegments[float64])},
	{"top-k", anyOf(randomTopK[uint8], randomTopK[int16], randomTopK[uint32], randomTopK[float32], randomTopK[int64], randomTopK[float64])},
	{"select", anyOf(randomSelect[int8], randomSelect[uint16], randomSelect[int32], randomSelect[float32], randomSelect[uint64], randomSelect[float64])},
	{"gather", anyOf(randomGather[int32, uint8], randomGather[uint32, uint32], randomGather[int, [3]byte], randomGather[uint64, [3]uint64])},
	{"columns", randomColumns},
	{"rows", randomSortBy},
	{"strings", randomStrings},
	{"merge", randomMerge},
	{"merge-sort", anyOf(randomMergeSort(smallRows), randomMergeSort(pairRows))},
	{"sorted", anyOf(randomSorted[uint8], randomSorted[int16], randomSorted[uint32], randomSorted[float32], randomSorted[int64], randomSorted[float64])},
	{"reductions", anyOf(randomReductions[int8], randomReductions[uint16], randomReductions[int32], randomReductions[float32], randomReductions[uint64], randomReductions[float64])},
}

// argsortOnCPU is segmentedArgsort, but quick.
func argsortOnCPU[K radix.Key](d *draw, keys []K, offsets []int, c radixCall) []int {
	if o := orderOf[K](c); o.Kind == keybits.Float && o.ByBits { // which no argsort gives
		return segmentedArgsort(keys, offsets, c)
	}
	index := make([]int, len(keys))
	require.NoError(d.t, radix.Argsort(background, index, keys, append(c.options(), radix.On(referenceEngine()), radix.Segments(module.Host(offsets)))...))
	return index
}

// randomSortCall may carry values of any kind that its form takes.
func randomSortCall[K radix.Key](d *draw) radixCall {
	c := randomRadixCall[K](d)
	values := []valueArray{plainValues[uint16]("2B"), plainValues[uint64]("8B"), plainValues[[3]byte]("3B"), plainValues[[3]uint32]("12B")}
	if c.form != formAsync {
		values = append(values, hostValues("string", strconv.Itoa))
	}
	for c.op != opArgsort && d.IntN(4) == 0 {
		c.values = append(c.values, oneOf(d, values...))
	}
	return c
}

func randomSort[K radix.Key](d *draw) {
	c, keys, length := randomSortCall[K](d), randomKeys[K](d, d.n), d.n
	if d.IntN(6) == 0 {
		length = d.IntN(d.n + 1)
	}
	want := argsortOnCPU(d, keys, []int{0, length}, c)
	if length < d.n {
		c.values = append(c.values, valueArray{"length", func(s *radixSession, _ []int) (radix.Option, func()) {
			return radix.Length(placeArray(s, []int{length}).buffer), func() {}
		}})
	}
	checkCall(d.t, d.backendFor(c.form == formSlices), c, keys, want)
}

func randomSegments[K radix.Key](d *draw) {
	c, cut := randomSortCall[K](d), d.randomCut()
	keys := randomKeys[K](d, cut.n)
	want := argsortOnCPU(d, keys, cut.offsets, c)
	c.values = append(c.values, cut.anyOffsets(d.IntN(105)))
	checkCall(d.t, d.backendFor(c.form == formSlices), c, keys, want)
}

func randomTopK[K radix.Key](d *draw) {
	c, k := randomRadixCall[K](d), oneOf(d, d.IntN(min(d.n, 200)+1), drawMagnitude(d.Rand, d.n+1)-1)
	c.op = opArgsort
	b := d.backendFor(c.form == formSlices)
	if d.IntN(2) == 0 {
		keys := randomKeys[K](d, d.n)
		checkTopK[uint32](d.t, b, c, keys, argsortOnCPU(d, keys, []int{0, d.n}, c)[:k])
		return
	}
	cut := d.randomCut()
	keys := randomKeys[K](d, cut.n)
	checkTopKSegments[int](d.t, b, c, keys, cut.offsets, d.IntN(2) == 0, k, argsortOnCPU(d, keys, cut.offsets, c))
}

func (d *draw) session() *radixSession {
	s := &radixSession{t: d.t, backend: d.backend, form: oneOf(d, callForms...)}
	d.t.Cleanup(s.close)
	return s
}

func (d *draw) positions(count, n int) []int {
	positions := make([]int, count)
	for i := range positions {
		positions[i] = d.IntN(n)
	}
	return positions
}

func randomSelect[K radix.Key](d *draw) {
	ranks := d.positions(oneOf(d, 1, 2, 5, 40, 300), d.n+1)
	checkSelect(d.session(), randomKeys[K](d, d.n+1), ranks, oneOf(d, radix.Option{}, radix.Descending()))
}

func randomGather[I radix.Integer, E comparable](d *draw) {
	s, input := d.session(), make([]E, drawMagnitude(d.Rand, 2*d.n+1))
	sortcase.Fill(rawBytes(input), sortcase.Uniform, d.Uint64())
	positions := d.positions(d.n, len(input))
	dst, src, index := placeArray(s, make([]E, d.n)), placeArray(s, input), placeArray(s, convert[I](positions))
	gather := func(o ...radix.Option) error {
		return radix.GatherBuffer(background, dst.buffer, src.buffer, index.buffer, o...)
	}
	s.call(nil, gather, gather) // since Gather never runs on the device
	require.NoError(d.t, sortcase.DiffValues(sortcase.Gather(input, positions), dst.read()))
}

// table has fewer rows than other calls have keys, since comparing them takes long.
func (d *draw) table() *tableMaker {
	return &tableMaker{Rand: d.Rand, t: d.t, engine: d.backend.Engine, n: d.n / 16, onDevice: d.IntN(5)}
}

func randomColumns(d *draw) {
	m, reversed := d.table(), d.IntN(4) == 0
	for range 1 + d.IntN(4) {
		m.add(true, reversed)
	}
	var groups []int
	options := []radix.Option{radix.On(m.engine), radix.Groups(&groups)}
	if reversed {
		options = append(options, radix.Descending())
	}
	index := placed(m, make([]int, m.n))
	require.NoError(d.t, radix.ArgsortColumns(background, index, m.columns, options...))
	wantOrder, wantGroups := m.expected()
	require.NoError(d.t, sortcase.Diff(wantOrder, downloaded(d.t, index)))
	require.NoError(d.t, sortcase.Diff(wantGroups, groups), "groups")
}

// randomField orders rows that are their own positions, in either direction.
func randomField[K radix.Field](d *draw, keys []K) radix.Order[int] {
	return oneOf(d, radix.Asc[int, K], radix.Desc[int, K])(func(row int) K { return keys[row] })
}

func randomSortBy(d *draw) {
	m := d.table()
	var order radix.Order[int]
	for range 1 + d.IntN(3) {
		order = radix.By(order, oneOf(d,
			func() radix.Order[int] { return randomField(d, m.texts()) },
			func() radix.Order[int] { return randomField(d, randomKeys[int16](d, m.n)) },
			func() radix.Order[int] { return randomField(d, randomKeys[float64](d, m.n)) },
			func() radix.Order[int] { return randomField(d, drawn(m, func() bool { return d.IntN(2) == 0 })) },
			func() radix.Order[int] {
				return randomField(d, drawn(m, func() time.Time { return time.Unix(0, d.Int64()>>d.IntN(64)) }))
			})())
	}
	var wantGroups, groups []int
	want, got := make([]int, m.n), sortcase.Iota[int](m.n)
	require.NoError(d.t, radix.ArgsortBy(background, want, got, order, radix.On(referenceEngine()), radix.Groups(&wantGroups)))
	require.NoError(d.t, radix.SortBy(background, got, order, radix.On(d.backendFor(true).Engine), radix.Groups(&groups)))
	require.NoError(d.t, sortcase.Diff(want, got))
	require.NoError(d.t, sortcase.Diff(wantGroups, groups), "groups")
}

func randomStrings(d *draw) {
	got := d.table().texts()
	origins, want := sortcase.Iota[int](len(got)), stableOrder(got, cmp.Compare, false)
	input := slices.Clone(got)
	require.NoError(d.t, radix.SortStrings(background, got, radix.On(d.backendFor(true).Engine), radix.Values(module.Host(origins))))
	require.NoError(d.t, sortcase.Diff(want, origins))
	require.True(d.t, slices.Equal(sortcase.Gather(input, want), got))
}

func randomMerge(d *draw) {
	c, n, runs := nthMergeCall(d.IntN(120)), d.n/4, oneOf(d, 2, 2, 1+d.IntN(8), 1+d.IntN(100))
	if d.IntN(4) == 0 {
		c.dropped = d.IntN(n + 1)
	}
	if b := d.backendFor(c.place == inSlices); d.IntN(4) == 0 {
		pairRows.check(d.t, b, c, randomRows[rows.Pair](rows.Lawful, n), unevenRuns(n, runs))
	} else {
		oneOf(d, numberChecks...)(d.t, b, c, oneOf(d, sortcase.Shapes...), n, runs)
	}
}

func randomMergeSort[R rows.Row](api mergeAPI[R]) func(*draw) {
	return func(d *draw) {
		c := nthMergeCall(d.IntN(120))
		api.check(d.t, d.backendFor(c.place == inSlices), c, randomRows[R](rows.Lawful, d.n/8), nil)
	}
}

func randomSorted[K radix.Key](d *draw) {
	n := d.n / 2
	checkSortedKeys[K](d.t, d.backend, d.Rand, n, oneOf(d, d.IntN(2*n+1), drawMagnitude(d.Rand, n+1)), 4*n)
}

func randomReductions[V radix.Key](d *draw) {
	s := newSortedTrial[V](d.t, d.backend, d.IntN(24))
	defer s.close()
	checkReductions[int32](s, randomKeys[V](d, d.n), drawOffsets(d.Rand, d.n))
}

package conformance_test

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// uploaded returns a buffer from Alloc that holds s, and begins one element into its allocation.
func uploaded[T any](t *testing.T, e *module.Engine, s []T) *module.Buffer[T] {
	whole := allocOf[T](t, e, len(s)+1)
	t.Cleanup(func() { assert.NoError(t, whole.Close()) })
	buffer := viewOf(t, whole, 1, len(s)+1)
	require.NoError(t, buffer.Upload(t.Context(), s))
	return buffer
}

func downloaded[T any](t *testing.T, buffer *module.Buffer[T]) []T {
	s := make([]T, buffer.Len())
	require.NoError(t, buffer.Download(t.Context(), s))
	return s
}

// A tableMaker makes random columns of n rows, and their comparisons.
type tableMaker struct {
	*rand.Rand
	t        *testing.T
	engine   *module.Engine
	n        int
	onDevice int // of four buffers, about so many

	columns  []radix.Column
	compares []func(a, b int) int
}

func placed[T any](m *tableMaker, s []T) *module.Buffer[T] {
	if m.IntN(4) < m.onDevice {
		return uploaded(m.t, m.engine, s)
	}
	return module.Host(s)
}

// drawn returns n values, of which some number are distinct.
func drawn[K any](m *tableMaker, value func() K) []K {
	distinct, values := make([]K, 1+m.IntN(1+m.n>>m.IntN(12))), make([]K, m.n)
	for i := range distinct {
		distinct[i] = value()
	}
	for i := range values {
		values[i] = distinct[m.IntN(1+m.IntN(len(distinct)))]
	}
	return values
}

func numbersOf[K radix.Key](m *tableMaker, value func() K) (radix.Column, func(a, b int) int) {
	values := drawn(m, value)
	return radix.Numbers(placed(m, values)), func(a, b int) int { return cmp.Compare(values[a], values[b]) }
}

func textOf[O radix.Integer](m *tableMaker, texts []string) (radix.Column, func(a, b int) int) {
	offsets, all := []O{3}, []byte("pad")
	for _, s := range texts {
		all = append(all, s...)
		offsets = append(offsets, O(len(all)))
	}
	return radix.Text(placed(m, offsets), placed(m, all)), func(a, b int) int { return cmp.Compare(texts[a], texts[b]) }
}

func (m *tableMaker) texts() []string {
	pieces := []string{"\x00", "\xff", "a", "b\x80", "\x00\x00\x00\x00\x00\x00\x00", "a shared prefix/", strings.Repeat("a", 1100)}
	pieces = pieces[:1+m.IntN(len(pieces)-min(m.n/2000, 1))]
	return drawn(m, func() (s string) {
		for range m.IntN(12) {
			s += pieces[m.IntN(len(pieces))]
		}
		return s
	})
}

func (m *tableMaker) values(withText bool) (radix.Column, func(a, b int) int) {
	base, mask := m.Uint64(), m.Uint64()>>m.IntN(64)<<(m.IntN(2)*m.IntN(64))
	word := func() uint64 { return base + m.Uint64()&mask }
	special := []float64{math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 5e-324, -1}
	float := func() float64 {
		if m.IntN(4) == 0 {
			return special[m.IntN(len(special))]
		}
		return m.NormFloat64()
	}
	kinds := 8
	if withText {
		kinds = 12
	}
	switch m.IntN(kinds) {
	case 0:
		return numbersOf(m, func() int8 { return int8(word()) })
	case 1:
		return numbersOf(m, func() uint16 { return uint16(word()) })
	case 2:
		return numbersOf(m, func() int32 { return int32(word()) })
	case 3:
		return numbersOf(m, func() int64 { return int64(word()) })
	case 4:
		return numbersOf(m, word)
	case 5:
		return numbersOf(m, func() float32 { return float32(float()) })
	case 6:
		return numbersOf(m, float)
	case 7:
		width := 1 + m.IntN(20)
		values := drawn(m, func() []byte {
			value := make([]byte, width)
			value[m.IntN(width)], value[width-1] = byte(m.IntN(3)*127), byte(m.Uint32())
			return value
		})
		return radix.Binary(placed(m, slices.Concat(values...)), width), func(a, b int) int { return bytes.Compare(values[a], values[b]) }
	case 8:
		return textOf[int64](m, m.texts())
	}
	return textOf[int32](m, m.texts())
}

// add appends a column with a random direction, and perhaps nulls.
func (m *tableMaker) add(withText, reversed bool) {
	column, ascending := m.values(withText)
	direction, nullSide := 1, 1-2*m.IntN(2)
	if m.IntN(2) == 0 {
		column, direction = column.Descending(), -1
	}
	if reversed {
		direction = -direction
	}
	valid := bytes.Repeat([]byte{0xff}, (m.n+7)/8)
	if share := m.IntN(8) - 3; share >= 0 {
		for row := range m.n {
			if m.IntN(4) < share {
				valid[row/8] &^= 1 << (row % 8)
			}
		}
		if nullSide > 0 {
			column = column.NullsLast(placed(m, valid))
		} else {
			column = column.NullsFirst(placed(m, valid))
		}
	}
	m.columns, m.compares = append(m.columns, column), append(m.compares, func(a, b int) int {
		if x, y := int(valid[a/8]>>(a%8)&1), int(valid[b/8]>>(b%8)&1); x&y == 0 {
			return nullSide * (y - x)
		}
		return direction * ascending(a, b)
	})
}

func (m *tableMaker) compare(a, b int) int {
	for _, compare := range m.compares {
		if c := compare(a, b); c != 0 {
			return c
		}
	}
	return 0
}

// groupsOf returns the offsets of the runs of sorted rows that tie.
func groupsOf[T any](sorted []T, compare func(a, b T) int) []int {
	var offsets []int
	for i := range sorted {
		if i == 0 || compare(sorted[i-1], sorted[i]) != 0 {
			offsets = append(offsets, i)
		}
	}
	return append(offsets, len(sorted))
}

func (m *tableMaker) expected() (order, groups []int) {
	order = stableOrder(sortcase.Iota[int](m.n), m.compare, false)
	return order, groupsOf(order, m.compare)
}

func newTableMaker(t *testing.T, b testkit.Backend, seed uint64) *tableMaker {
	m := &tableMaker{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, engine: b.Engine}
	edges := []int{0, 1, 2, 31, 32, 33, 1023, 1024, 1025, sizeFor(b, 2_500_001, 4100)}
	if m.n = m.IntN(sizeFor(b, 100_000, 3000) >> m.IntN(6)); seed < uint64(len(edges)) {
		m.n = edges[seed]
	}
	return m
}

func TestColumnsAreSortedStably(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for seed := range uint64(sizeFor(b, 100, 60)) {
			m := newTableMaker(t, b, seed)
			m.onDevice = 2 * m.IntN(3)
			var groups []int
			options, reversed := []radix.Option{radix.On(b.Engine), radix.Groups(&groups)}[:2-seed%4/3], m.IntN(4) == 0
			if reversed {
				options = append(options, radix.Descending())
			}
			for range 1 + m.IntN(4) {
				m.add(true, reversed)
			}
			wantOrder, wantGroups := m.expected()
			if seed%2 == 0 {
				index := placed(m, make([]uint32, m.n))
				require.NoError(t, radix.ArgsortColumns(t.Context(), index, m.columns, options...))
				require.True(t, slices.Equal(convert[uint32](wantOrder), downloaded(t, index)), "seed %d", seed)
			} else {
				index := placed(m, make([]int, m.n))
				require.NoError(t, radix.ArgsortColumns(t.Context(), index, m.columns, options...))
				require.True(t, slices.Equal(wantOrder, downloaded(t, index)), "seed %d", seed)
			}
			require.True(t, seed%4 == 3 || slices.Equal(wantGroups, groups), "the groups of seed %d", seed)
		}
		requireRanOnBackend(t, b)
	})
}

func TestColumnsAsynchronouslyInTheCallersScratch(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		for seed := range uint64(24) {
			m := newTableMaker(t, b, seed)
			m.onDevice = 4
			for range 1 + m.IntN(3) {
				m.add(false, false)
			}
			wantOrder, wantGroups := m.expected()
			index, offsets, count := allocOf[int64](t, b.Engine, m.n), allocOf[int32](t, b.Engine, len(wantGroups)+2), allocOf[int](t, b.Engine, 1)
			var need int
			groups := radix.GroupsBuffer(offsets, count)
			require.NoError(t, radix.ArgsortColumns(t.Context(), index, m.columns, groups, radix.MeasureScratch(&need)))
			scratch := radix.Scratch(allocOf[byte](t, b.Engine, need))
			require.NoError(t, radix.ArgsortColumns(t.Context(), index, m.columns, groups, scratch, radix.Async(stream)))
			require.NoError(t, stream.Sync(t.Context()))
			require.True(t, slices.Equal(convert[int64](wantOrder), downloaded(t, index)), "seed %d", seed)
			require.Equal(t, []int{len(wantGroups) - 1}, downloaded(t, count))
			require.True(t, slices.Equal(convert[int32](append(wantGroups, m.n, m.n)), downloaded(t, offsets)), "the groups of seed %d", seed)
		}
		requireRanOnBackend(t, b)
	})
}

func TestAnAsynchronousSortOfColumnsNeverWaits(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	stream, err := b.Engine.NewStream()
	require.NoError(t, err)
	columns := []radix.Column{radix.Binary(uploaded(t, b.Engine, make([]byte, 160)), 16)}
	index, before := allocOf[int32](t, b.Engine, 10), len(b.StandIn.Calls())
	require.NoError(t, radix.ArgsortColumns(t.Context(), index, columns, radix.Async(stream)))
	assert.NotRegexp(t, "Synchronize|DtoH", b.StandIn.Calls()[before:])
}

// rounds counts those of the sorts by columns so far.
func rounds(b testkit.Backend) int {
	return strings.Count(strings.Join(b.StandIn.Launches(), " "), "columns.settle")
}

func TestTextTakesFewRounds(t *testing.T) {
	t.Parallel()
	const n = 600
	stem := strings.Repeat("a", 20_000) + "b"
	for name, c := range map[string]struct {
		text func(i int) string
		most int
	}{
		"one duplicate":              {func(int) string { return stem[:2000] }, 1},
		"a few short words":          {func(i int) string { return []string{"de", "dk", "", "d"}[i%4] }, 1},
		"a long shared prefix":       {func(i int) string { return stem[:3000] + string(rune(i*7%n)) }, 1},
		"a few huge strings":         {func(i int) string { return stem[i%2:][:max(1, 20_000*(1-i%100))] }, 4},
		"each parts from the others": {func(i int) string { return stem[len(stem)-8*(i*7%n)-1:] }, 30},
	} {
		b := testkit.StandIn(t, standin.Config{}, engine.Config{})
		m := &tableMaker{Rand: rand.New(rand.NewPCG(1, 2)), t: t, engine: b.Engine, n: n, onDevice: 4}
		texts, index := make([]string, n), make([]int, n)
		for i := range texts {
			texts[i] = c.text(i)
		}
		column, _ := textOf[int32](m, texts)
		require.NoError(t, radix.ArgsortColumns(t.Context(), module.Host(index), []radix.Column{column}))
		assert.Equal(t, stableOrder(texts, cmp.Compare, false), index, name)
		assert.LessOrEqual(t, rounds(b), c.most, name)
	}
}

func TestNarrowColumnsShareARoundAndUnreachedOnesAreNotRead(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	rows, read := sortcase.Iota[int](1000), 0
	order := radix.By(
		radix.Asc(func(i int) int { return math.MinInt + i%10<<40 }),
		radix.Desc(func(i int) float64 { return float64(i) }),
		radix.Asc(func(int) string { return "" }),
		radix.Asc(func(int) int { read++; return 0 }),
	)
	require.NoError(t, radix.SortBy(t.Context(), rows, order, radix.On(b.Engine)))
	assert.Equal(t, []int{990, 980}, rows[:2])
	assert.Equal(t, 1, rounds(b))
	assert.Zero(t, read)
}

func TestColumnsNeedAtMost40BytesARow(t *testing.T) {
	t.Parallel()
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		for _, n := range []int{1 << 20, 1 << 24, 1 << 27} {
			// Measuring touches no buffer.
			keys, err := module.Borrow[int64](b.Engine, 1<<40, n)
			require.NoError(t, err)
			index, err := module.Borrow[int64](b.Engine, 1<<41, n)
			require.NoError(t, err)
			var need int
			require.NoError(t, radix.ArgsortColumns(t.Context(), index, []radix.Column{radix.Numbers(keys)}, radix.MeasureScratch(&need)))
			assert.LessOrEqual(t, need+8*n, 40*n+8<<20, "%d rows", n)
		}
	})
}

func TestColumnsTooLargeForTheDevice(t *testing.T) {
	t.Parallel()
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		n := sizeFor(b, 1<<21, 20_000)
		b = withLimit(t, b, 24*n)
		m := &tableMaker{Rand: rand.New(rand.NewPCG(1, 2)), t: t, engine: b.Engine, n: n}
		m.add(true, false)
		m.add(true, false)
		wantOrder, wantGroups := m.expected()
		index, groups := make([]int, n), []int(nil)
		require.NoError(t, radix.ArgsortColumns(t.Context(), module.Host(index), m.columns, radix.Groups(&groups), radix.On(b.Engine)))
		assert.True(t, slices.Equal(wantOrder, index) && slices.Equal(wantGroups, groups))
		assert.EqualValues(t, 1, b.Engine.Stats().GPUCalls)
		requireRanOnBackend(t, b)
		assert.ErrorIs(t, radix.ArgsortColumns(t.Context(), allocOf[int32](t, b.Engine, n), m.columns), module.ErrOutOfMemory)
	})
}

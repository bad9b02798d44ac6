package conformance_test

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// sortsByLike checks SortBy, on rows that are their own positions.
func sortsByLike(t *testing.T, b testkit.Backend, n int, order radix.Order[int], compare func(a, b int) int, options ...radix.Option) {
	t.Helper()
	got, want := sortcase.Iota[int](n), sortcase.Iota[int](n)
	slices.SortStableFunc(want, compare)
	require.NoError(t, radix.SortBy(t.Context(), got, order, append(options, radix.On(b.Engine))...))
	require.True(t, slices.Equal(want, got), "%d rows are not in their stable order", n)
}

// checkField sorts by draws from the values, in both directions.
func checkField[K radix.Field](t *testing.T, b testkit.Backend, compare func(a, b K) int, values ...K) {
	t.Helper()
	random, keys := rand.New(rand.NewPCG(1, 2)), make([]K, 200)
	for i := range keys {
		keys[i] = values[random.IntN(len(values))]
	}
	key := func(row int) K { return keys[row] }
	sortsByLike(t, b, len(keys), radix.Asc(key), func(a, b int) int { return compare(keys[a], keys[b]) })
	sortsByLike(t, b, len(keys), radix.Desc(key), func(a, b int) int { return compare(keys[b], keys[a]) })
}

func TestSortByEveryKindOfField(t *testing.T) {
	t.Parallel()
	type (
		flag  bool
		label string
		blob  []byte
		ratio float32
	)
	nan, inf, minusZero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	noon, zero := time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC), time.Time{}.Unix()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkField[int8](t, b, cmp.Compare, math.MinInt8, -1, 0, 1, math.MaxInt8)
		checkField[int16](t, b, cmp.Compare, math.MinInt16, -1, 0, 1, math.MaxInt16)
		checkField[int32](t, b, cmp.Compare, math.MinInt32, -1, 0, 1, math.MaxInt32)
		checkField[int](t, b, cmp.Compare, math.MinInt, math.MinInt+1, -1, 0, 1, math.MaxInt)
		checkField[time.Duration](t, b, cmp.Compare, -time.Hour, 0, time.Second)
		checkField[uint8](t, b, cmp.Compare, 0, 127, 128, 255)
		checkField[uint16](t, b, cmp.Compare, 0, 255, 256, math.MaxUint16)
		checkField[uint32](t, b, cmp.Compare, 0, 1<<31, math.MaxUint32)
		checkField[uint64](t, b, cmp.Compare, 0, 1, 1<<63, math.MaxUint64-1, math.MaxUint64)
		checkField[uintptr](t, b, cmp.Compare, 7)
		checkField(t, b, cmp.Compare, nan, -nan, -inf, -1, -5e-324, minusZero, 0, 5e-324, 1, math.Nextafter(1, 2), inf)
		checkField(t, b, cmp.Compare, ratio(nan), ratio(-nan), ratio(-inf), -1, ratio(minusZero), 0, 1e-45, ratio(inf))
		checkField(t, b, func(a, b flag) int { return cmp.Compare(strconv.FormatBool(bool(a)), strconv.FormatBool(bool(b))) }, false, true)
		checkField[label](t, b, cmp.Compare, "", "\x00", "\x00\x00", "a", "a\x00", "a\x00b", "ab", "é", "\xff", "Z")
		checkField(t, b, func(a, b blob) int { return bytes.Compare(a, b) }, nil, blob{}, blob{0}, blob{0, 255}, blob{1}, make(blob, 9), make(blob, 8, 20))
		checkField(t, b, time.Time.Compare, time.Time{}, time.Time{}.Add(-1), time.Unix(0, 0), time.Unix(0, -1),
			noon, noon.In(time.FixedZone("east", 3600)), noon.Add(1), noon.AddDate(400, 0, 0), time.Now(),
			time.Unix(math.MaxInt64+zero, 999_999_999), time.Unix(math.MinInt64, 0), time.Unix(math.MaxInt64, 0))
		requireRanOnBackend(t, b)
	})
}

// manyRows is enough for every path that the back end can take in a moment.
func manyRows(b testkit.Backend) int {
	switch {
	case b.RealGPU:
		return 1<<20 + 3
	case b.Device:
		return 2_003
	}
	return 40_003
}

func TestSortBySeveralKeys(t *testing.T) {
	t.Parallel()
	type row struct {
		paid    bool
		country string
		tenant  int16
		price   float64
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		random, rows := rand.New(rand.NewPCG(3, 4)), make([]row, manyRows(b))
		for i := range rows {
			country := [...]string{"", "de", "de", "de", "de", "dk", "united states"}[random.IntN(7)]
			rows[i] = row{random.IntN(9) == 0, country, int16(random.NormFloat64() * 50), math.Round(random.NormFloat64()*30) / 100}
		}
		unpaid := radix.Desc(func(i int) bool { return !rows[i].paid })
		country := radix.Asc(func(i int) string { return rows[i].country })
		tenant := radix.Asc(func(i int) int16 { return rows[i].tenant })
		price := radix.Desc(func(i int) float64 { return rows[i].price })
		byPaid := func(a, b int) int {
			return cmp.Compare(strconv.FormatBool(rows[a].paid), strconv.FormatBool(rows[b].paid))
		}
		byNumbers := func(a, b int) int {
			return cmp.Or(cmp.Compare(rows[a].tenant, rows[b].tenant), cmp.Compare(rows[b].price, rows[a].price))
		}
		byCountry := func(a, b int) int { return cmp.Compare(rows[a].country, rows[b].country) }

		numbers := radix.By(tenant, price)
		for _, n := range []int{0, 1, 2, 49, 257, len(rows)} {
			sortsByLike(t, b, n, radix.By(unpaid, country, numbers), func(a, b int) int { return cmp.Or(byPaid(a, b), byCountry(a, b), byNumbers(a, b)) })
		}
		sortsByLike(t, b, len(rows), radix.By(numbers, country), func(a, b int) int { return cmp.Or(byNumbers(b, a), byCountry(b, a)) }, radix.Descending())
		requireRanOnBackend(t, b)
	})
}

func TestSortStrings(t *testing.T) {
	t.Parallel()
	megabyte := strings.Repeat("x", 1<<20) + "y"
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		random := rand.New(rand.NewPCG(5, 6))
		for name, c := range map[string]struct {
			n    int
			text func() string
		}{
			"numbers": {manyRows(b), func() string { return strconv.FormatUint(random.Uint64()>>random.IntN(64), 10) }},
			"paths": {manyRows(b), func() string {
				return "/srv/" + strconv.Itoa(random.IntN(3)) + "/objects/" + strconv.Itoa(random.Int())
			}},
			"zero bytes":         {500, func() string { return string(make([]byte, random.IntN(40))) + "\x01"[:random.IntN(2)] }},
			"empty":              {100, func() string { return "" }},
			"a megabyte shared":  {60, func() string { return megabyte[random.IntN(20) : len(megabyte)-random.IntN(2)] }},
			"a stair of lengths": {2000, func() string { return megabyte[len(megabyte)-random.IntN(20_000):] }},
		} {
			got := make([]string, c.n)
			for i := range got {
				got[i] = c.text()
			}
			want := slices.Sorted(slices.Values(got))
			require.NoError(t, radix.SortStrings(t.Context(), got, radix.On(b.Engine)))
			assert.True(t, slices.Equal(want, got), name)
		}
		requireRanOnBackend(t, b)
	})
}

func TestSortStringsKeepsEqualByteSlicesInOrder(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		keys := [][]byte{make([]byte, 1, 3), nil, {1}, make([]byte, 1, 2), make([]byte, 0, 4)}
		require.NoError(t, radix.SortStrings(t.Context(), keys, radix.Descending(), radix.On(b.Engine)))
		var capacities []int
		for _, key := range keys {
			capacities = append(capacities, cap(key))
		}
		assert.Equal(t, []int{1, 3, 2, 0, 4}, capacities)
	})
}

func TestSortByKeepsPointersAliveWhileTheCollectorRuns(t *testing.T) {
	type row struct {
		id   *int
		name string
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		rows := make([]row, min(manyRows(b), 1<<17))
		for i, id := range rand.New(rand.NewPCG(7, 8)).Perm(len(rows)) {
			rows[i] = row{&id, strconv.Itoa(id)}
		}
		// Only the sort refers to these keys.
		order := radix.Asc(func(r row) string { return strconv.Itoa(1e9 + *r.id) })
		done := make(chan error, 1)
		go func() { done <- radix.SortBy(t.Context(), rows, order, radix.On(b.Engine)) }()
		for i := 0; i < 100 && len(done) == 0; i++ {
			runtime.GC()
		}
		require.NoError(t, <-done)
		for i, r := range rows {
			if *r.id != i || r.name != strconv.Itoa(i) {
				require.Failf(t, "a row is wrong", "row %d is %d, %q", i, *r.id, r.name)
			}
		}
	})
}

func TestSortByRowsOfSizeZero(t *testing.T) {
	order := radix.Asc(func(struct{}) int { return 1 })
	assert.NoError(t, radix.SortBy(t.Context(), make([]struct{}, 100), order))
}

func TestSortByCarriesValuesAndFindsGroups(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for _, n := range []int{0, 1, manyRows(b)} {
			input := make([]string, n)
			for i, x := range shuffled(n) {
				input[i] = "a rather long name/" + strconv.Itoa(int(x>>(x%16)))
			}
			want, on := stableOrder(input, cmp.Compare, true), radix.On(b.Engine)
			names, copies, ids, groups := slices.Clone(input), slices.Clone(input), sortcase.Iota[int](n), []int(nil)
			require.NoError(t, radix.SortStrings(t.Context(), names, on, radix.Descending(), radix.Groups(&groups),
				radix.Values(module.Host(ids)), radix.Values(module.Host(copies))))
			assert.True(t, slices.Equal(want, ids) && slices.Equal(names, copies))
			assert.True(t, slices.Equal(groupsOf(names, cmp.Compare), groups))

			index, again, before := make([]int32, n), []int(nil), slices.Clone(input)
			require.NoError(t, radix.ArgsortBy(t.Context(), index, input, radix.Desc(strings.Clone), on, radix.Groups(&again)))
			assert.True(t, slices.Equal(convert[int32](want), index) && slices.Equal(groups, again) && slices.Equal(before, input))
			assert.True(t, slices.IsSortedFunc(names, func(a, b string) int { return cmp.Compare(b, a) }))
		}
		requireRanOnBackend(t, b)
	})
}

func checkArrays[K radix.ByteArray](t *testing.T, b testkit.Backend) {
	random, keys := rand.New(rand.NewPCG(1, 2)), make([]K, 300)
	for i := range keys {
		rawBytes(keys[i : i+1])[random.IntN(len(keys[i]))] = byte(random.IntN(3) * 127)
	}
	key, compare := func(row int) K { return keys[row] }, func(a, b int) int { return bytes.Compare(rawBytes(keys[a:a+1]), rawBytes(keys[b:b+1])) }
	sortsByLike(t, b, len(keys), radix.AscArray(key), compare)
	sortsByLike(t, b, len(keys), radix.DescArray(key), func(a, b int) int { return compare(b, a) })
}

func TestSortByArrays(t *testing.T) {
	t.Parallel()
	type uuid [16]byte
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkArrays[[1]byte](t, b)
		checkArrays[uuid](t, b)
		checkArrays[[20]byte](t, b)
	})
}

func TestKeysThatAreArraysAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	rows, on := make([][16]byte, 10_000), radix.On(testkit.CPU(t).Engine)
	order := radix.AscArray(func(id [16]byte) [16]byte { return id })
	assert.Less(t, testing.AllocsPerRun(3, func() { require.NoError(t, radix.SortBy(t.Context(), rows, order, on)) }), 200.0)
}

// Small chunks make key functions write into the stagers, and strings straddle them.
func TestSortByThroughTheStagers(t *testing.T) {
	t.Parallel()
	b := testkit.StandIn(t, standin.Config{}, engine.Config{ChunkBytes: 1 << 10})
	keys := shuffled(3000)
	name := func(i int) string { return strings.Repeat("ab", int(keys[i]%7*(keys[i]%5)*(keys[i]%4))) }
	order := radix.By(radix.Asc(name), radix.Desc(func(i int) uint16 { return uint16(keys[i]) }))
	sortsByLike(t, b, len(keys), order, func(a, b int) int { return cmp.Or(cmp.Compare(name(a), name(b)), cmp.Compare(keys[b], keys[a])) })
	assert.Positive(t, b.Engine.Stats().PinnedBytes)

	panicky := radix.Asc(func(i int) uint32 { return keys[:2900][i] })
	assert.Panics(t, func() { _ = radix.SortBy(t.Context(), sortcase.Iota[int](3000), panicky, radix.On(b.Engine)) })
	var calls atomic.Int64
	fickle := radix.Asc(func(int) string { return name(int(calls.Add(1) % 2999)) })
	rows := sortcase.Iota[int](3000)
	require.NoError(t, radix.SortBy(t.Context(), rows, fickle, radix.On(b.Engine)))
	assert.True(t, hasEachPosition(rows))
	require.NoError(t, b.Engine.Close())
	assert.Zero(t, b.StandIn.Usage())
	assert.Empty(t, b.StandIn.Complaints())
}

func TestKeyFunctionsMaySortOnTheSameEngine(t *testing.T) {
	t.Parallel()
	on := radix.On(testkit.StandIn(t, standin.Config{}, engine.Config{}).Engine)
	median := radix.Asc(func(row []int32) int32 {
		row = slices.Clone(row)
		time.Sleep(5 * time.Millisecond) // so that the calls overlap
		assert.NoError(t, radix.Sort(t.Context(), row, on))
		return row[1]
	})
	var calls sync.WaitGroup
	for range 12 {
		calls.Go(func() {
			rows := [][]int32{{9, 0, 4}, {3, 1, 2}}
			assert.NoError(t, radix.SortBy(t.Context(), rows, median, on))
			assert.Equal(t, [][]int32{{3, 1, 2}, {9, 0, 4}}, rows)
		})
	}
	calls.Wait()
}

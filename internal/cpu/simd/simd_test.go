//go:build unix

package simd

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
)

func onEveryPath(t *testing.T, narrow, wide func(*testing.T)) {
	defer func(before Path) { Active = before }(Active)
	for _, Active = range Paths {
		t.Run(Active.Name+"/uint32", narrow)
		t.Run(Active.Name+"/uint64", wide)
	}
}

// eachInput gives test keys of every length up to most, and a few longer, and two
// more arrays. All three end at a guard page, and then begin at one.
func eachInput[W keybits.Word](t *testing.T, most int, test func(keys, a, b []W, shape sortcase.Shape)) {
	lengths := append(sortcase.Iota[int](most+1), chunk, chunk+1, 2*chunk+77)
	longest := slices.Max(lengths)
	rooms := [3][]W{guarded[W](t, longest), guarded[W](t, longest), guarded[W](t, longest)}
	for i, n := range lengths {
		for side, first := range []int{len(rooms[0]) - n, 0} {
			shape := sortcase.Shapes[(i+7*side)%len(sortcase.Shapes)]
			keys := rooms[0][first:][:n:n]
			sortcase.Fill(keys, shape, uint64(n))
			test(keys, rooms[1][first:][:n:n], rooms[2][first:][:n:n], shape)
		}
	}
}

func TestSort(t *testing.T) { onEveryPath(t, testSort[uint32], testSort[uint64]) }

func testSort[W keybits.Word](t *testing.T) {
	if !Has[W]() {
		require.Zero(t, Leaf[W]())
		return
	}
	check := func(keys, dst, spare []W, shape sortcase.Shape) {
		want := slices.Sorted(slices.Values(keys))
		for _, src := range [][]W{keys, dst, spare} {
			copy(src, keys)
			Sort(dst, spare, src, 0, ^W(0))
			require.NoError(t, sortcase.Diff(want, dst), "%d %s keys", len(keys), shape)
		}
		if n := len(keys); n > 12 {
			pivot := keys[n/3]
			m := SplitInPlace(keys, spare[n-n/4:], pivot)
			slices.Sort(keys[:m])
			slices.Sort(keys[m:])
			require.NoError(t, sortcase.Diff(want, keys), "%d %s keys", n, shape)
			require.Equal(t, slices.Index(want, pivot), m)
		}
	}
	eachInput(t, 2*Leaf[W]()+20, check)
	for _, shape := range sortcase.Shapes {
		const n = 9001
		check(sortcase.Keys[W](shape, n, 1), make([]W, n), make([]W, n), shape)
	}
}

// By the zero-one principle, these inputs are the hard ones for a network.
func TestNetworksSortZerosAndOnes(t *testing.T) {
	onEveryPath(t, testZerosAndOnes[uint32], testZerosAndOnes[uint64])
}

func testZerosAndOnes[W keybits.Word](t *testing.T) {
	for n := 8; n <= Leaf[W](); n += 8 {
		keys := make([]W, n)
		for trial := range 200 {
			for i := range keys {
				keys[i] = W(min(sortcase.Mix(uint64(trial*n+i))%200/uint64(trial+1), 1))
			}
			want := slices.Sorted(slices.Values(keys))
			Sort(keys, nil, keys, 0, 1)
			require.True(t, slices.Equal(want, keys), "%d keys, trial %d", n, trial)
		}
	}
}

func TestSortWithoutSamples(t *testing.T) {
	onEveryPath(t, testWithoutSamples[uint32], testWithoutSamples[uint64])
}

func testWithoutSamples[W keybits.Word](t *testing.T) {
	for i := 0; Has[W]() && i < len(sortcase.Shapes); i++ {
		keys := sortcase.Keys[W](sortcase.Shapes[i], 3000, 1)
		want := slices.Sorted(slices.Values(keys))
		quicksort(kernelsOf[W](), keys, make([]W, len(keys)), keys, 0, ^W(0), 0, false)
		require.NoError(t, sortcase.Diff(want, keys), sortcase.Shapes[i])
	}
}

func TestPasses(t *testing.T) {
	onEveryPath(t, testPasses[uint32, float32], testPasses[uint64, float64])
}

func testPasses[W uint32 | uint64, F float32 | float64](t *testing.T) {
	words := guarded[uint32](t, 3*chunk)
	eachInput(t, 100, func(keys, a, _ []W, shape sortcase.Shape) {
		n := len(keys)
		if n == 0 {
			return
		}
		order := []keybits.Order{keybits.Of[W](), keybits.Of[F]()}[n%2]
		order.Descending = n%3 == 0
		ranker, mask := keybits.NewRanker[W](order), ^W(0)>>(n%5)<<(n%3)
		ranks, masked, varying := make([]W, n), make([]W, n), W(0)
		for i, key := range keys {
			ranks[i], masked[i] = ranker.Rank(key), key&mask
			varying |= masked[i] ^ masked[0]
		}

		ToRanks(a, keys, ranker)
		require.NoError(t, sortcase.Diff(ranks, a), shape)
		ToKeys(a, a, ranker)
		require.NoError(t, sortcase.Diff(keys, a), shape)

		span := SpanOf(keys, uint64(mask))
		require.Equal(t, Span{uint64(slices.Min(masked)), uint64(slices.Max(masked)), uint64(varying)}, span, shape)

		for _, limit := range []W{0, slices.Min(ranks), ranks[n/2], ^W(0)} {
			want := slices.IndexFunc(append(ranks, 0), func(rank W) bool { return rank <= limit })
			require.Equal(t, want, Find(keys, ranker, limit), shape)
		}

		special := slices.IndexFunc(append(slices.Clone(keys), ^W(0)), func(key W) bool {
			x := float64(sortcase.FromBits[F](uint64(key)))
			return math.IsNaN(x) || x == 0 && math.Signbit(x)
		})
		require.Equal(t, special, FindSpecial(keys, keybits.Float), shape)

		const first = 3
		joint := Joint{Mask: uint64(mask), Least: span.Least, PositionBits: bits.Len(uint(first + n))}
		_, hi := span.Bits()
		joint.Cut = max(hi+joint.PositionBits-32, 0)
		narrow, wide := words[len(words)-n:], make([]uint64, n)
		Join(narrow, keys, joint, first)
		Join(wide, keys, joint, first)
		for i, key := range masked {
			if want := (uint64(key)-span.Least)>>joint.Cut<<joint.PositionBits | uint64(first+i); want != wide[i] || want != uint64(narrow[i]) {
				require.Failf(t, "wrong word", "%d of %d: want %x, got %x and %x", i, n, want, narrow[i], wide[i])
			}
		}

		slices.Sort(masked)
		copy(a, masked)
		require.Equal(t, n, NextDescent(a, 1, uint64(mask)), shape)
		for _, at := range []int{1, n / 2, n - 1} {
			if at > 0 && at < n && a[at-1] > 0 {
				a[at] = ^mask
				require.Equal(t, at, NextDescent(a, 1, uint64(mask)), shape)
				a[at] = masked[at]
			}
		}
	})
}

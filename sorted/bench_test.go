package sorted_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// BenchmarkHost times calls on slices, on a CPU engine and on any GPU, beside the loops
// that they replace. n keys are drawn from n/repeats values.
func BenchmarkHost(b *testing.B) {
	engines := []*module.Engine{nil, nil}
	for i, option := range []module.Option{module.CPU(), module.GPU(0)} {
		if e, err := module.Open(option); err == nil {
			engines[i] = e
			defer e.Close()
		}
	}
	for _, n := range []int{10_000, 100_000, 1 << 20, 1 << 24} {
		for _, repeats := range []int{1, 16, 4096} {
			for _, c := range hostCases(b, engines[0], n, repeats) {
				name := fmt.Sprintf("%s/repeats%d/n=%d/", c.name, repeats, n)
				b.Run(name+"loop", func(b *testing.B) {
					for b.Loop() {
						c.loop()
					}
				})
				for i, e := range engines {
					b.Run(name+[]string{"cpu", "gpu"}[i], func(b *testing.B) {
						if e == nil {
							b.Skip("there is no GPU")
						}
						require.NoError(b, c.call(e))
						for b.Loop() {
							if err := c.call(e); err != nil {
								b.Fatal(err)
							}
						}
					})
				}
			}
		}
	}
}

type hostCase struct {
	name string
	loop func()
	call func(*module.Engine) error
}

// The loops leave their results here, so that the compiler keeps them.
var (
	keptKeys      []uint32
	keptFloats    []float32
	keptPositions [2][]int
	keptCount     int
)

func hostCases(b *testing.B, cpu *module.Engine, n, repeats int) []hostCase {
	ctx, random := b.Context(), rand.New(rand.NewPCG(1, 2))
	drawn, values := make([]uint32, n), make([]float32, n)
	for i := range drawn {
		drawn[i], values[i] = random.Uint32N(uint32(n/repeats+1)), random.Float32()
	}
	keys, halves := slices.Clone(drawn), slices.Clone(drawn)
	require.NoError(b, radix.Sort(ctx, keys, radix.On(cpu)))
	require.NoError(b, radix.Sort(ctx, halves, radix.Segments(module.Host([]int{0, n / 2, n})), radix.On(cpu)))
	first, second, needles := halves[:n/2], halves[n/2:], drawn[:n/4]
	_, offsets, err := sorted.Groups(ctx, keys, sorted.On(cpu))
	require.NoError(b, err)

	cases := []hostCase{
		{"until", func() { keptCount = untilLoop(keys) }, func(e *module.Engine) error { return errorOf(sorted.Until(ctx, keys, sorted.On(e))) }},
		{"unique", func() { keptKeys = uniqueLoop(keys) }, func(e *module.Engine) error { return errorOf(sorted.Unique(ctx, keys, sorted.On(e))) }},
		{"groups", func() { keptKeys, keptPositions[0] = groupsLoop(keys) }, func(e *module.Engine) error {
			_, _, err := sorted.Groups(ctx, keys, sorted.On(e))
			return err
		}},
		{"sum", func() { keptFloats = sumLoop(values, offsets) }, func(e *module.Engine) error { return errorOf(sorted.Sum(ctx, values, offsets, sorted.On(e))) }},
		{"max", func() { keptKeys = maxLoop(drawn, offsets) }, func(e *module.Engine) error { return errorOf(sorted.Max(ctx, drawn, offsets, sorted.On(e))) }},
		{"bounds", func() { keptPositions[0] = boundsLoop(keys, needles) }, func(e *module.Engine) error {
			return errorOf(sorted.LowerBound(ctx, keys, needles, sorted.On(e)))
		}},
		{"intersection", func() { keptKeys = intersectionLoop(first, second) }, func(e *module.Engine) error {
			return errorOf(sorted.Intersection(ctx, first, second, sorted.On(e)))
		}},
		{"union", func() { keptKeys = unionLoop(first, second) }, func(e *module.Engine) error { return errorOf(sorted.Union(ctx, first, second, sorted.On(e))) }},
		{"select", func() { keptKeys = append(keptKeys[:0], drawn...); slices.Sort(keptKeys) }, func(e *module.Engine) error {
			return errorOf(radix.Select(ctx, drawn, []int{n / 2}, radix.On(e)))
		}},
	}
	if repeats > 16 { // the join would have a thousand pairs for each key
		return cases
	}
	return append(cases, hostCase{"join", func() { keptPositions[0], keptPositions[1] = joinLoop(first, second) }, func(e *module.Engine) error {
		_, _, err := sorted.Join(ctx, first, second, sorted.On(e))
		return err
	}})
}

func errorOf[T any](_ T, err error) error { return err }

func untilLoop(keys []uint32) int {
	for i := 1; i < len(keys); i++ {
		if keys[i] < keys[i-1] {
			return i
		}
	}
	return len(keys)
}

func uniqueLoop(keys []uint32) (distinct []uint32) {
	for i, key := range keys {
		if i == 0 || key != keys[i-1] {
			distinct = append(distinct, key)
		}
	}
	return distinct
}

func groupsLoop(keys []uint32) (distinct []uint32, offsets []int) {
	for i, key := range keys {
		if i == 0 || key != keys[i-1] {
			distinct, offsets = append(distinct, key), append(offsets, i)
		}
	}
	return distinct, append(offsets, len(keys))
}

func sumLoop(values []float32, offsets []int) []float32 {
	sums := make([]float32, len(offsets)-1)
	for i := range sums {
		var sum float32
		for _, x := range values[offsets[i]:offsets[i+1]] {
			sum += x
		}
		sums[i] = sum
	}
	return sums
}

func maxLoop(values []uint32, offsets []int) []uint32 {
	maxima := make([]uint32, len(offsets)-1)
	for i := range maxima {
		maxima[i] = slices.Max(values[offsets[i]:offsets[i+1]])
	}
	return maxima
}

func boundsLoop(keys, needles []uint32) []int {
	at := make([]int, len(needles))
	for i, needle := range needles {
		at[i], _ = slices.BinarySearch(keys, needle)
	}
	return at
}

func intersectionLoop(a, b []uint32) (both []uint32) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case b[j] < a[i]:
			j++
		default:
			both, i, j = append(both, a[i]), i+1, j+1
		}
	}
	return both
}

func unionLoop(a, b []uint32) []uint32 {
	either, i, j := make([]uint32, 0, len(a)+len(b)), 0, 0
	for i < len(a) && j < len(b) {
		switch {
		case a[i] < b[j]:
			either, i = append(either, a[i]), i+1
		case b[j] < a[i]:
			either, j = append(either, b[j]), j+1
		default:
			either, i, j = append(either, a[i]), i+1, j+1
		}
	}
	return append(append(either, a[i:]...), b[j:]...)
}

func joinLoop(a, b []uint32) (left, right []int) {
	first := 0
	for i, key := range a {
		for first < len(b) && b[first] < key {
			first++
		}
		for j := first; j < len(b) && b[j] == key; j++ {
			left, right = append(left, i), append(right, j)
		}
	}
	return left, right
}

package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// checks launch every family of kernels, which a test holds them to.
var checks = []check{
	{"sort of 8-bit keys", checkSort[int8]},
	{"sort of 16-bit keys", checkSort[uint16]},
	{"sort of 32-bit keys", checkSort[float32]},
	{"sort of 64-bit keys", checkSort[int64]},
	{"sort with wide values", checkWideValues},
	{"segmented sort of 32-bit keys", checkSegments[uint32]},
	{"segmented sort of 64-bit keys", checkSegments[float64]},
	{"top-k of 32-bit keys", checkTopK[float32]},
	{"top-k of 64-bit keys", checkTopK[uint64]},
	{"sort by columns", checkColumns},
	{"merge of 8-bit keys", checkMerge[uint8]},
	{"merge of 16-bit keys", checkMerge[int16]},
	{"merge of 32-bit keys", checkMerge[int32]},
	{"merge of 64-bit keys", checkMerge[float64]},
	{"calls on sorted 8-bit keys", checkSorted[int8]},
	{"calls on sorted 16-bit keys", checkSorted[uint16]},
	{"calls on sorted 32-bit keys", checkSorted[float32]},
	{"calls on sorted 64-bit keys", checkSorted[int64]},
	{"reductions of 8-bit values", checkReductions[uint8]},
	{"reductions of 16-bit values", checkReductions[int16]},
	{"reductions of 32-bit values", checkReductions[int32]},
	{"reductions of 64-bit values", checkReductions[float64]},
	{"selection of 8-bit keys", checkSelect[uint8]},
	{"selection of 16-bit keys", checkSelect[int16]},
	{"selection of 32-bit keys", checkSelect[float32]},
	{"selection of 64-bit keys", checkSelect[uint64]},
}

// A check makes some calls, whose results must be the same on every engine.
type check struct {
	name string
	run  func(*trial) error
}

// A trial is one run of a check. Its random numbers depend only on n.
type trial struct {
	ctx     context.Context
	engine  *module.Engine
	n       int
	random  *rand.Rand
	results hash.Hash
}

type digest [sha256.Size]byte

// digest runs the check at each size, and sums up what it kept.
func (c check) digest(ctx context.Context, e *module.Engine, sizes []int) (digest, error) {
	results := sha256.New()
	for _, n := range sizes {
		if err := c.run(&trial{ctx, e, n, rand.New(rand.NewPCG(1, uint64(n))), results}); err != nil {
			return digest{}, err
		}
	}
	return digest(results.Sum(nil)), nil
}

// keep adds results, which have no pointers or padding, to those that are compared.
func keep[T any](t *trial, results []T) {
	t.results.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(results))), len(results)*int(unsafe.Sizeof(results[0]))))
}

// randomKeys returns n keys of any bits, NaNs among them. A quarter are repeats.
func randomKeys[K radix.Key](t *trial) []K {
	keys := make([]K, t.n)
	for i := range keys {
		word := t.random.Uint64()
		if keys[i] = *(*K)(unsafe.Pointer(&word)); i%4 == 3 {
			keys[i] = keys[word%uint64(min(i, 1000))]
		}
	}
	return keys
}

// randomOffsets cut n keys into segments, whose lengths range from none to longest.
func randomOffsets(t *trial, longest int) []int {
	offsets := []int{0}
	for end := 0; end < t.n; offsets = append(offsets, end) {
		end = min(end+t.random.IntN(longest)>>t.random.IntN(bits.Len(uint(longest))), t.n)
	}
	return offsets
}

func checkSort[K radix.Key](t *trial) error {
	keys, index, on := randomKeys[K](t), make([]uint32, t.n), radix.On(t.engine)
	err := errors.Join(radix.Argsort(t.ctx, index, keys, radix.Descending(), on), radix.Sort(t.ctx, keys, on))
	keep(t, index)
	keep(t, keys)
	return err
}

func checkWideValues(t *trial) error {
	keys, values := randomKeys[uint32](t), make([][3]int32, t.n)
	for i := range values {
		values[i][i%3] = int32(i)
	}
	err := radix.SortPairs(t.ctx, keys, values, radix.On(t.engine))
	keep(t, values)
	return err
}

func checkSegments[K radix.Key](t *trial) error {
	keys, index := randomKeys[K](t), make([]uint32, t.n)
	for _, offsets := range [][]int{randomOffsets(t, 20), randomOffsets(t, 9000), randomOffsets(t, t.n/3), {0, t.n / 3, t.n}} {
		if err := radix.Argsort(t.ctx, index, keys, radix.Segments(module.Host(offsets)), radix.On(t.engine)); err != nil {
			return err
		}
		keep(t, index)
	}
	return nil
}

func checkTopK[K radix.Key](t *trial) error {
	keys, on := randomKeys[K](t), radix.On(t.engine)
	_, top, err := radix.TopK(t.ctx, keys, 10, on)
	if err != nil {
		return err
	}
	_, bottoms, _, err := radix.BottomKSegments(t.ctx, keys, randomOffsets(t, t.n/3), 5, on)
	keep(t, top)
	keep(t, bottoms)
	return err
}

func checkColumns(t *trial) error {
	offsets := make([]int32, t.n+1)
	for i := range t.n {
		offsets[i+1] = offsets[i] + t.random.Int32N(12)
	}
	letters := make([]byte, offsets[t.n])
	for i := range letters {
		letters[i] = "aaab"[t.random.IntN(4)]
	}
	columns := []radix.Column{
		radix.Text(module.Host(offsets), module.Host(letters)).NullsLast(module.Host(randomKeys[byte](t))),
		radix.Numbers(module.Host(randomKeys[float32](t))).Descending(),
	}
	index, groups := make([]int, t.n), []int(nil)
	err := radix.ArgsortColumns(t.ctx, module.Host(index), columns, radix.Groups(&groups), radix.On(t.engine))
	keep(t, index)
	keep(t, groups)
	return err
}

func checkMerge[K merge.Key](t *trial) error {
	runs, merged := slices.Collect(slices.Chunk(randomKeys[K](t), t.n/5)), make([]K, t.n)
	for _, run := range runs {
		if err := radix.Sort(t.ctx, run, radix.On(t.engine)); err != nil {
			return err
		}
	}
	err := merge.Runs(t.ctx, merged, runs, merge.On(t.engine))
	keep(t, merged)
	return err
}

func checkSorted[K radix.Key](t *trial) error {
	a, b, on := randomKeys[K](t), randomKeys[K](t), sorted.On(t.engine)
	errSort := radix.Sort(t.ctx, a, radix.On(t.engine))
	bounds, errBounds := sorted.LowerBound(t.ctx, a, b, on)
	until, errUntil := sorted.Until(t.ctx, slices.Concat(a, b), on)
	distinct, offsets, errGroups := sorted.Groups(t.ctx, a, on)
	rest, errSets := sorted.Difference(t.ctx, a, distinct, on)
	left, right, errJoin := sorted.Join(t.ctx, distinct, a, on)
	keep(t, slices.Concat(bounds, []int{until}, offsets, left, right))
	keep(t, slices.Concat(distinct, rest))
	return errors.Join(errSort, errBounds, errUntil, errGroups, errSets, errJoin)
}

func checkReductions[V radix.Key](t *trial) error {
	values, offsets, on := randomKeys[V](t), randomOffsets(t, t.n/3), sorted.On(t.engine)
	maxima, errMax := sorted.Max(t.ctx, values, offsets, on)
	for i := range values { // sums of any bits would nearly all be NaNs
		values[i] = V(t.random.Float64() * 100)
	}
	sums, errSum := sorted.Sum(t.ctx, values, offsets, on)
	keep(t, slices.Concat(maxima, sums))
	return errors.Join(errMax, errSum)
}

func checkSelect[K radix.Key](t *trial) error {
	picked, err := radix.Select(t.ctx, randomKeys[K](t), []int{t.n / 2, t.n - 1, t.n / 100}, radix.On(t.engine))
	keep(t, picked)
	return err
}

package conformance_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// A soakJob prepares a call on n elements. Given that call's error, check says
// what is wrong with the data. Checks take linear time, so that the engine is
// what is kept busy.
type soakJob func(e *module.Engine, seed uint64, n int) (call func(context.Context) error, check func(error) error)

// Some jobs take only a part of n, so that none needs much more of the device than a sort.
var soakJobs = []soakJob{
	soakSort[uint32], soakSort[int64], soakPairs, soakArgsort, soakMerge, soakMergeSort, soakSortBy, soakStrings,
	soakLikeCPU(soakTopK), soakLikeCPU(soakSelect), soakLikeCPU(soakGather), soakLikeCPU(soakColumns),
	soakLikeCPU(soakGroups), soakLikeCPU(soakSearch), soakLikeCPU(soakSets), soakLikeCPU(soakJoin),
}

// soakBufferJobs keep their data on the device, in at most 4 bytes for each of n.
var soakBufferJobs = []soakJob{soakBuffer, soakLikeCPU(soakPipeline)}

type soakKey interface{ uint32 | int64 }

// soakKeys returns keys of which, depending on the seed, none or many are equal.
func soakKeys[K soakKey](seed uint64, n int) []K {
	keys := make([]K, n)
	for i := range keys {
		keys[i] = K(sortcase.Mix(seed+uint64(i)) >> (seed % 4 * 18))
	}
	return keys
}

// soakSum is the same for every order of the same keys.
func soakSum[K soakKey](keys []K) (sum uint64) {
	for _, k := range keys {
		sum += sortcase.Mix(uint64(k))
	}
	return sum
}

func checkSoakKeys[K soakKey](keys []K, sum uint64, sorted bool) error {
	switch {
	case soakSum(keys) != sum:
		return errors.New("elements were lost")
	case sorted && !slices.IsSorted(keys):
		return errors.New("the keys are out of order")
	}
	return nil
}

// checkSoakOrigins checks that origins holds each position of input once, and if
// sorted is set, in the stable order.
func checkSoakOrigins(input, origins []uint32, sorted bool) error {
	seen := make([]bool, len(input))
	var last uint64
	for i, origin := range origins {
		if int(origin) >= len(input) || seen[origin] {
			return fmt.Errorf("element %d is a stranger, or a duplicate", i)
		}
		rank := uint64(input[origin])<<32 | uint64(origin)
		if sorted && rank < last {
			return fmt.Errorf("element %d is out of order", i)
		}
		seen[origin], last = true, rank
	}
	return nil
}

func soakSort[K soakKey](e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
	keys := soakKeys[K](seed, n)
	sum := soakSum(keys)
	return func(ctx context.Context) error { return radix.Sort(ctx, keys, radix.On(e)) },
		func(err error) error { return checkSoakKeys(keys, sum, err == nil) }
}

func soakPairs(e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
	input, origins := soakKeys[uint32](seed, n), sortcase.Iota[uint32](n)
	keys := slices.Clone(input)
	return func(ctx context.Context) error { return radix.SortPairs(ctx, keys, origins, radix.On(e)) },
		func(err error) error {
			if wrong := checkSoakOrigins(input, origins, err == nil); wrong != nil {
				return wrong
			}
			if !slices.EqualFunc(keys, origins, func(key, origin uint32) bool { return key == input[origin] }) {
				return errors.New("a value has left its key")
			}
			return nil
		}
}

func soakArgsort(e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
	keys, index := soakKeys[uint32](seed, n), make([]uint32, n)
	return func(ctx context.Context) error { return radix.Argsort(ctx, index, keys, radix.On(e)) },
		func(err error) error {
			switch {
			case !slices.Equal(keys, soakKeys[uint32](seed, n)):
				return errors.New("the keys have changed")
			case err != nil:
				return nil
			}
			return checkSoakOrigins(keys, index, true)
		}
}

func soakMerge(e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
	both, dst, split := make([]uint32, n), make([]uint32, n), int(seed%uint64(n))
	for i := 1; i < n; i++ {
		if i != split {
			both[i] = both[i-1] + uint32(sortcase.Mix(seed+uint64(i))%8)
		}
	}
	sum := soakSum(both)
	return func(ctx context.Context) error {
			return merge.Slices(ctx, dst, both[:split], both[split:], merge.On(e))
		},
		func(err error) error {
			if err != nil {
				return checkSoakKeys(both, sum, false)
			}
			return checkSoakKeys(dst, sum, true)
		}
}

func soakMergeSort(e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
	input, table := soakKeys[uint32](seed, n/2), make([]rows.Pair, n/2)
	row := func(i uint64) rows.Pair {
		return rows.Pair{rows.New[rows.Pair](rows.Lawful, uint16(input[i]), 0)[0], i}
	}
	for i := range table {
		input[i] &= 0xFFFF
		table[i] = row(uint64(i))
	}
	return func(ctx context.Context) error { return merge.Sort(ctx, table, rows.PairOrder, merge.On(e)) },
		func(err error) error {
			origins := make([]uint32, len(table))
			for i, got := range table {
				if got[1] >= uint64(len(input)) || got != row(got[1]) {
					return fmt.Errorf("row %d is damaged", i)
				}
				origins[i] = uint32(got[1])
			}
			return checkSoakOrigins(input, origins, err == nil)
		}
}

// checkSoakRows requires the stable order, or after an error that no row has moved.
func checkSoakRows(input, origins []uint32, err error) error {
	if err != nil {
		return sortcase.Diff(sortcase.Iota[uint32](len(input)), origins)
	}
	return checkSoakOrigins(input, origins, true)
}

func soakSortBy(e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
	input, origins := soakKeys[uint32](seed, n/4+1), sortcase.Iota[uint32](n/4+1)
	order := radix.By(
		radix.Asc(func(row uint32) uint8 { return uint8(input[row] >> 24) }),
		radix.Asc(func(row uint32) float64 { return float64(input[row]) }))
	return func(ctx context.Context) error { return radix.SortBy(ctx, origins, order, radix.On(e)) },
		func(err error) error { return checkSoakRows(input, origins, err) }
}

func soakStrings(e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
	input, origins := soakKeys[uint32](seed, n/8+1), sortcase.Iota[uint32](n/8+1)
	texts := make([]string, len(input))
	for i, key := range input {
		texts[i] = string(binary.BigEndian.AppendUint32([]byte("a prefix/"), key))
	}
	before := slices.Clone(texts)
	return func(ctx context.Context) error {
			return radix.SortStrings(ctx, texts, radix.Values(module.Host(origins)), radix.On(e))
		},
		func(err error) error {
			if wrong := checkSoakRows(input, origins, err); wrong != nil {
				return wrong
			}
			if !slices.EqualFunc(texts, origins, func(text string, origin uint32) bool { return text == before[origin] }) {
				return errors.New("a value has left its string")
			}
			return nil
		}
}

// soakBuffer takes keys through a buffer and a stream of its own.
func soakBuffer(e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
	keys := soakKeys[uint32](seed, n)
	sum := soakSum(keys)
	call := func(ctx context.Context) (err error) {
		buffer, err := module.Alloc[uint32](ctx, e, n)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, buffer.Close()) }()
		stream, err := e.NewStream()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stream.Close()) }()
		if err := buffer.Upload(ctx, keys); err != nil {
			return err
		}
		if err := radix.SortBuffer(ctx, buffer, radix.Async(stream)); err != nil {
			return err
		}
		if err := stream.Sync(ctx); err != nil {
			return err
		}
		return buffer.Download(ctx, keys)
	}
	return call, func(err error) error { return checkSoakKeys(keys, sum, err == nil) }
}

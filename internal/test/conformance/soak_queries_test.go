package conformance_test

import (
	"cmp"
	"context"
	"errors"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// A soakQuery only reads its input, so it can run on one engine and then on another.
type soakQuery[T any] func(context.Context, *module.Engine) ([]T, error)

// soakLikeCPU makes a job of a query, whose result must be the CPU's.
func soakLikeCPU[T soakKey | int](prepare func(seed uint64, n int) soakQuery[T]) soakJob {
	return func(e *module.Engine, seed uint64, n int) (func(context.Context) error, func(error) error) {
		call := prepare(seed, n)
		var got []T
		return func(ctx context.Context) (err error) {
				got, err = call(ctx, e)
				return err
			},
			func(err error) error {
				if err != nil {
					return nil
				}
				want, err := call(background, referenceEngine())
				return errors.Join(err, sortcase.Diff(want, got))
			}
	}
}

// soakRun returns sorted keys, with gaps of minGap or a little more.
func soakRun(seed uint64, n int, minGap uint32) []uint32 {
	keys := make([]uint32, n)
	for i := 1; i < n; i++ {
		keys[i] = keys[i-1] + minGap + uint32(sortcase.Mix(seed+uint64(i))%4)
	}
	return keys
}

func soakTopK(seed uint64, n int) soakQuery[int] {
	keys := soakKeys[uint32](seed, n/2+1)
	offsets := []int{0, int(seed % uint64(len(keys))), len(keys)}
	return func(ctx context.Context, e *module.Engine) ([]int, error) {
		_, index, _, err := radix.TopKSegments(ctx, keys, offsets, 100, radix.On(e))
		return index, err
	}
}

func soakSelect(seed uint64, n int) soakQuery[uint32] {
	keys := soakKeys[uint32](seed, n)
	return func(ctx context.Context, e *module.Engine) ([]uint32, error) {
		return radix.Select(ctx, keys, []int{n / 2, n * 99 / 100}, radix.On(e))
	}
}

func soakGather(seed uint64, n int) soakQuery[uint32] {
	src, index := soakKeys[uint32](seed, n), soakKeys[uint32](seed+1, n)
	for i := range index {
		index[i] %= uint32(n)
	}
	return func(ctx context.Context, e *module.Engine) ([]uint32, error) {
		dst := make([]uint32, n)
		return dst, radix.GatherBuffer(ctx, module.Host(dst), module.Host(src), module.Host(index), radix.On(e))
	}
}

func soakColumns(seed uint64, n int) soakQuery[uint32] {
	n = n/4 + 1
	offsets := soakRun(seed, n+1, 0)
	letters := rawBytes(soakKeys[uint32](seed, n))[:offsets[n]]
	columns := []radix.Column{radix.Text(module.Host(offsets), module.Host(letters)), radix.Numbers(module.Host(soakKeys[int64](seed, n))).Descending()}
	return func(ctx context.Context, e *module.Engine) ([]uint32, error) {
		index := make([]uint32, n)
		return index, radix.ArgsortColumns(ctx, module.Host(index), columns, radix.On(e))
	}
}

func soakGroups(seed uint64, n int) soakQuery[int64] {
	keys, values := soakRun(seed, n/2+1, 0), soakKeys[int64](seed, n/2+1)
	return func(ctx context.Context, e *module.Engine) ([]int64, error) {
		_, offsets, err := sorted.Groups(ctx, keys, sorted.On(e))
		if err != nil {
			return nil, err
		}
		return sorted.Sum(ctx, values, offsets, sorted.On(e))
	}
}

func soakSearch(seed uint64, n int) soakQuery[int] {
	keys, needles := soakRun(seed, n/2+1, 0), soakKeys[uint32](seed, n/2+1)
	for i := range needles {
		needles[i] %= uint32(n)
	}
	return func(ctx context.Context, e *module.Engine) ([]int, error) {
		return sorted.LowerBound(ctx, keys, needles, sorted.On(e))
	}
}

func soakSets(seed uint64, n int) soakQuery[uint32] {
	a, b, set := soakRun(seed, n, 0), soakRun(^seed, n/2, 0), setCalls[uint32]()[seed%4]
	return func(ctx context.Context, e *module.Engine) ([]uint32, error) {
		return set.onSlices(ctx, a, b, sorted.On(e))
	}
}

func soakJoin(seed uint64, n int) soakQuery[int] {
	facts, unique := soakRun(seed, n/4+1, 0), soakRun(^seed, n/8+1, 1)
	return func(ctx context.Context, e *module.Engine) ([]int, error) {
		left, right, err := sorted.Join(ctx, facts, unique, sorted.On(e))
		return append(left, right...), err
	}
}

// soakPipeline chains calls on a stream of its own, through a count on the device: it
// sorts keys, and finds the least of the distinct ones.
func soakPipeline(seed uint64, n int) soakQuery[uint32] {
	input, k := soakKeys[uint32](seed, n/4+1), min(n/4+1, 10)
	return func(ctx context.Context, e *module.Engine) (_ []uint32, err error) {
		keys, keysErr := module.Upload(ctx, e, input)
		distinct, distinctErr := module.Alloc[uint32](ctx, e, len(input))
		count, countErr := module.Alloc[int](ctx, e, 1)
		least, leastErr := module.Upload(ctx, e, make([]uint32, k))
		index, indexErr := module.Alloc[int32](ctx, e, k)
		stream, streamErr := e.NewStream()
		defer func() {
			err = errors.Join(err, stream.Close(), keys.Close(), distinct.Close(), count.Close(), least.Close(), index.Close())
		}()
		if err := cmp.Or(keysErr, distinctErr, countErr, leastErr, indexErr, streamErr); err != nil {
			return nil, err
		}
		err = cmp.Or(
			radix.SortBuffer(ctx, keys, radix.Async(stream)),
			sorted.UniqueBuffer(ctx, distinct, count, keys, sorted.Async(stream)),
			radix.BottomKBuffer(ctx, least, index, distinct, k, radix.Length(count), radix.Async(stream)),
			stream.Sync(ctx))
		if err != nil {
			return nil, err
		}
		return module.Download(ctx, least)
	}
}

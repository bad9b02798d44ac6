package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// A sorter is one way to sort Go slices.
type sorter int

const (
	onGPU sorter = iota
	onCPU
	automatic
	limited // on the GPU, with a memory limit of a quarter of the data
	copiesAroundCUB
	standardLibrary
)

// A contest is an operation on Go slices. Its peer is the fastest of the rivals.
type contest struct {
	ours   sorter
	rivals []sorter
}

func (c contest) against(s sorter) bool { return slices.Contains(c.rivals, s) }

var contests = map[string]contest{
	"host":    {onGPU, []sorter{copiesAroundCUB}},
	"cpu":     {onCPU, []sorter{standardLibrary}},
	"gpu":     {onGPU, []sorter{onCPU}},
	"auto":    {automatic, []sorter{onCPU, onGPU}},
	"limited": {limited, []sorter{onGPU}},
}

// slowFrom is the fewest keys on which the standard library is timed only once.
const slowFrom = 1 << 19

// A room is host memory that the cases use in turn, so that its pages are touched only once.
type room []uint64

func take[T any](r *room, n int) []T {
	if words := n*int(unsafe.Sizeof(*new(T)))/8 + 1; len(*r) < words {
		*r = make(room, words)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&(*r)[0])), n)
}

// hostArrays is one side's operands. Without values in the case, values is empty.
type hostArrays[K radix.Key, V radix.Integer] struct {
	keys   []K
	values []V
}

// measureHost races each rival in turn, and returns the result against the fastest.
func measureHost[K radix.Key, V radix.Integer](r *rig, c benchCase, trials int) (best result, err error) {
	var a [2]hostArrays[K, V]
	for i := range a {
		a[i] = hostArrays[K, V]{take[K](&r.rooms[i][0], c.n), take[V](&r.rooms[i][1], c.n*min(c.value.size, 1))}
	}
	ours, closeOurs, err := a[0].side(r, c, c.contest.ours)
	if err != nil {
		return result{}, err
	}
	defer closeOurs()
	for i, rival := range c.contest.rivals {
		peer, closePeer, err := a[1].side(r, c, rival)
		if err != nil {
			return result{}, err
		}
		res, err := race{
			ours: ours, peer: peer, time: wallTime, compare: func() error { return a[0].compare(a[1]) },
			slowPeer: rival == standardLibrary && c.n >= slowFrom,
		}.measure(trials)
		closePeer()
		if err != nil {
			return result{}, err
		}
		if i == 0 || res.peer < best.peer {
			best = res
		}
	}
	return best, nil
}

func wallTime(run func() error) (time.Duration, error) {
	start := time.Now()
	err := run()
	return time.Since(start), err
}

// side returns the side that sorts a with s, and the function that ends it.
func (a hostArrays[K, V]) side(r *rig, c benchCase, s sorter) (_ side, end func(), err error) {
	prepare := func(seed int) error {
		if err := errors.Join(r.prepare(c, r.ours, seed), r.stream.Sync(context.Background())); err != nil {
			return err
		}
		return errors.Join(download(r, a.keys, r.ours.keys), download(r, a.values, r.ours.values))
	}
	switch s {
	case standardLibrary:
		return side{prepare, func() error { slices.Sort(a.keys); return nil }}, func() {}, nil
	case copiesAroundCUB:
		sort := r.job(c).Bind(r.cub)
		keys, values := bytesOf(a.keys), bytesOf(a.values)
		return side{prepare, func() error {
			return errors.Join(
				r.cub.Upload(r.peer.keys.addr, keys), r.cub.Upload(r.peer.values.addr, values), sort(),
				r.cub.Download(keys, r.peer.keys.addr), r.cub.Download(values, r.peer.values.addr))
		}}, func() {}, nil
	}

	engine, end := r.engine, func() {}
	if s != onGPU {
		options := map[sorter][]module.Option{onCPU: {module.CPU()}, limited: {module.GPU(0), module.MemoryLimit(c.bytes() / 4)}}
		if engine, err = module.Open(options[s]...); err != nil {
			return side{}, nil, err
		}
		end = func() { engine.Close() }
		if err := engine.Warm(context.Background()); err != nil {
			end()
			return side{}, nil, err
		}
	}
	options := append(radixOptions(c), radix.On(engine))
	return side{prepare, func() error {
		if err := a.sort(c, options); err != nil || s != limited {
			return err
		}
		if peak := engine.Stats().PeakDeviceBytes; peak > c.bytes()/4 {
			return fmt.Errorf("the engine held %d bytes, more than its limit of %d", peak, c.bytes()/4)
		}
		return nil
	}}, end, nil
}

func (a hostArrays[K, V]) sort(c benchCase, options []radix.Option) error {
	switch ctx := context.Background(); {
	case c.order.Argsort:
		return radix.Argsort(ctx, a.values, a.keys, options...)
	case c.value.size != 0:
		return radix.SortPairs(ctx, a.keys, a.values, options...)
	default:
		return radix.Sort(ctx, a.keys, options...)
	}
}

func (a hostArrays[K, V]) compare(peer hostArrays[K, V]) error {
	if !equal(a.keys, peer.keys) || !equal(a.values, peer.values) {
		return errors.New("our output differs from the peer's")
	}
	return nil
}

// equal compares by value, as the two sides may order −0 and +0 differently. Bytes are quicker.
func equal[T radix.Key](a, b []T) bool {
	return string(bytesOf(a)) == string(bytesOf(b)) || slices.Equal(a, b)
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

package main

import (
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/tools/bench/orders"
	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// An element is a type as a case names it.
type element struct {
	typ  peer.Type
	size int
	// bind returns the call that is our side of a case with keys of this type.
	bind func(*rig, benchCase) (func() error, error)
	// measureHost runs a case on Go slices. Only numbers have it.
	measureHost func(r *rig, c benchCase, trials int) (result, error)
}

func (e element) array(addr driver.DevicePtr, n int) peer.Array {
	return peer.Array{Addr: addr, Type: e.typ, N: n}
}

var (
	numbers = map[string]element{
		"u8":  number[uint8](peer.U8),
		"u16": number[uint16](peer.U16),
		"u32": number[uint32](peer.U32),
		"u64": number[uint64](peer.U64),
		"i8":  number[int8](peer.I8),
		"i16": number[int16](peer.I16),
		"i32": number[int32](peer.I32),
		"i64": number[int64](peer.I64),
		"f32": number[float32](peer.F32),
		"f64": number[float64](peer.F64),

		"bf16": number[uint16](peer.BF16),
	}
	values   = map[string]element{"u32": numbers["u32"], "u64": numbers["u64"]}
	compared = map[string]element{
		"u32":   ordered(peer.U32, &uint32Order),
		"row16": ordered(peer.Row16, &rowOrder),
	}
)

// The generated orders. They are nil without generated.go, so that the rest builds without nvcc.
var (
	uint32Order *merge.Order[uint32]
	rowOrder    *merge.Order[orders.Row]
)

func number[K radix.Key](typ peer.Type) element {
	return element{typ, int(unsafe.Sizeof(K(0))), func(r *rig, c benchCase) (func() error, error) {
		keys, err := module.Borrow[K](r.engine, r.ours.keys.addr, c.n)
		options := append(radixOptions(c), radix.Async(r.stream), c.segments.ours)
		switch {
		case err != nil:
			return nil, err
		case c.algorithm == peer.Merge:
			return bindMerge(r, c, keys)
		case c.value.size == 4:
			return bindPairs[uint32](r, c, keys, options)
		case c.value.size == 8:
			return bindPairs[uint64](r, c, keys, options)
		}
		return func() error { return radix.SortBuffer(context.Background(), keys, options...) }, nil
	}, func(r *rig, c benchCase, trials int) (result, error) {
		if c.value.size == 8 {
			return measureHost[K, uint64](r, c, trials)
		}
		return measureHost[K, uint32](r, c, trials)
	}}
}

func radixOptions(c benchCase) (options []radix.Option) {
	if c.key.typ == peer.BF16 {
		options = append(options, radix.BFloat16())
	}
	if c.order.Descending {
		options = append(options, radix.Descending())
	}
	if c.order.Hi-c.order.Lo < 8*c.key.size {
		options = append(options, radix.Bits(c.order.Lo, c.order.Hi))
	}
	return options
}

func bindPairs[V radix.Integer, K radix.Key](r *rig, c benchCase, keys *module.Buffer[K], options []radix.Option) (func() error, error) {
	values, err := module.Borrow[V](r.engine, r.ours.values.addr, keys.Len())
	if c.order.Argsort {
		return func() error { return radix.ArgsortBuffer(context.Background(), values, keys, options...) }, err
	}
	return func() error { return radix.SortPairsBuffer(context.Background(), keys, values, options...) }, err
}

func bindMerge[K merge.Key](r *rig, c benchCase, keys *module.Buffer[K]) (func() error, error) {
	out, err := module.Borrow[K](r.engine, r.ours.values.addr, c.n)
	if err != nil {
		return nil, err
	}
	runs := make([]*module.Buffer[K], c.runs)
	for i := range runs {
		if runs[i], err = keys.Slice(c.runStart(i), c.runStart(i+1)); err != nil {
			return nil, err
		}
	}
	options := []merge.Option{merge.Async(r.stream)}
	if c.key.typ == peer.BF16 {
		options = append(options, merge.BFloat16())
	}
	if c.runs == 2 {
		return func() error { return merge.Buffers(context.Background(), out, runs[0], runs[1], options...) }, nil
	}
	return func() error { return merge.RunBuffers(context.Background(), out, runs, options...) }, nil
}

func ordered[T any](typ peer.Type, order **merge.Order[T]) element {
	return element{typ, int(unsafe.Sizeof(*new(T))), func(r *rig, c benchCase) (func() error, error) {
		keys, err := module.Borrow[T](r.engine, r.ours.keys.addr, c.n)
		return func() error { return merge.SortBuffer(context.Background(), keys, *order, merge.Async(r.stream)) }, err
	}, nil}
}

package radix

import (
	"context"
	"errors"
	"slices"

	"github.com/ptxsort/ptxsort/internal/cpu/columns"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/option"
	"github.com/ptxsort/ptxsort/module"
)

// SortBy sorts rows of any type in place, by the keys of an order from [Asc],
// [Desc] or [By]. Rows that tie in every key keep their order.
//
// It takes the options [On] and [Descending], which reverses every key. The host
// reads the keys and moves the rows, on all cores; the engine sorts only
// integers made from the keys. After an error, or a panic in a key function,
// which is raised again on the calling goroutine, the rows are as they were.
//
// It needs 16 bytes a row and one copy of the rows on the host, beside what
// [Sort] needs for one uint64 a row.
func SortBy[E any](ctx context.Context, rows []E, order Order[E], options ...Option) error {
	return sortRows(ctx, "radix.SortBy", rows, order, options)
}

// SortStrings sorts strings or byte slices in place, in the order of their bytes.
// It is [SortBy] with each element as its own key.
func SortStrings[K ~string | ~[]byte](ctx context.Context, keys []K, options ...Option) error {
	return sortRows(ctx, "radix.SortStrings", keys, Asc(func(key K) K { return key }), options)
}

func sortRows[E any](ctx context.Context, name string, rows []E, order Order[E], options []Option) error {
	r := newRequest(name, module.Host([]uint64{}))
	for _, o := range options {
		if kind := o.common.Kind; kind != option.None && kind != option.On && kind != option.Descending {
			return r.invalid("option %s does not apply", kind)
		}
	}
	if _, err := r.apply(options, nil); err != nil {
		return err
	}
	if len(order.keys) == 0 {
		return r.invalid("the order has no keys")
	}
	if i := slices.IndexFunc(order.keys, func(k orderKey[E]) bool { return k == nil }); i >= 0 {
		return r.invalid("key %d of the order has no function", i+1)
	}
	var table []columns.Column
	for _, key := range order.keys {
		table = append(table, key(rows)...)
	}
	for i := range table {
		table[i].Descending = table[i].Descending != r.order.Descending
	}

	index, scratch := cpuradix.Borrow[uint64](len(rows))
	defer scratch.Release()
	if err := columns.Argsort(ctx, index, len(rows), table, r.sortPacked); err != nil {
		if errors.Unwrap(err) == nil { // the context's own; those of sortPacked have the name
			err = engine.Named(name, err)
		}
		return err
	}
	cpuradix.Permute(hostColumns([]column{columnOf(module.Host(rows))}), index)
	return nil
}

// sortPacked sorts keys on r's engine, under r's name.
func (r request) sortPacked(ctx context.Context, keys []uint64) error {
	r.keys, r.op.N, r.order = engine.Untyped(module.Host(keys)), len(keys), keybits.Of[uint64]()
	return r.run(ctx, nil)
}

package radix

import (
	"context"
	"errors"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/columns"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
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

var sortingRows = op.Operation{Options: op.Descending}

func sortRows[E any](ctx context.Context, name string, rows []E, order Order[E], options []Option) error {
	c := sortingRows.Begin(name)
	for i := range options {
		c.Apply(&options[i].option)
	}
	descending := c.Order.Descending
	if err := c.Run(ctx); err != nil { // with no keys, it only checks
		return err
	}
	if len(order.keys) == 0 {
		return engine.Named(name, engine.Invalidf("the order has no keys"))
	}
	if i := slices.IndexFunc(order.keys, func(k orderKey[E]) bool { return k == nil }); i >= 0 {
		return engine.Named(name, engine.Invalidf("key %d of the order has no function", i+1))
	}
	var table []columns.Column
	for _, key := range order.keys {
		table = append(table, key(rows)...)
	}
	for i := range table {
		table[i].Descending = table[i].Descending != descending
	}

	on := slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return o.option.Kind != op.On })
	index, memory := scratch.Get[uint64](len(rows))
	defer memory.Release()
	err := columns.Argsort(ctx, index, len(rows), table, func(ctx context.Context, keys []uint64) error {
		return sort(ctx, name, op.Slice(keys), on)
	})
	if err == nil {
		gather.Permute([]call.Operand{op.Slice(rows)}, index)
	} else if errors.Unwrap(err) == nil { // the context's own; those of sort have the name
		err = engine.Named(name, err)
	}
	return err
}

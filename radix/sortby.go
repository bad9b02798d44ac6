package radix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/table"
)

// SortBy sorts rows of any type in place, by the keys of an order from [Asc],
// [Desc] or [By]. Rows that tie in every key keep their order.
//
// It takes the options [On], [Groups], [Values] on the host, and [Descending], which
// reverses every key. The host reads the keys and moves the rows, on all cores; only
// the keys go to the GPU. After an error, or a panic in a key function, which is
// raised again on the calling goroutine, the rows are as they were.
func SortBy[E any](ctx context.Context, rows []E, order Order[E], options ...Option) error {
	if short := new(op.Shortcut); order.isValid() && beginShortcut(ctx, short, sortingRows, options) && sortAtOnce(ctx, rows, order.parts, short.Descending()) {
		return short.End(ctx, "radix.SortBy", len(rows))
	}
	return sortRows(ctx, "radix.SortBy", rows, order, options)
}

// SortStrings sorts strings or byte slices in place, in the order of their bytes.
// It is [SortBy] with each element as its own key.
func SortStrings[K ~string | ~[]byte](ctx context.Context, keys []K, options ...Option) error {
	if short := new(op.Shortcut); beginShortcut(ctx, short, sortingRows, options) &&
		(compareStrings(keys, short.Descending()) || sortAtOnce(ctx, keys, []part[K]{{text: ownBytes[K]{}}}, short.Descending())) {
		return short.End(ctx, "radix.SortStrings", len(keys))
	}
	return sortRows(ctx, "radix.SortStrings", keys, Order[K]{parts: []part[K]{{text: ownBytes[K]{}}}}, options)
}

// ArgsortBy fills index with the positions of the rows in the order of [SortBy], and
// leaves the rows as they are. [Gather] applies it.
//
// The slices must have one length, and I must be able to hold the last position.
// It takes the options [On], [Descending] and [Groups].
func ArgsortBy[I Integer, E any](ctx context.Context, index []I, rows []E, order Order[E], options ...Option) error {
	c := argsortingRows.Begin("radix.ArgsortBy")
	c.Keys, c.Index = op.In("rows", op.Slice(rows)), op.Out("index", op.Slice(index))
	c.Refuse(op.SameLength(&c.Keys, &c.Index, call.Own))
	return runRows(ctx, c, rows, order, options)
}

var (
	sortingRows    = table.Operation(op.Descending | op.Groups | op.Values)
	argsortingRows = table.Operation(op.Descending | op.Groups)
)

func sortRows[E any](ctx context.Context, name string, rows []E, order Order[E], options []Option) error {
	c := sortingRows.Begin(name)
	c.Keys = op.InOut("rows", op.Slice(rows))
	return runRows(ctx, c, rows, order, options)
}

func runRows[E any](ctx context.Context, c *op.Call, rows []E, order Order[E], options []Option) error {
	c.Table = new(call.Table)
	switch {
	case order.nilKey > 0:
		c.Refuse(engine.Invalidf("key %d of the order has no function", order.nilKey))
	case len(order.parts) == 0:
		c.Refuse(engine.Invalidf("the order has no keys"))
	}
	for i := range order.parts {
		c.Table.Columns = append(c.Table.Columns, order.parts[i].column(rows))
	}
	return run(ctx, c, options)
}

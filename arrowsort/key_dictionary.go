package arrowsort

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/internal/cpu/columns"
)

// encodeDictionary sorts the entries of all dictionaries, so that a row's rank
// is only looked up. A row is null if its index or its entry is.
func encodeDictionary(ctx context.Context, c *column, key compute.SortKey, sort columns.Sorter) ([]columns.Column, error) {
	d := c.dictionary()
	if storage(d.entries.typ).ID() == arrow.DICTIONARY {
		return nil, unsupported("sorting by", c.typ)
	}
	parts, err := encode(ctx, d.entries, key, sort)
	if err != nil || len(parts) == 0 {
		return nil, err
	}
	if err := d.checkIndices(ctx, c); err != nil {
		return nil, err
	}
	ranks, distinct, err := denseRanks(ctx, d.entries.rows, parts, sort)
	if err != nil {
		return nil, err
	}
	null := distinct + 1
	if nullsFirst(key) {
		null = 0
	}
	for entry := range ranks {
		if k, i := d.entries.locate(entry); d.entries.chunks[k].isNull(i) {
			ranks[entry] = null
		}
	}
	return []columns.Column{{Ranks: func(dst []uint64, rows []int) {
		for j, row := range rows {
			if k, i := c.locate(row); c.chunks[k].isNull(i) {
				dst[j] = null
			} else {
				dst[j] = ranks[d.entry(k, i)]
			}
		}
	}}}, nil
}

// denseRanks numbers n rows from 1 in the order of parts, alike where they tie.
func denseRanks(ctx context.Context, n int, parts []columns.Column, sort columns.Sorter) (ranks []uint64, distinct uint64, err error) {
	order := make([]uint64, n)
	if err := columns.Argsort(ctx, order, n, parts, sort); err != nil {
		return nil, 0, err
	}
	differs := make([]bool, n) // from the row before it in order
	err = eachBlock(ctx, n, func(lo, hi int) {
		lo = max(lo-1, 0)
		rows := make([]int, hi-lo)
		for j := range rows {
			rows[j] = int(order[lo+j])
		}
		for _, part := range parts {
			if part.Strings != nil {
				markChanges(differs[lo:hi], rows, part.Strings)
			} else {
				markChanges(differs[lo:hi], rows, part.Ranks)
			}
		}
	})
	ranks, distinct = make([]uint64, n), 1
	for j, row := range order {
		if differs[j] {
			distinct++
		}
		ranks[row] = distinct
	}
	return ranks, distinct, err
}

func markChanges[T comparable](differs []bool, rows []int, read func(dst []T, rows []int)) {
	values := make([]T, len(rows))
	read(values, rows)
	for j := 1; j < len(values); j++ {
		differs[j] = differs[j] || values[j] != values[j-1]
	}
}

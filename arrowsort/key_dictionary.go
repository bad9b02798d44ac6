package arrowsort

import (
	"context"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/internal/call"
)

// encodeDictionary sorts the entries of all dictionaries, so that a row's rank
// is only looked up. A row is null if its index or its entry is.
func encodeDictionary(ctx context.Context, c *column, key compute.SortKey, s settings) (call.Column, error) {
	d := c.dictionary()
	if storage(d.entries.typ).ID() == arrow.DICTIONARY {
		return call.Column{}, unsupported("sorting by", c.typ)
	}
	entries, err := encode(ctx, d.entries, key, s)
	if err != nil || storage(d.entries.typ).ID() == arrow.NULL {
		return constant, err
	}
	if err := d.checkIndices(ctx, c); err != nil {
		return call.Column{}, err
	}
	ranks, distinct, err := denseRanks(ctx, d.entries.rows, entries, s)
	if err != nil {
		return call.Column{}, err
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
	size := 1
	for 8*size < bits.Len64(distinct+1) {
		size *= 2
	}
	return computed(size, func(dst []uint64, rows []int) {
		for j, row := range rows {
			if k, i := c.locate(row); c.chunks[k].isNull(i) {
				dst[j] = null
			} else {
				dst[j] = ranks[d.entry(k, i)]
			}
		}
	}), nil
}

// denseRanks numbers n rows from 1 in the order of a key, alike where they tie.
func denseRanks(ctx context.Context, n int, key call.Column, s settings) (ranks []uint64, distinct uint64, err error) {
	order, offsets := make([]uint64, n), []int(nil)
	s.groups = &offsets
	if err := s.argsort(ctx, order, n, []call.Column{key}); err != nil {
		return nil, 0, err
	}
	ranks = make([]uint64, n)
	for group := 1; group < len(offsets); group++ {
		for _, row := range order[offsets[group-1]:offsets[group]] {
			ranks[row] = uint64(group)
		}
	}
	return ranks, uint64(len(offsets) - 1), nil
}

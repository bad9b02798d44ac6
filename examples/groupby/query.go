package main

import (
	"context"
	"errors"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// A query is the device memory of one, which can run again and again.
type query struct {
	stream *module.Stream

	customers, members *module.Buffer[uint32] // the tables
	cents              *module.Buffer[int64]

	groups   *module.Buffer[int] // customers who have ordered
	distinct *module.Buffer[uint32]
	offsets  *module.Buffer[int32]
	totals   *module.Buffer[int64]

	matches          *module.Buffer[int] // those who are members too
	groupOf, rowOf   *module.Buffer[int32]
	totalsOfMatches  *module.Buffer[int64]
	best             *module.Buffer[int64]
	places, bestRows *module.Buffer[int32] // among the matches, and among the members
}

func newQuery(ctx context.Context, e *module.Engine, t *tables) (*query, error) {
	q, orders, members, k := new(query), len(t.orderCents), len(t.members), min(wanted, len(t.members))
	stream, err := e.NewStream()
	q.stream = stream
	return q, errors.Join(err,
		alloc(ctx, e, orders, &q.customers), alloc(ctx, e, orders, &q.cents), alloc(ctx, e, members, &q.members),
		alloc(ctx, e, 1, &q.groups, &q.matches),
		alloc(ctx, e, t.customers, &q.distinct), alloc(ctx, e, t.customers+1, &q.offsets), alloc(ctx, e, t.customers, &q.totals),
		alloc(ctx, e, members, &q.groupOf, &q.rowOf), alloc(ctx, e, members, &q.totalsOfMatches),
		alloc(ctx, e, k, &q.best), alloc(ctx, e, k, &q.places, &q.bestRows))
}

func alloc[T any](ctx context.Context, e *module.Engine, n int, buffers ...**module.Buffer[T]) (err error) {
	for i := 0; i < len(buffers) && err == nil; i++ {
		*buffers[i], err = module.Alloc[T](ctx, e, n)
	}
	return err
}

func (q *query) run(ctx context.Context, t *tables) ([]spender, error) {
	k := q.best.Len()
	matches, best, rows := make([]int, 1), make([]int64, k), make([]int32, k)
	async, radixAsync := sorted.Async(q.stream), radix.Async(q.stream)
	err := errors.Join(
		q.customers.Upload(ctx, t.orderCustomers),
		q.cents.Upload(ctx, t.orderCents),
		q.members.Upload(ctx, t.members),
		q.places.Upload(ctx, make([]int32, k)), // fewer than k matches leave some as they are

		radix.SortPairsBuffer(ctx, q.customers, q.cents, radixAsync),
		sorted.GroupsBuffer(ctx, q.distinct, q.offsets, q.groups, q.customers, async),
		sorted.SumBuffer(ctx, q.totals, q.cents, q.offsets, sorted.Length(q.groups), async),
		sorted.JoinBuffer(ctx, q.groupOf, q.rowOf, q.matches, q.distinct, q.members, sorted.Length(q.groups), async),
		radix.GatherBuffer(ctx, q.totalsOfMatches, q.totals, q.groupOf, radix.Length(q.matches), radixAsync),
		radix.TopKBuffer(ctx, q.best, q.places, q.totalsOfMatches, k, radix.Length(q.matches), radixAsync),
		radix.GatherBuffer(ctx, q.bestRows, q.rowOf, q.places, radixAsync),
		q.stream.Sync(ctx),

		q.matches.Download(ctx, matches),
		q.best.Download(ctx, best),
		q.bestRows.Download(ctx, rows))
	if err != nil {
		return nil, err
	}
	var answer []spender
	for i, row := range rows[:min(k, matches[0])] {
		answer = append(answer, spender{t.members[row], t.memberRegions[row], best[i]})
	}
	return answer, nil
}

package main

import (
	"math/rand/v2"
	"slices"

	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

const shards = 32

// A query is each shard's first hits, both as structs and as columns, and room for as
// many of all.
type query struct {
	hits   [shards][]hit
	scores [shards][]float32
	ids    [shards][]uint64

	ours, peer []hit
	bestScores []float32
	bestIDs    []uint64
}

// bestHits races merges that stop after as many hits as each shard has.
func bestHits(c benchCase) contest {
	queries := make([]query, max(2*batch/(shards*c.n), 1))
	all := func(call func(*query) error) side {
		return side{func() {}, func() error {
			for i := range queries {
				if err := call(&queries[i]); err != nil {
					return err
				}
			}
			return nil
		}}
	}
	ours := (*query).mergeStructs
	if c.kind != "hit" {
		ours = (*query).mergeColumns
	}
	return contest{
		calls: len(queries),
		fill: func(seed uint64) {
			random := rand.New(rand.NewPCG(seed, 1))
			for i := range queries {
				queries[i].fill(c, random)
			}
		},
		sides: [2]side{all(ours), all((*query).mergeByHeap)},
		same: func() bool {
			return !slices.ContainsFunc(queries, func(q query) bool {
				for i := 0; c.kind != "hit" && i < c.n; i++ {
					q.ours[i] = hit{q.bestScores[i], q.bestIDs[i]}
				}
				return !slices.Equal(q.ours, q.peer)
			})
		},
	}
}

func (q *query) fill(c benchCase, random *rand.Rand) {
	*q = query{ours: make([]hit, c.n), peer: make([]hit, c.n), bestScores: make([]float32, c.n), bestIDs: make([]uint64, c.n)}
	for s := range shards {
		for i := range c.n {
			_, score := inputs[c.input](random, i, c.n)
			q.hits[s] = append(q.hits[s], hit{float32(score), random.Uint64()})
		}
		slices.SortStableFunc(q.hits[s], byScore)
		for _, h := range q.hits[s] {
			q.scores[s], q.ids[s] = append(q.scores[s], h.score), append(q.ids[s], h.id)
		}
	}
}

func (q *query) mergeStructs() error {
	return merge.RunsFunc(ctx, q.ours, q.hits[:], byScore, merge.Limit(len(q.ours)), merge.On(engine))
}

func (q *query) mergeColumns() error {
	var ids [shards]*module.Buffer[uint64]
	for s := range ids {
		ids[s] = module.Host(q.ids[s])
	}
	return merge.Runs(ctx, q.bestScores, q.scores[:], merge.Values(module.Host(q.bestIDs), ids[:]...), merge.Limit(len(q.ours)), merge.On(engine))
}

// mergeByHeap is a stable merge by a binary heap, written for its one type.
func (q *query) mergeByHeap() error {
	type cursor struct {
		score     float32
		shard, at int32
	}
	less := func(a, b cursor) bool { return a.score < b.score || a.score == b.score && a.shard < b.shard }
	var heap [shards]cursor
	down := func(i int) {
		moving := heap[i]
		for child := 2*i + 1; child < shards; i, child = child, 2*child+1 {
			if child+1 < shards && less(heap[child+1], heap[child]) {
				child++
			}
			if !less(heap[child], moving) {
				break
			}
			heap[i] = heap[child]
		}
		heap[i] = moving
	}
	for s := shards - 1; s >= 0; s-- {
		heap[s] = cursor{q.hits[s][0].score, int32(s), 0}
		down(s)
	}
	for i := range q.peer {
		top := &heap[0]
		q.peer[i] = q.hits[top.shard][top.at]
		if top.at++; i+1 < len(q.peer) { // and so no shard runs out
			top.score = q.hits[top.shard][top.at].score
			down(0)
		}
	}
	return nil
}

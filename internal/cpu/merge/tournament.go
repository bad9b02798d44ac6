package cpumerge

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// mergeFirst fills dst with the first elements of the merge, and the values with theirs.
// It reads no further into any run than that takes.
//
// A tree of losers finds the run of each element. Node i has the children 2i and 2i+1,
// and the leaves, one for each run, follow the last. Each node holds the player that
// lost there, so a winner's successor need only climb from its own leaf.
func mergeFirst[T any](a *call.Args, o order[T]) {
	sources, memory := scratch.Get[uint32](a.Keys.Len)
	defer memory.Release()
	if o.numbers != nil {
		numberTournament(sources, a.Keys.Runs, a.Order)
	} else {
		o.tournament(sources, a.Keys.Runs)
	}
	for column := range a.Columns {
		column.Interleave(column, sources)
	}
}

// usualRuns is the most runs whose tree is kept on the stack.
const usualRuns = 64

// roomFor returns n elements: some of usual, if it has enough.
func roomFor[E any](n int, usual []E) []E {
	if n > len(usual) {
		return make([]E, n)
	}
	return usual[:n]
}

// A head is a player that is compared by a call: the next element of a run, if it has one.
type head[T any] struct {
	key *T
	run int
}

func (o order[T]) tournament(sources []uint32, runs []engine.Array) {
	n := len(runs)
	taken, losers := roomFor(n, make([]int, usualRuns)), roomFor(n, make([]head[T], usualRuns))
	for i := range losers {
		losers[i].run = -1
	}
	// The first n climbs fill the tree: each but the last stops at a node that is vacant.
	for i, run := -n, 0; i < len(sources); i++ {
		if i < 0 {
			run = n + i
		} else {
			sources[i] = uint32(run)
			taken[run]++
		}
		winner := head[T]{run: run}
		if keys := call.Elements[T](runs[run]); taken[run] < len(keys) {
			winner.key = &keys[taken[run]]
		}
		for node := (n + run) >> 1; node > 0; node >>= 1 {
			other := &losers[node]
			if a, b := other.key, winner.key; a != nil && b != nil {
				// Only a key that is less than the earlier run's goes before it.
				later := other.run > winner.run
				if o.descending == later {
					a, b = b, a
				}
				if less := o.compare(*a, *b) < 0; less != later {
					continue
				}
			} else if other.run < 0 {
				*other = winner
				break
			} else if b != nil {
				continue
			}
			winner, *other = *other, winner
		}
		run = winner.run
	}
}

// numberTournament has no type parameter, so that the loops are compiled in this package,
// where their helpers can be inlined.
//
//go:noinline
func numberTournament(sources []uint32, runs []engine.Array, order keybits.Order) {
	switch order.Bytes {
	case 1:
		rankedTournament[uint8](sources, runs, order)
	case 2:
		rankedTournament[uint16](sources, runs, order)
	case 4:
		rankedTournament[uint32](sources, runs, order)
	default:
		rankedTournament[uint64](sources, runs, order)
	}
}

// A player of numbers compares as one integer of 128 bits, so that no match has a branch.
type player struct{ rank, run uint64 }

var finished = player{math.MaxUint64, math.MaxUint64}

func rankedTournament[W keybits.Word](sources []uint32, runs []engine.Array, order keybits.Order) {
	n, ranker := len(runs), keybits.NewRanker[W](order)
	taken, nodes := roomFor(n, make([]int, usualRuns)), roomFor(2*n, make([]player, 2*usualRuns))
	next := func(run int) player {
		if taken[run] == runs[run].Len {
			return finished
		}
		key := *(*W)(unsafe.Add(runs[run].Host, taken[run]*int(unsafe.Sizeof(W(0)))))
		if taken[run]++; order.Kind.IsFloat() {
			key = keybits.Canonical(key, order.Kind)
		}
		return player{uint64(ranker.Rank(key)), uint64(run)}
	}
	for run := range n {
		nodes[n+run] = next(run)
	}
	for node := n - 1; node > 0; node-- { // the winners first, bottom up
		nodes[node], _ = play(nodes[2*node], nodes[2*node+1])
	}
	winner := nodes[1]
	for node := 1; node < n; node++ {
		_, nodes[node] = play(nodes[2*node], nodes[2*node+1])
	}
	for i := range sources {
		run := int(winner.run)
		sources[i], winner = uint32(run), next(run)
		for node := (n + run) >> 1; node > 0; node >>= 1 {
			winner, nodes[node] = play(winner, nodes[node])
		}
	}
}

func play(a, b player) (winner, loser player) {
	_, borrow := bits.Sub64(b.run, a.run, 0)
	_, borrow = bits.Sub64(b.rank, a.rank, borrow)
	rank, run := (a.rank^b.rank)&-borrow, (a.run^b.run)&-borrow
	return player{a.rank ^ rank, a.run ^ run}, player{b.rank ^ rank, b.run ^ run}
}

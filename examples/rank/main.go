// Rank finds the best candidates of each of a batch of queries, in one call, as a
// search or recommendation service does after scoring them. The scores are in a
// buffer, where a model on the GPU would leave them, and only the winners come
// back.
//
// Usage:
//
//	rank [-queries 512] [-candidates 20000] [-k 100]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func main() {
	queries := flag.Int("queries", 512, "how many queries")
	candidates := flag.Int("candidates", 20_000, "the most candidates of a query")
	k := flag.Int("k", 100, "how many to keep of each")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, *queries, *candidates, *k); err != nil {
		fmt.Fprintln(os.Stderr, "rank:", err)
		os.Exit(1)
	}
}

// A batch holds its queries' lists end to end: that of query q is the scores from
// offsets[q] up to offsets[q+1].
type batch struct {
	scores  []float32
	offsets []int32
}

func run(ctx context.Context, out io.Writer, queries, candidates, k int) error {
	if min(queries, candidates, k) < 1 || candidates > math.MaxInt32/queries {
		return errors.New("-queries, -candidates and -k must be positive, with fewer than 2^31 candidates in all")
	}
	random := rand.New(rand.NewPCG(1, 2))
	all := batch{offsets: []int32{0}}
	for range queries {
		for range 1 + random.IntN(candidates) {
			all.scores = append(all.scores, random.Float32())
		}
		all.offsets = append(all.offsets, int32(len(all.scores)))
	}

	engine, err := module.Open()
	if err != nil {
		return err
	}
	defer engine.Close() // releases the buffer too
	scores, err := module.Upload(ctx, engine, all.scores)
	if err != nil {
		return err
	}
	if err := engine.Warm(ctx); err != nil {
		return err
	}

	room := queries * min(k, candidates)
	best, index := batch{make([]float32, room), make([]int32, queries+1)}, make([]int32, room)
	start := time.Now()
	err = radix.TopKSegmentsBuffer(ctx, module.Host(best.scores), module.Host(index), module.Host(best.offsets), scores, module.Host(all.offsets), k)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Kept the best %d of each of %d queries, from %d candidates, in %.6f s on %s.\n",
		k, queries, len(all.scores), time.Since(start).Seconds(), report.Where(engine))

	for q := range queries {
		winners := index[best.offsets[q]:best.offsets[q+1]]
		if q < 3 {
			// Positions count from the start of the batch.
			fmt.Fprintf(out, "Query %d: candidate %d is the best, with %.6f.\n", q, winners[0]-all.offsets[q], best.scores[best.offsets[q]])
		}
		if !slices.Equal(winners, all.bySorting(q, k)) {
			return fmt.Errorf("the ranking of query %d is wrong", q)
		}
	}
	_, err = fmt.Fprintln(out, "The result is correct.")
	return err
}

// bySorting finds the positions of a query's k best candidates the slow way.
func (b batch) bySorting(q, k int) (positions []int32) {
	for i := b.offsets[q]; i < b.offsets[q+1]; i++ {
		positions = append(positions, i)
	}
	slices.SortFunc(positions, func(i, j int32) int { return cmp.Or(cmp.Compare(b.scores[j], b.scores[i]), cmp.Compare(i, j)) })
	return positions[:min(k, len(positions))]
}

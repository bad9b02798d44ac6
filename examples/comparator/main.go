// Comparator sorts structs by an ordinary Go function that gen-ptx has turned
// into GPU kernels, and then ten numbers on a stream.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

// In your own module, write "go tool gen-ptx" for "go run ../../tools/gen-ptx".
//
//go:generate go run ../../tools/gen-ptx -compare byScore
//go:generate go run ../../tools/gen-ptx -compare ascending

type hit struct {
	score float32
	id    uint32
}

// byScore puts the best hits first, and equal ones in the order of their ids.
func byScore(a, b hit) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
}

func ascending(a, b int32) int { return cmp.Compare(a, b) }

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "usage: comparator")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "comparator:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) error {
	engine, err := module.Open()
	if err != nil {
		return err
	}
	defer engine.Close() // releases the buffer and the stream too

	if err := engine.Warm(ctx); err != nil { // or so few hits would not start CUDA
		return err
	}
	if err := sortHits(ctx, out, engine); err != nil {
		return err
	}
	if err := sortOnStream(ctx, out, engine); err != nil {
		return err
	}
	fmt.Fprintf(out, "Ran on %s.\nThe results are correct.\n", report.Where(engine))
	return nil
}

func sortHits(ctx context.Context, out io.Writer, engine *module.Engine) error {
	hits := make([]hit, 1<<20)
	for i := range hits {
		hits[i] = hit{score: float32(rand.IntN(1001)) / 10, id: rand.Uint32()}
	}
	want := slices.SortedFunc(slices.Values(hits), byScore)

	if err := merge.Sort(ctx, hits, byScoreOrder, merge.On(engine)); err != nil {
		return err
	}

	fmt.Fprintf(out, "The best of %d hits: %+v\n", len(hits), hits[:3])
	if !slices.Equal(hits, want) {
		return errors.New("the hits differ from the standard library's")
	}
	return nil
}

func sortOnStream(ctx context.Context, out io.Writer, engine *module.Engine) error {
	digits := []int32{9, 3, 2, 0, 4, 7, 8, 1, 5, 6}
	want := slices.Sorted(slices.Values(digits))
	fmt.Fprintln(out, "Before:", digits)

	buffer, bufferErr := module.Upload(ctx, engine, digits)
	stream, streamErr := engine.NewStream()
	if err := cmp.Or(bufferErr, streamErr); err != nil {
		return err
	}
	// On a GPU this only enqueues.
	if err := merge.SortBuffer(ctx, buffer, ascendingOrder, merge.Async(stream)); err != nil {
		return err
	}
	if err := cmp.Or(stream.Sync(ctx), buffer.Download(ctx, digits)); err != nil {
		return err
	}

	fmt.Fprintln(out, "After: ", digits)
	if !slices.Equal(digits, want) {
		return errors.New("the numbers differ from the standard library's")
	}
	return nil
}

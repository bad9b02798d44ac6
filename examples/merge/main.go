// Merge merges two sorted halves of N random ints on the device, prints the best
// time of several trials, and checks the result against a plain merge.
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
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

const trials = 5

func main() {
	n := flag.Int("n", 1<<22, "how many ints to merge")
	flag.Parse()
	if *n < 0 || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "usage: merge [-n=N], where N is not negative")
		os.Exit(2)
	}
	engine, err := module.Open()
	if err == nil {
		// Closing the engine also frees the buffers, the stream and the events.
		err = errors.Join(run(context.Background(), os.Stdout, engine, *n), engine.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "merge:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, engine *module.Engine, n int) error {
	dst, err := module.Alloc[int32](ctx, engine, n)
	if err != nil {
		return err
	}
	a, hostA, errA := sortedInts(ctx, engine, n/2)
	b, hostB, errB := sortedInts(ctx, engine, n-n/2)
	stream, streamErr := engine.NewStream()
	start, startErr := engine.NewEvent()
	stop, stopErr := engine.NewEvent()
	if err := cmp.Or(errA, errB, streamErr, startErr, stopErr); err != nil {
		return err
	}

	best := time.Duration(math.MaxInt64)
	for range trials {
		err := cmp.Or(stream.Record(start), merge.Buffers(ctx, dst, a, b, merge.Async(stream)), stream.Record(stop))
		if err != nil {
			return err
		}
		elapsed, err := stop.Since(ctx, start)
		if err != nil {
			return err
		}
		best = min(best, elapsed)
	}

	got, err := module.Download(ctx, dst)
	if err != nil {
		return err
	}
	if !slices.Equal(got, plainMerge(hostA, hostB)) {
		return errors.New("the result differs from a plain merge")
	}
	fmt.Fprintf(out, "Merged %d ints on %s.\nBest of %d trials: %v\nThe result is correct.\n", n, report.Where(engine), trials, best)
	return nil
}

// sortedInts returns n random ints in order, on the device and on the host.
func sortedInts(ctx context.Context, engine *module.Engine, n int) (*module.Buffer[int32], []int32, error) {
	ints := make([]int32, n)
	for i := range ints {
		ints[i] = rand.Int32()
	}
	buffer, err := module.Upload(ctx, engine, ints)
	if err != nil {
		return nil, nil, err
	}
	return buffer, ints, cmp.Or(radix.SortBuffer(ctx, buffer), buffer.Download(ctx, ints))
}

func plainMerge(a, b []int32) []int32 {
	merged := make([]int32, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if b[0] < a[0] {
			merged, b = append(merged, b[0]), b[1:]
		} else {
			merged, a = append(merged, a[0]), a[1:]
		}
	}
	return append(append(merged, a...), b...)
}

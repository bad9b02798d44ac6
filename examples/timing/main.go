// Timing sorts SIZE random ints below SIZE in a buffer, and times the sort with
// events. The time goes to standard error. PRINT=1 writes the sorted array to
// standard output.
//
// Usage:
//
//	timing SIZE SEED PRINT
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

var errUsage = errors.New("usage: timing SIZE SEED PRINT (SIZE from 0 to 2147483647, SEED an integer, PRINT 0 or 1)")

func main() {
	switch err := run(context.Background(), os.Stdout, os.Stderr, os.Args[1:]); {
	case errors.Is(err, errUsage):
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "timing:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, stdout, stderr io.Writer, args []string) error {
	if len(args) != 3 {
		return errUsage
	}
	size, sizeErr := strconv.ParseUint(args[0], 10, 31)
	seed, seedErr := strconv.ParseInt(args[1], 10, 64)
	if sizeErr != nil || seedErr != nil || args[2] != "0" && args[2] != "1" {
		return errUsage
	}

	random := rand.New(rand.NewPCG(uint64(seed), 0))
	keys, counts := make([]int32, size), make([]int32, size)
	for i := range keys {
		keys[i] = random.Int32N(int32(size))
		counts[keys[i]]++
	}

	engine, err := module.Open()
	if err != nil {
		return err
	}
	defer engine.Close() // releases the buffer, the stream and the events too
	elapsed, err := timeSort(ctx, engine, keys)
	if err != nil {
		return err
	}

	next := 0
	for key, count := range counts {
		for range count {
			if keys[next] != int32(key) {
				return fmt.Errorf("element %d is %d, want %d", next, keys[next], key)
			}
			next++
		}
	}
	fmt.Fprintf(stderr, "Sorted %d ints on %s.\nThe result is correct.\n", size, report.Where(engine))
	fmt.Fprintf(stderr, "Total time in seconds: %.6f\n", elapsed.Seconds())

	out := bufio.NewWriter(stdout)
	if args[2] == "1" {
		for _, key := range keys {
			fmt.Fprintln(out, key)
		}
	}
	return out.Flush()
}

// timeSort sorts keys, and returns the time of the sort without the transfers.
func timeSort(ctx context.Context, engine *module.Engine, keys []int32) (time.Duration, error) {
	buffer, bufferErr := module.Alloc[int32](ctx, engine, len(keys))
	stream, streamErr := engine.NewStream()
	start, startErr := engine.NewEvent()
	end, endErr := engine.NewEvent()
	if err := cmp.Or(bufferErr, streamErr, startErr, endErr); err != nil {
		return 0, err
	}

	// The first round loads the kernels and fills the pool. The second counts.
	for range 2 {
		if err := buffer.Upload(ctx, keys); err != nil {
			return 0, err
		}
		if err := cmp.Or(
			stream.Record(start),
			radix.SortBuffer(ctx, buffer, radix.Async(stream)),
			stream.Record(end),
			stream.Sync(ctx),
		); err != nil {
			return 0, err
		}
	}
	if err := buffer.Download(ctx, keys); err != nil {
		return 0, err
	}
	return end.Since(ctx, start)
}

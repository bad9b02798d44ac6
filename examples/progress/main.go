// Progress sorts many key-value pairs, and draws a progress bar meanwhile. The
// engine's memory limit is a quarter of the data, so a GPU takes them in pieces.
// Ctrl-C cancels the sort, which loses no pair.
//
// Usage:
//
//	progress [-n PAIRS]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

const (
	maxPairs  = 1 << 30
	pairBytes = 8
	barWidth  = 40
)

func main() {
	n := flag.Int("n", 1<<26, "the number of `pairs`")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, *n)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "progress:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, n int) error {
	if n < 0 || n > maxPairs {
		return fmt.Errorf("-n %d is not from 0 to %d", n, maxPairs)
	}
	keys, values := make([]uint32, n), make([]uint32, n)
	for i := range keys {
		keys[i], values[i] = keyOf(uint32(i)), uint32(i)
	}
	engine, err := module.Open(module.MemoryLimit(max(n/4*pairBytes, 16<<20)))
	if err != nil {
		return err
	}
	defer engine.Close()

	start := time.Now()
	err = radix.SortPairs(ctx, keys, values, radix.On(engine), radix.Progress(func(done float64) {
		fmt.Fprintf(out, "\r[%-*s] %3d%%", barWidth, strings.Repeat("#", int(done*barWidth)), int(done*100))
	}))
	elapsed := time.Since(start)
	fmt.Fprintln(out)
	if err != nil {
		return err
	}

	for i, key := range keys {
		if key != keyOf(values[i]) || i > 0 && keys[i-1] >= key {
			return errors.New("the result is wrong")
		}
	}
	fmt.Fprintf(out, "Sorted %d pairs on %s in %v.\nThe result is correct.\n", n, report.Where(engine), elapsed.Round(time.Millisecond))
	return nil
}

// keyOf scrambles a value. No two values share a key.
func keyOf(value uint32) uint32 {
	value *= 0x9e3779b1
	return (value ^ value>>15) * 0x85ebca6b
}

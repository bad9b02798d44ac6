// Engine walks through an engine's life: open it, allocate a buffer, upload 128
// random numbers, sort them by a range of bits, download them, and release all.
//
// Usage:
//
//	engine [KERNELDIR]
//
// KERNELDIR holds kernel images to use in place of the embedded ones, such as
// ptx/images.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// The sort looks at the four hexadecimal digits in the middle of each key.
const loBit, hiBit = 8, 24

func main() {
	flag.Usage = func() { fmt.Fprintln(os.Stderr, "usage: engine [KERNELDIR]") }
	flag.Parse()
	if flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "engine:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, kernelDir string) error {
	var options []module.Option
	if kernelDir != "" {
		options = append(options, module.KernelDir(kernelDir))
	}
	engine, err := module.Open(options...)
	if err != nil {
		return err
	}
	defer engine.Close()

	before := make([]uint32, 128)
	for i := range before {
		before[i] = rand.Uint32()
	}
	printKeys(out, "Before:", before)

	buffer, err := module.Upload(ctx, engine, before)
	if err != nil {
		return err
	}
	defer buffer.Close()
	if err := radix.SortBuffer(ctx, buffer, radix.Bits(loBit, hiBit)); err != nil {
		return err
	}
	after, err := module.Download(ctx, buffer)
	if err != nil {
		return err
	}
	printKeys(out, "After:", after)

	want := slices.SortedStableFunc(slices.Values(before), func(a, b uint32) int {
		return cmp.Compare(a%(1<<hiBit)>>loBit, b%(1<<hiBit)>>loBit)
	})
	if !slices.Equal(after, want) {
		return errors.New("the result differs from the standard library's")
	}
	fmt.Fprintf(out, "Sorted by bits [%d, %d) on %s.\nThe result is correct.\n", loBit, hiBit, report.Where(engine))
	return nil
}

func printKeys(out io.Writer, title string, keys []uint32) {
	fmt.Fprintln(out, title)
	for row := range slices.Chunk(keys, 8) {
		for _, key := range row {
			fmt.Fprintf(out, " %08x", key)
		}
		fmt.Fprintln(out)
	}
}

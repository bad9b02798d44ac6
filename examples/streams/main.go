// Streams sorts ten numbers on one stream while a second stream sorts a million
// floats in descending order.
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
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "usage: streams")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "streams:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) error {
	engine, err := module.Open()
	if err != nil {
		return err
	}
	defer engine.Close() // releases the buffers and the streams too

	digits := []int32{9, 3, 2, 0, 4, 7, 8, 1, 5, 6}
	floats := make([]float32, 1_000_000)
	for i := range floats {
		floats[i] = rand.Float32()
	}
	wantDigits, wantFloats := slices.Sorted(slices.Values(digits)), slices.Sorted(slices.Values(floats))
	slices.Reverse(wantFloats)
	fmt.Fprintln(out, "Before:", digits)

	digitBuffer, digitErr := module.Upload(ctx, engine, digits)
	floatBuffer, floatErr := module.Upload(ctx, engine, floats)
	first, firstErr := engine.NewStream()
	second, secondErr := engine.NewStream()
	if err := cmp.Or(digitErr, floatErr, firstErr, secondErr); err != nil {
		return err
	}

	// On a GPU these calls only enqueue, and the two sorts run side by side.
	if err := radix.SortBuffer(ctx, floatBuffer, radix.Descending(), radix.Async(second)); err != nil {
		return err
	}
	if err := radix.SortBuffer(ctx, digitBuffer, radix.Async(first)); err != nil {
		return err
	}

	if err := cmp.Or(first.Sync(ctx), digitBuffer.Download(ctx, digits)); err != nil {
		return err
	}
	fmt.Fprintln(out, "After: ", digits)
	if err := cmp.Or(second.Sync(ctx), floatBuffer.Download(ctx, floats)); err != nil {
		return err
	}
	fmt.Fprintf(out, "The second stream sorted %d floats.\n", len(floats))

	if !slices.Equal(digits, wantDigits) || !slices.Equal(floats, wantFloats) {
		return errors.New("a result differs from the standard library's")
	}
	fmt.Fprintf(out, "Both ran on %s.\nThe results are correct.\n", report.Where(engine))
	return nil
}

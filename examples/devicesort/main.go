// Devicesort sorts int8 and int32 from inside its own kernels: with one thread,
// and then with one block. It needs a GPU, and says so if there is none.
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

	"github.com/ptxsort/ptxsort/module"
)

// In your own module, write "go tool gen-ptx" for "go run ../../tools/gen-ptx".
//
//go:generate go run ../../tools/gen-ptx sorts.cu

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "usage: devicesort")
		os.Exit(2)
	}
	engine, err := module.Open()
	if err == nil {
		// Closing the engine also frees the buffers and the stream.
		err = errors.Join(run(context.Background(), os.Stdout, engine), engine.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "devicesort:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, engine *module.Engine) error {
	k, err := loadSorts(engine)
	if errors.Is(err, module.ErrNoGPU) {
		fmt.Fprintf(out, "This example launches its own kernels, so it needs a GPU.\n%v\n", err)
		return nil
	} else if err != nil {
		return err
	}
	stream, err := engine.NewStream()
	if err != nil {
		return err
	}

	d := demo{out, engine, stream}
	greater := func(a, b int32) int { return cmp.Compare(b, a) }
	err = errors.Join(
		show(ctx, d, "One thread", k.ThreadInt8, cmp.Compare, 1000),
		show(ctx, d, "One thread", k.ThreadInt32, greater, 1000),
		show(ctx, d, "One block", k.BlockInt8, cmp.Compare, 1000),
		show(ctx, d, "One block", k.BlockInt32, greater, 1000),
		// These do not fit in shared memory.
		show(ctx, d, "One block", k.BlockInt8, cmp.Compare, 300_000),
		show(ctx, d, "One block", k.BlockInt32, greater, 100_000),
	)
	if err == nil {
		fmt.Fprintf(out, "Ran on the GPU (%s).\nThe results are correct.\n", engine.Stats().GPU)
	}
	return err
}

type demo struct {
	out    io.Writer
	engine *module.Engine
	stream *module.Stream
}

// A kernel is one of the launchers that gen-ptx wrote.
type kernel[T any] func(stream *module.Stream, blocks int, items, spare *module.Buffer[T], n uint32) error

// show has a kernel sort n random numbers, and checks it against the host.
func show[T int8 | int32](ctx context.Context, d demo, who string, launch kernel[T], compare func(a, b T) int, n int) error {
	numbers := make([]T, n)
	for i := range numbers {
		numbers[i] = T(rand.Uint32())
	}
	want := slices.SortedFunc(slices.Values(numbers), compare)

	items, itemsErr := module.Upload(ctx, d.engine, numbers)
	spare, spareErr := module.Alloc[T](ctx, d.engine, n)
	if err := cmp.Or(itemsErr, spareErr); err != nil {
		return err
	}
	if err := launch(d.stream, 1, items, spare, uint32(n)); err != nil {
		return err
	}
	if err := cmp.Or(d.stream.Sync(ctx), items.Download(ctx, numbers)); err != nil {
		return err
	}

	if !slices.Equal(numbers, want) {
		return fmt.Errorf("%s, %d %T: the result differs from the standard library's", who, n, numbers[0])
	}
	fmt.Fprintf(d.out, "%s sorted %d %T: %d ... %d\n", who, n, numbers[0], numbers[:3], numbers[n-1:])
	return nil
}

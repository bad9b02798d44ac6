// Loadptx loads a kernel from PTX text, launches it on a buffer, and sorts that
// buffer on the same stream. It needs a GPU, and says so if there is none.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ptxsort/ptxsort/examples/internal/report"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

//go:embed scramble.ptx
var scramblePTX []byte

const (
	n          = 1000
	threads    = 256
	multiplier = 2654435761 // the kernel's
)

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "usage: loadptx")
		os.Exit(2)
	}
	engine, err := module.Open()
	if err == nil {
		// Closing the engine also frees the module, the buffer and the stream.
		err = errors.Join(run(context.Background(), os.Stdout, engine), engine.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "loadptx:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, engine *module.Engine) error {
	mod, err := engine.Load(scramblePTX)
	if errors.Is(err, module.ErrNoGPU) {
		fmt.Fprintf(out, "This example launches its own kernel, so it needs a GPU.\n%v\n", err)
		return nil
	} else if err != nil {
		return err
	}
	scramble, err := mod.Kernel("scramble")
	if err != nil {
		return err
	}
	stream, err := engine.NewStream()
	if err != nil {
		return err
	}

	keys, want := make([]uint32, n), make([]uint32, n)
	for i := range uint32(n) {
		keys[i], want[i] = i, i*multiplier
	}
	buffer, err := module.Upload(ctx, engine, keys)
	if err != nil {
		return err
	}
	grid := module.Grid{Blocks: (n + threads - 1) / threads, Threads: threads}
	if err := scramble.Launch(stream, grid, buffer, uint32(n)); err != nil {
		return err
	}
	if err := radix.SortBuffer(ctx, buffer, radix.Async(stream)); err != nil {
		return err
	}
	if err := stream.Sync(ctx); err != nil {
		return err
	}
	if err := buffer.Download(ctx, keys); err != nil {
		return err
	}

	slices.Sort(want)
	if !slices.Equal(keys, want) {
		return errors.New("the result differs from the standard library's")
	}
	fmt.Fprintf(out, "Scrambled and sorted %d keys on %s: %d ... %d\nThe result is correct.\n", n, report.Where(engine), keys[:3], keys[n-1:])
	return nil
}

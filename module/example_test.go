package module_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/ptxsort/ptxsort/module"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleOpen() {
	engine, err := module.Open(module.GPU(0), module.MemoryLimit(8<<30))
	if errors.Is(err, module.ErrNoGPU) {
		engine, err = module.Open(module.CPU())
	}
	check(err)
	defer engine.Close()

	check(engine.Warm(context.Background()))
	fmt.Println(engine.Stats().Fallbacks)
	// Output: 0
}

func ExampleAlloc() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()

	buf, err := module.Alloc[float32](engine, 4)
	check(err)
	defer buf.Close()
	check(buf.Upload(ctx, []float32{1, 2, 3, 4}))

	middle, err := buf.Slice(1, 3)
	check(err)
	result := make([]float32, middle.Len())
	check(middle.Download(ctx, result))
	fmt.Println(result)
	// Output: [2 3]
}

// Pinned memory goes to the device and back without the host waiting.
func ExampleCopy() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	stream, err := engine.NewStream()
	check(err)
	pinned, err := module.Pinned[int32](engine, 4)
	check(err)
	buf, err := module.Alloc[int32](engine, 2)
	check(err)
	in, err := pinned.Slice(0, 2)
	check(err)
	out, err := pinned.Slice(2, 4)
	check(err)

	copy(in.Elements(), []int32{7, 8})
	check(module.Copy(stream, buf, in))
	check(module.Copy(stream, out, buf))
	check(stream.Sync(context.Background()))
	fmt.Println(out.Elements())
	// Output: [7 8]
}

func ExampleEvent_Since() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	stream, err := engine.NewStream()
	check(err)
	start, err := engine.NewEvent()
	check(err)
	end, err := engine.NewEvent()
	check(err)

	check(stream.Record(start))
	// Enqueue the work to be timed here.
	check(stream.Record(end))
	elapsed, err := end.Since(context.Background(), start)
	check(err)
	fmt.Println(elapsed >= 0)
	// Output: true
}

// This needs a GPU. The kernel is scale(float* data, unsigned n, float by).
func ExampleKernel_Launch() {
	engine, err := module.Open(module.GPU(0))
	check(err)
	defer engine.Close()
	image, err := os.ReadFile("scale.ptx")
	check(err)
	mod, err := engine.Load(image)
	check(err)
	scale, err := mod.Kernel("scale")
	check(err)
	stream, err := engine.NewStream()
	check(err)
	buf, err := module.Alloc[float32](engine, 1024)
	check(err)

	check(scale.Launch(stream, module.Grid{Blocks: 4, Threads: 256}, buf, uint32(buf.Len()), float32(2)))
	check(stream.Sync(context.Background()))
}

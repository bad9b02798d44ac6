package module_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/ptx"
	"github.com/ptxsort/ptxsort/radix"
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

	buf, err := module.Alloc[float32](ctx, engine, 4)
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

func ExampleUpload() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close() // closes the buffer too

	keys, err := module.Upload(ctx, engine, []int32{3, 1, 2})
	check(err)
	check(radix.SortBuffer(ctx, keys))
	fmt.Println(module.Download(ctx, keys))
	// Output: [1 2 3] <nil>
}

// A view limits the download to the part of a result that a call has filled.
func ExampleDownload() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()

	result, err := module.Upload(ctx, engine, []int32{7, 8, 0, 0})
	check(err)
	filled, err := result.Slice(0, 2)
	check(err)
	fmt.Println(module.Download(ctx, filled))
	// Output: [7 8] <nil>
}

// Pinned memory goes to the device and back without the host waiting.
func ExampleCopy() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	stream, err := engine.NewStream()
	check(err)
	pinned, err := module.Pinned[int32](context.Background(), engine, 4)
	check(err)
	buf, err := module.Alloc[int32](context.Background(), engine, 2)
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

// An image may come from any compiler. Without a GPU there is nothing to launch it on.
func ExampleKernel_Launch() {
	const store = `
		.version 7.0
		.target sm_75
		.address_size 64
		.visible .entry store(.param .u64 to, .param .u32 value) {
			.reg .u64 %to;
			.reg .u32 %value;
			ld.param.u64 %to, [to];
			ld.param.u32 %value, [value];
			st.u32 [%to], %value;
			ret;
		}`
	ctx := context.Background()
	engine, err := module.Open(module.GPU(0))
	if errors.Is(err, module.ErrNoGPU) {
		return
	}
	check(err)
	defer engine.Close()
	mod, err := engine.Load([]byte(store))
	check(err)
	kernel, err := mod.Kernel("store")
	check(err)
	stream, err := engine.NewStream()
	check(err)
	buf, err := module.Alloc[uint32](ctx, engine, 1)
	check(err)

	check(kernel.Launch(stream, module.Grid{Blocks: 1, Threads: 1}, buf, uint32(42)))
	check(stream.Sync(ctx))
	result := []uint32{0}
	check(buf.Download(ctx, result))
	if result[0] != 42 {
		fmt.Println("the kernel stored", result[0])
	}
	// Output:
}

func ExampleDefault() {
	engine, err := module.Default()
	check(err)
	check(engine.Warm(context.Background())) // so that the first sort need not start CUDA
	fmt.Println(engine.Stats().Waiting)
	// Output: 0
}

func ExampleSetDefault() {
	engine, err := module.Open(module.CPU())
	check(err)
	defer engine.Close()
	check(module.SetDefault(engine))

	check(radix.Sort(context.Background(), []int{3, 1, 2})) // as a library might, without On
	check(module.SetDefault(nil))
	fmt.Println(engine.Stats().CPUCalls)
	// Output: 1
}

func ExampleObserver() {
	engine, err := module.Open(module.CPU(), module.Observer(func(_ context.Context, call module.Call) {
		fmt.Println(call.Operation, call.Count, call.Backend, call.Err)
	}))
	check(err)
	defer engine.Close()

	check(radix.Sort(context.Background(), []int{3, 1, 2}, radix.On(engine)))
	// Output: radix.Sort 3 cpu <nil>
}

func ExampleEngine_Stats() {
	engine, err := module.Open(module.CPU())
	check(err)
	defer engine.Close()

	check(radix.Sort(context.Background(), []int{3, 1, 2}, radix.On(engine)))
	stats := engine.Stats()
	fmt.Println(stats.CPUCalls, "on the CPU,", stats.GPUCalls, "on the GPU")
	// Output: 1 on the CPU, 0 on the GPU
}

func ExampleLogger() {
	withoutTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: withoutTime}))
	engine, err := module.Open(module.CPU(), module.Logger(logger))
	check(err)
	defer engine.Close()

	check(radix.Sort(context.Background(), []int{3, 1, 2}, radix.On(engine)))
	// Output: level=DEBUG msg="ptxsort: running" op=radix.Sort n=3 on=cpu reason="CPU engine"
}

// The folder here starts as a copy of the embedded images. Rebuilt ones may replace them.
func ExampleKernelDir() {
	root, err := os.MkdirTemp("", "kernels")
	check(err)
	defer os.RemoveAll(root)
	dir := filepath.Join(root, "images")
	check(os.Mkdir(dir, 0o700))
	check(os.CopyFS(root, ptx.Images()))

	engine, err := module.Open(module.KernelDir(dir))
	check(err)
	defer engine.Close()
	check(engine.Warm(context.Background()))
	fmt.Println(engine.Stats().Fallbacks)
	// Output: 0
}

func ExampleHost() {
	keys := []int{4, 3, 2, 1}
	tail, err := module.Host(keys).Slice(1, 4)
	check(err)
	check(radix.SortBuffer(context.Background(), tail))
	fmt.Println(keys)
	// Output: [4 1 2 3]
}

// Keys that are written straight into pinned memory need no staging.
func ExamplePinned() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	pinned, err := module.Pinned[uint32](context.Background(), engine, 3)
	check(err)
	defer pinned.Close()

	copy(pinned.Elements(), []uint32{30, 10, 20})
	check(radix.SortBuffer(context.Background(), pinned))
	fmt.Println(pinned.Elements())
	// Output: [10 20 30]
}

// An event orders one stream's work after another's, while the host goes on.
func ExampleStream_Wait() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	sorting, err := engine.NewStream()
	check(err)
	copying, err := engine.NewStream()
	check(err)
	sorted, err := engine.NewEvent()
	check(err)
	keys, err := module.Upload(ctx, engine, []int32{3, 1, 2})
	check(err)
	result, err := module.Pinned[int32](ctx, engine, 3)
	check(err)

	check(radix.SortBuffer(ctx, keys, radix.Async(sorting)))
	check(sorting.Record(sorted))
	check(copying.Wait(sorted))
	check(module.Copy(copying, result, keys))
	check(copying.Sync(ctx))
	fmt.Println(result.Elements())
	// Output: [1 2 3]
}

// Here the other binding is package driver. Without a GPU there is nothing to borrow.
func ExampleBorrow() {
	engine, err := module.Open(module.GPU(0))
	if errors.Is(err, module.ErrNoGPU) {
		return
	}
	check(err)
	defer engine.Close()
	cuda, err := driver.Load()
	check(err)
	device, err := cuda.Device(0)
	check(err)
	primary, err := cuda.RetainContext(device)
	check(err)
	defer func() { check(cuda.ReleaseContext(device)) }()
	check(cuda.Enter(primary))
	defer func() { check(cuda.Leave()) }()

	const n = 1000
	addr, err := cuda.Alloc(4 * n)
	check(err)
	defer func() { check(cuda.Free(addr)) }()
	check(cuda.Memset(addr, 0, 4*n, 0))

	keys, err := module.Borrow[uint32](engine, addr, n)
	check(err)
	stream, err := engine.BorrowStream(0) // which has the Memset queued
	check(err)
	check(radix.SortBuffer(context.Background(), keys, radix.Async(stream)))
	check(stream.Sync(context.Background()))
	// Output:
}

package radix_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func ExampleSort() {
	keys := []float64{2.5, -1, math.NaN(), math.Inf(1), 0}
	if err := radix.Sort(context.Background(), keys); err != nil {
		log.Fatal(err)
	}
	fmt.Println(keys)
	// Output: [NaN -1 0 2.5 +Inf]
}

func ExampleSortPairs() {
	heights := []int{35, 50, 35, 20}
	trees := []string{"oak", "fir", "ash", "yew"}
	if err := radix.SortPairs(context.Background(), heights, trees, radix.Descending()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(heights, trees)
	// Output: [50 35 35 20] [fir oak ash yew]
}

func ExampleArgsort() {
	keys := []float32{0.3, 0.1, 0.2, 0.1}
	index := make([]int, len(keys))
	if err := radix.Argsort(context.Background(), index, keys); err != nil {
		log.Fatal(err)
	}
	fmt.Println(index, keys)
	// Output: [1 3 2 0] [0.3 0.1 0.2 0.1]
}

func ExampleDescending() {
	keys := []float64{2.5, math.NaN(), -1, 7}
	check(radix.Sort(context.Background(), keys, radix.Descending()))
	fmt.Println(keys)
	// Output: [7 2.5 -1 NaN]
}

func ExampleOn() {
	engine, err := module.Open(module.CPU())
	check(err)
	defer engine.Close()

	keys := []int{3, 1, 2}
	check(radix.Sort(context.Background(), keys, radix.On(engine)))
	fmt.Println(keys, engine.Stats().CPUCalls)
	// Output: [1 2 3] 1
}

func ExampleBits() {
	keys := []uint8{0x1C, 0x3A, 0x2B, 0x0A}
	if err := radix.Sort(context.Background(), keys, radix.Bits(0, 4)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% X\n", keys)
	// Output: 3A 0A 2B 1C
}

func ExampleValues() {
	ids := []uint32{3, 1, 2}
	prices := []float64{0.5, 1.25, 4}
	names := []string{"plum", "pear", "fig"}
	err := radix.Sort(context.Background(), ids, radix.Values(module.Host(prices)), radix.Values(module.Host(names)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ids, prices, names)
	// Output: [1 2 3] [1.25 4 0.5] [pear fig plum]
}

func ExampleSortBuffer() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()

	keys, err := module.Upload(ctx, engine, []int32{9, -3, 2, 0})
	check(err)
	defer keys.Close()

	check(radix.SortBuffer(ctx, keys))
	fmt.Println(module.Download(ctx, keys))
	// Output: [-3 0 2 9] <nil>
}

func ExampleSortPairsBuffer() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close() // closes the buffers too

	keys, err := module.Upload(ctx, engine, []uint64{30, 10, 20})
	check(err)
	points, err := module.Upload(ctx, engine, [][2]float32{{3, 3}, {1, 1}, {2, 2}})
	check(err)

	check(radix.SortPairsBuffer(ctx, keys, points))
	fmt.Println(module.Download(ctx, points))
	// Output: [[1 1] [2 2] [3 3]] <nil>
}

func ExampleArgsortBuffer() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()

	keys, err := module.Upload(ctx, engine, []float32{0.2, 0.9, 0.4, 0.9})
	check(err)

	// The keys stay on the device, and the index arrives in a slice.
	index := make([]int32, keys.Len())
	check(radix.ArgsortBuffer(ctx, module.Host(index), keys, radix.Descending()))
	fmt.Println(index)
	// Output: [1 3 2 0]
}

func ExampleAsync() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	stream, err := engine.NewStream()
	check(err)

	keys, err := module.Upload(ctx, engine, []uint16{3, 1, 2})
	check(err)

	check(radix.SortBuffer(ctx, keys, radix.Async(stream)))
	check(stream.Sync(ctx))
	fmt.Println(module.Download(ctx, keys))
	// Output: [1 2 3] <nil>
}

func ExampleScratch() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()

	keys, err := module.Upload(ctx, engine, []uint32{3, 1, 2})
	check(err)

	var bytes int
	check(radix.SortBuffer(ctx, keys, radix.MeasureScratch(&bytes)))
	scratch, err := module.Alloc[byte](ctx, engine, bytes)
	check(err)
	check(radix.SortBuffer(ctx, keys, radix.Scratch(scratch)))
	fmt.Println(module.Download(ctx, keys))
	// Output: [1 2 3] <nil>
}

// The length is a buffer, so it can be a count that an earlier call left on the device.
func ExampleLength() {
	keys := []int{3, 1, 2, 0, 0}
	check(radix.SortBuffer(context.Background(), module.Host(keys), radix.Length(module.Host([]int{3}))))
	fmt.Println(keys)
	// Output: [1 2 3 0 0]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

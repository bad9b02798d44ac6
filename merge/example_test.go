package merge_test

import (
	"cmp"
	"context"
	"fmt"
	"log"

	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func upload[T any](engine *module.Engine, data ...T) *module.Buffer[T] {
	buffer, err := module.Upload(ctx, engine, data)
	check(err)
	return buffer
}

func download[T any](buffer *module.Buffer[T]) []T {
	data, err := module.Download(ctx, buffer)
	check(err)
	return data
}

func ExampleSlices() {
	dst := make([]int, 5)
	check(merge.Slices(ctx, dst, []int{1, 4, 9}, []int{2, 7}))
	fmt.Println(dst)
	// Output: [1 2 4 7 9]
}

func ExampleRuns() {
	dst := make([]float64, 5)
	check(merge.Runs(ctx, dst, [][]float64{{0.9, 0.2}, {0.5}, {}, {0.7, 0.1}}, merge.Descending()))
	fmt.Println(dst)
	// Output: [0.9 0.7 0.5 0.2 0.1]
}

func ExampleValues() {
	times, events := make([]int, 4), make([]string, 4)
	check(merge.Slices(ctx, times, []int{10, 30}, []int{10, 20},
		merge.Values(module.Host(events), module.Host([]string{"open", "close"}), module.Host([]string{"read", "write"}))))
	fmt.Println(times, events)
	// Output: [10 10 20 30] [open read write close]
}

func ExampleBuffers() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	stream, err := engine.NewStream()
	check(err)
	dst, err := module.Alloc[int32](ctx, engine, 5)
	check(err)

	check(merge.Buffers(ctx, dst, upload[int32](engine, 1, 4, 9), upload[int32](engine, 2, 7), merge.Async(stream)))
	check(stream.Sync(ctx))
	fmt.Println(download(dst))
	// Output: [1 2 4 7 9]
}

func ExampleRunBuffers() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	dst, err := module.Alloc[int](ctx, engine, 5)
	check(err)

	check(merge.RunBuffers(ctx, dst, []*module.Buffer[int]{upload(engine, 3, 8), upload(engine, 5), upload(engine, 1, 6)}))
	fmt.Println(download(dst))
	// Output: [1 3 5 6 8]
}

func ExampleSortFunc() {
	words := []string{"pear", "fig", "banana", "kiwi"}
	check(merge.SortFunc(ctx, words, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
	fmt.Println(words)
	// Output: [fig pear kiwi banana]
}

func ExampleDescending() {
	dst := make([]int, 4)
	check(merge.Slices(ctx, dst, []int{9, 1}, []int{7, 4}, merge.Descending()))
	fmt.Println(dst)
	// Output: [9 7 4 1]
}

func ExampleLimit() {
	shards := [][]float32{{0.9, 0.4, 0.1}, {0.8, 0.7}, {0.5}}
	best := make([]float32, 3)
	check(merge.Runs(ctx, best, shards, merge.Descending(), merge.Limit(len(best))))
	fmt.Println(best)
	// Output: [0.9 0.8 0.7]
}

func ExampleRunsFunc() {
	shards := [][]string{{"fig", "apple"}, {"yam", "pear", "banana"}}
	all := make([]string, 5)
	check(merge.RunsFunc(ctx, all, shards, func(a, b string) int { return len(a) - len(b) }))
	fmt.Println(all)
	// Output: [fig yam pear apple banana]
}

func ExampleProgress() {
	dst, last := make([]int, 3), 0.0
	check(merge.Slices(ctx, dst, []int{1, 9}, []int{4}, merge.Progress(func(done float64) { last = done })))
	fmt.Println(dst, last)
	// Output: [1 4 9] 1
}

func ExampleOn() {
	engine, err := module.Open(module.CPU())
	check(err)
	defer engine.Close()

	dst := make([]int, 4)
	check(merge.Slices(ctx, dst, []int{1, 4}, []int{2, 3}, merge.On(engine)))
	fmt.Println(dst, engine.Stats().CPUCalls)
	// Output: [1 2 3 4] 1
}

func ExampleAsync() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	stream, err := engine.NewStream()
	check(err)
	dst, err := module.Alloc[int](ctx, engine, 3)
	check(err)

	check(merge.Buffers(ctx, dst, upload(engine, 1, 9), upload(engine, 4), merge.Async(stream)))
	check(stream.Sync(ctx))
	fmt.Println(download(dst))
	// Output: [1 4 9]
}

func ExampleScratch() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	dst, err := module.Alloc[int](ctx, engine, 3)
	check(err)
	a, b := upload(engine, 1, 9), upload(engine, 4)

	var bytes int
	check(merge.Buffers(ctx, dst, a, b, merge.MeasureScratch(&bytes)))
	scratch, err := module.Alloc[byte](ctx, engine, bytes)
	check(err)
	check(merge.Buffers(ctx, dst, a, b, merge.Scratch(scratch)))
	fmt.Println(download(dst))
	// Output: [1 4 9]
}

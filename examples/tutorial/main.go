// Tutorial is the program of docs/tutorial.md, which explains each step. It goes from
// sorting a slice to a query whose data stays on the GPU.
package main

import (
	"context"
	"fmt"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

func sortNumbers(ctx context.Context) {
	prices := []float64{9.5, 2.25, 7, 12, 0.5}
	check(radix.Sort(ctx, prices)) // in place of slices.Sort(prices)
	fmt.Println(prices)

	check(radix.Sort(ctx, prices, radix.Descending()))
	fmt.Println(prices)
}

type shop struct {
	city  string
	sales int
}

func sortStructs(ctx context.Context) {
	shops := []shop{{"Oslo", 40}, {"Lima", 25}, {"Oslo", 75}, {"Lima", 60}}
	order := radix.By(
		radix.Asc(func(s shop) string { return s.city }),
		radix.Desc(func(s shop) int { return s.sales }),
	)
	check(radix.SortBy(ctx, shops, order))
	fmt.Println(shops)
}

func purchases() (customers []uint32, cents []int64) {
	return []uint32{7, 3, 9, 3, 7, 5, 3}, []int64{500, 120, 990, 80, 700, 60, 300}
}

func queryOnSlices(ctx context.Context) {
	customers, cents := purchases()
	check(radix.SortPairs(ctx, customers, cents))
	fmt.Println("sorted:", customers, cents)

	distinct, offsets, err := sorted.Groups(ctx, customers)
	check(err)
	totals := must(sorted.Sum(ctx, cents, offsets))
	fmt.Println("groups:", distinct, offsets, totals)

	best, positions, err := radix.TopK(ctx, totals, 2)
	check(err)
	for i, at := range positions {
		fmt.Println("customer", distinct[at], "spent", best[i])
	}
}

func sortBuffer(ctx context.Context, engine *module.Engine) {
	keys := must(module.Upload(ctx, engine, []uint32{30, 10, 20}))
	defer keys.Close()
	check(radix.SortBuffer(ctx, keys))
	fmt.Println(must(module.Download(ctx, keys)))
}

func queryOnBuffers(ctx context.Context, engine *module.Engine) {
	hostCustomers, hostCents := purchases()
	customers := must(module.Upload(ctx, engine, hostCustomers))
	cents := must(module.Upload(ctx, engine, hostCents))

	n, k := customers.Len(), 2 // there are at most n groups
	count := must(module.Alloc[int](ctx, engine, 1))
	distinct := must(module.Alloc[uint32](ctx, engine, n))
	offsets := must(module.Alloc[int32](ctx, engine, n+1))
	totals := must(module.Alloc[int64](ctx, engine, n))
	best := must(module.Alloc[int64](ctx, engine, k))
	positions := must(module.Alloc[int32](ctx, engine, k))
	winners := must(module.Alloc[uint32](ctx, engine, k))

	stream := must(engine.NewStream())
	check(radix.SortPairsBuffer(ctx, customers, cents, radix.Async(stream)))
	check(sorted.GroupsBuffer(ctx, distinct, offsets, count, customers, sorted.Async(stream)))
	check(sorted.SumBuffer(ctx, totals, cents, offsets, sorted.Length(count), sorted.Async(stream)))
	check(radix.TopKBuffer(ctx, best, positions, totals, k, radix.Length(count), radix.Async(stream)))
	check(radix.GatherBuffer(ctx, winners, distinct, positions, radix.Async(stream)))
	check(stream.Sync(ctx)) // waits for all five

	fmt.Println("customers", must(module.Download(ctx, winners)), "spent", must(module.Download(ctx, best)))
}

func main() {
	ctx := context.Background()
	sortNumbers(ctx)
	sortStructs(ctx)
	queryOnSlices(ctx)

	engine := must(module.Open())
	defer engine.Close() // also frees its buffers and streams
	sortBuffer(ctx, engine)
	queryOnBuffers(ctx, engine)
	report(engine)
}

func report(engine *module.Engine) {
	stats := engine.Stats()
	fmt.Println(stats.GPUCalls, "calls ran on the GPU, and", stats.CPUCalls, "on the CPU")
}

package radix_test

import (
	"context"
	"fmt"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// A top-k gives positions, and a gather fetches what else belongs to the winners.
func ExampleGather() {
	ctx := context.Background()
	scores, titles := []float32{0.2, 0.9, 0.7}, []string{"ash", "fir", "yew"}
	_, positions, err := radix.TopK(ctx, scores, 2)
	check(err)

	best := make([]string, len(positions))
	check(radix.Gather(ctx, best, titles, positions))
	fmt.Println(best)
	// Output: [fir yew]
}

func ExampleGatherBuffer() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	prices, err := module.Upload(ctx, engine, []float64{1.5, 2.5, 3.5})
	check(err)
	picked, err := module.Alloc[float64](ctx, engine, 4)
	check(err)

	check(radix.GatherBuffer(ctx, picked, prices, module.Host([]int32{2, 0, 0, 1})))
	fmt.Println(module.Download(ctx, picked))
	// Output: [3.5 1.5 1.5 2.5] <nil>
}

package radix_test

import (
	"context"
	"fmt"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func ExampleSelect() {
	latencies := []float64{12, 3, 250, 7, 9, 4, 31, 8, 5, 6}
	n := len(latencies)
	picked, err := radix.Select(context.Background(), latencies, []int{n / 2, n * 90 / 100})
	fmt.Println(picked, err)
	// Output: [8 250] <nil>
}

func ExampleSelectBuffer() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	latencies, err := module.Upload(ctx, engine, []float32{12, 3, 250, 7, 9})
	check(err)

	median := make([]float32, 1)
	check(radix.SelectBuffer(ctx, module.Host(median), latencies, []int{latencies.Len() / 2}))
	fmt.Println(median)
	// Output: [9]
}

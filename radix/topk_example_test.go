package radix_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func ExampleTopK() {
	scores := []float32{0.5, 0.9, 0.1, 0.9, 0.7}
	top, index, err := radix.TopK(context.Background(), scores, 3)
	fmt.Println(top, index, err)
	// Output: [0.9 0.9 0.7] [1 3 4] <nil>
}

func ExampleBottomK() {
	latencies := []float64{12, math.NaN(), 3, 7}
	bottom, index, err := radix.BottomK(context.Background(), latencies, 2)
	fmt.Println(bottom, index, err)
	// Output: [NaN 3] [1 2] <nil>
}

func ExampleTopKSegments() {
	scores := []int{3, 1, 2, 9, 7, 5, 6, 4}
	top, index, offsets, err := radix.TopKSegments(context.Background(), scores, []int{0, 3, 4, 8}, 2)
	if err != nil {
		log.Fatal(err)
	}
	for i := range len(offsets) - 1 {
		lo, hi := offsets[i], offsets[i+1]
		fmt.Println(top[lo:hi], index[lo:hi])
	}
	// Output:
	// [3 2] [0 2]
	// [9] [3]
	// [7 6] [4 6]
}

func ExampleBottomKSegments() {
	prices := []uint32{30, 10, 20, 70, 50}
	fmt.Println(radix.BottomKSegments(context.Background(), prices, []int32{0, 3, 5}, 1))
	// Output: [10 50] [1 4] [0 1 2] <nil>
}

// The scores stay on the device, and only the winners come to the host.
func ExampleTopKBuffer() {
	ctx := context.Background()
	engine, err := module.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	scores, err := module.Upload(ctx, engine, []float32{0.5, 0.9, 0.1, 0.7})
	if err != nil {
		log.Panic(err)
	}
	top, index := make([]float32, 2), make([]uint32, 2)
	err = radix.TopKBuffer(ctx, module.Host(top), module.Host(index), scores, 2)
	fmt.Println(top, index, err)
	// Output: [0.9 0.7] [1 3] <nil>
}

func ExampleBottomKBuffer() {
	bottom, index := make([]int16, 2), make([]uint16, 2)
	err := radix.BottomKBuffer(context.Background(), module.Host(bottom), module.Host(index), module.Host([]int16{4, -2, 8, -2}), 2)
	fmt.Println(bottom, index, err)
	// Output: [-2 -2] [1 3] <nil>
}

// The results have room for two keys of each segment. The first segment is short,
// so their last element stays as it was.
func ExampleTopKSegmentsBuffer() {
	keys, offsets := module.Host([]int{3, 7, 5, 6}), module.Host([]int32{0, 1, 4})
	top, index, topOffsets := make([]int, 4), make([]int32, 4), make([]int32, 3)
	err := radix.TopKSegmentsBuffer(context.Background(), module.Host(top), module.Host(index), module.Host(topOffsets), keys, offsets, 2)
	fmt.Println(top, index, topOffsets, err)
	// Output: [3 7 6 0] [0 1 3 0] [0 1 3] <nil>
}

func ExampleBottomKSegmentsBuffer() {
	keys, offsets := module.Host([]int{3, 1, 5, 6}), module.Host([]int32{0, 2, 4})
	bottom, index, bottomOffsets := make([]int, 2), make([]int32, 2), make([]int32, 3)
	err := radix.BottomKSegmentsBuffer(context.Background(), module.Host(bottom), module.Host(index), module.Host(bottomOffsets), keys, offsets, 1)
	fmt.Println(bottom, index, bottomOffsets, err)
	// Output: [1 5] [1 2] [0 1 2] <nil>
}

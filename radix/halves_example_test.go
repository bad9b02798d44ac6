package radix_test

import (
	"context"
	"fmt"
	"math"

	"github.com/ptxsort/ptxsort/radix"
)

func ExampleFloat16() {
	scores := []uint16{0x3800, 0xc200, 0x4000, 0xae66} // 0.5, -3, 2 and -0.1
	top, index, err := radix.TopK(context.Background(), scores, 2, radix.Float16())
	fmt.Printf("%#x %v %v\n", top, index, err)
	// Output: [0x4000 0x3800] [2 0] <nil>
}

func ExampleBFloat16() {
	var scores []uint16
	for _, score := range []float32{0.5, -3, 2, -0.125} {
		scores = append(scores, uint16(math.Float32bits(score)>>16))
	}
	index := make([]int, len(scores))
	err := radix.Argsort(context.Background(), index, scores, radix.BFloat16())
	fmt.Println(index, err)
	// Output: [1 3 0 2] <nil>
}

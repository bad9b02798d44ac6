package radix_test

import (
	"context"
	"fmt"

	"github.com/ptxsort/ptxsort/radix"
)

func ExampleSelect() {
	latencies := []float64{12, 3, 250, 7, 9, 4, 31, 8, 5, 6}
	n := len(latencies)
	picked, err := radix.Select(context.Background(), latencies, []int{n / 2, n * 90 / 100})
	fmt.Println(picked, err)
	// Output: [8 250] <nil>
}

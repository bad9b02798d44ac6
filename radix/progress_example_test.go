package radix_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptxsort/ptxsort/radix"
)

// A long sort would report fractions between these.
func ExampleProgress() {
	report := func(done float64) { fmt.Printf("%.0f%%\n", 100*done) }
	if err := radix.Sort(context.Background(), []int{3, 1, 2}, radix.Progress(report)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0%
	// 100%
}

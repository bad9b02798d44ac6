package radix_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func ExampleSegments() {
	keys := []int{3, 1, 2, 7, 5, 6, 4, 0}
	offsets := []int32{0, 3, 3, 7} // three segments, one of them empty; the last key is in none

	if err := radix.Sort(context.Background(), keys, radix.Segments(module.Host(offsets))); err != nil {
		log.Fatal(err)
	}
	fmt.Println(keys)
	// Output: [1 2 3 4 5 6 7 0]
}

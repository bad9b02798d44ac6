package sorted_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A group-by is a sort, its groups, and a reduction of each.
func Example() {
	ctx := context.Background()
	shops, sales := []int{7, 3, 7, 3, 9}, []float64{1.5, 2, 4, 8, 16}
	check(radix.SortPairs(ctx, shops, sales))
	distinct, offsets, err := sorted.Groups(ctx, shops)
	check(err)
	totals, err := sorted.Sum(ctx, sales, offsets)
	fmt.Println(distinct, totals, err)
	// Output: [3 7 9] [10 5.5 16] <nil>
}

func ExampleUnique() {
	fmt.Println(sorted.Unique(context.Background(), []int{9, 9, 4, 1, 1}, sorted.Descending()))
	// Output: [9 4 1] <nil>
}

func ExampleGroups() {
	fmt.Println(sorted.Groups(context.Background(), []int{1, 1, 4, 9, 9, 9}))
	// Output: [1 4 9] [0 2 3 6] <nil>
}

func ExampleSum() {
	fmt.Println(sorted.Sum(context.Background(), []int{1, 2, 3, 4}, []int{0, 3, 3, 4}))
	// Output: [6 0 4] <nil>
}

func ExampleMin() {
	fmt.Println(sorted.Min(context.Background(), []float32{2, 1, 3, 4}, []int{0, 3, 3, 4}))
	// Output: [1 +Inf 4] <nil>
}

func ExampleMax() {
	fmt.Println(sorted.Max(context.Background(), []int8{2, 1, 3, 4}, []int{0, 3, 3, 4}))
	// Output: [3 -128 4] <nil>
}

func ExampleLowerBound() {
	fmt.Println(sorted.LowerBound(context.Background(), []int{10, 20, 20, 30}, []int{20, 35, 5}))
	// Output: [1 4 0] <nil>
}

func ExampleUpperBound() {
	fmt.Println(sorted.UpperBound(context.Background(), []int{10, 20, 20, 30}, []int{20, 35, 5}))
	// Output: [3 4 0] <nil>
}

func ExampleIntersection() {
	fmt.Println(sorted.Intersection(context.Background(), []int{1, 2, 2, 2}, []int{2, 2, 3}))
	// Output: [2 2] <nil>
}

func ExampleUnion() {
	fmt.Println(sorted.Union(context.Background(), []int{1, 2, 2, 2}, []int{2, 2, 3}))
	// Output: [1 2 2 2 3] <nil>
}

func ExampleDifference() {
	fmt.Println(sorted.Difference(context.Background(), []int{1, 2, 2, 2}, []int{2, 2, 3}))
	// Output: [1 2] <nil>
}

func ExampleSymmetricDifference() {
	fmt.Println(sorted.SymmetricDifference(context.Background(), []int{1, 2, 2, 2}, []int{2, 2, 3}))
	// Output: [1 2 3] <nil>
}

// Where both have a key, a union takes a's value. So a overrides b.
func ExampleValues() {
	changed, changes := []int{2, 5}, []string{"new 2", "new 5"}
	ids, rows := []int{1, 2}, []string{"old 1", "old 2"}
	merged := make([]string, len(changes)+len(rows))
	ids, err := sorted.Union(context.Background(), changed, ids, sorted.Values(module.Host(merged), module.Host(changes), module.Host(rows)))
	fmt.Printf("%v %q %v\n", ids, merged[:len(ids)], err)
	// Output: [1 2 5] ["old 1" "new 2" "new 5"] <nil>
}

func ExampleJoin() {
	fmt.Println(sorted.Join(context.Background(), []int{1, 2, 2}, []int{2, 2, 3}))
	// Output: [1 1 2 2] [0 1 0 1] <nil>
}

// The positions of a join fetch the other columns of both sides.
func ExampleJoin_columns() {
	ctx := context.Background()
	buyers, cents := []int{7, 3, 7}, []int{100, 250, 40}
	ids, names := []int{9, 7, 3}, []string{"oak", "fir", "ash"}
	check(radix.SortPairs(ctx, buyers, cents))
	check(radix.SortPairs(ctx, ids, names))

	left, right, err := sorted.Join(ctx, buyers, ids)
	check(err)
	paid, by := make([]int, len(left)), make([]string, len(right))
	check(radix.Gather(ctx, paid, cents, left))
	check(radix.Gather(ctx, by, names, right))
	fmt.Println(paid, by)
	// Output: [250 100 40] [ash fir fir]
}

func ExampleMaxPairs() {
	same := make([]int, 100)
	_, _, err := sorted.Join(context.Background(), same, same, sorted.MaxPairs(1000))
	fmt.Println(err)
	// Output: sorted.Join: invalid argument: there are 10000 pairs, beyond the limit of 1000, which option MaxPairs raises
}

func ExampleUntil() {
	fmt.Println(sorted.Until(context.Background(), []int{1, 2, 2, 0, 5}))
	// Output: 3 <nil>
}

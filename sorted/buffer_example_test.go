package sorted_test

import (
	"context"
	"fmt"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/sorted"
)

// One call's count bounds the input of the next, and stays on the device.
func ExampleLength() {
	ctx := context.Background()
	engine, err := module.Open()
	check(err)
	defer engine.Close() // releases the stream and the buffers too
	stream, err := engine.NewStream()
	check(err)
	keys, err := module.Upload(ctx, engine, []int{10, 10, 40, 90, 90, 90})
	check(err)
	distinct, err := module.Alloc[int](ctx, engine, keys.Len())
	check(err)
	denseRanks, err := module.Alloc[int](ctx, engine, keys.Len())
	check(err)
	count, err := module.Alloc[int](ctx, engine, 1)
	check(err)

	check(sorted.UniqueBuffer(ctx, distinct, count, keys, sorted.Async(stream)))
	check(sorted.LowerBoundBuffer(ctx, denseRanks, distinct, keys, sorted.Length(count), sorted.Async(stream)))
	check(stream.Sync(ctx))
	fmt.Println(module.Download(ctx, denseRanks))
	// Output: [0 0 1 2 2 2] <nil>
}

func ExampleUniqueBuffer() {
	distinct, count := make([]int, 5), make([]int, 1)
	check(sorted.UniqueBuffer(context.Background(), module.Host(distinct), module.Host(count), module.Host([]int{1, 1, 4, 9, 9})))
	fmt.Println(distinct[:count[0]])
	// Output: [1 4 9]
}

// The offsets that no group needs repeat the last.
func ExampleGroupsBuffer() {
	distinct, offsets, count := make([]int, 5), make([]int32, 6), make([]int, 1)
	check(sorted.GroupsBuffer(context.Background(), module.Host(distinct), module.Host(offsets), module.Host(count), module.Host([]int{1, 1, 4, 9, 9})))
	fmt.Println(distinct[:count[0]], offsets)
	// Output: [1 4 9] [0 2 3 5 5 5]
}

func ExampleSumBuffer() {
	sums := make([]int, 2)
	check(sorted.SumBuffer(context.Background(), module.Host(sums), module.Host([]int{1, 2, 3, 4}), module.Host([]int32{0, 3, 4})))
	fmt.Println(sums)
	// Output: [6 4]
}

func ExampleLowerBoundBuffer() {
	at := make([]uint32, 3)
	check(sorted.LowerBoundBuffer(context.Background(), module.Host(at), module.Host([]int{10, 20, 20, 30}), module.Host([]int{20, 35, 5})))
	fmt.Println(at)
	// Output: [1 4 0]
}

func ExampleIntersectionBuffer() {
	both, count := make([]int, 3), make([]int, 1)
	check(sorted.IntersectionBuffer(context.Background(), module.Host(both), module.Host(count), module.Host([]int{1, 2, 5, 8}), module.Host([]int{2, 3, 8})))
	fmt.Println(both[:count[0]])
	// Output: [2 8]
}

// After too little room, the count says how much is needed.
func ExampleJoinBuffer() {
	ctx := context.Background()
	a, b, count := module.Host([]int{1, 2, 2}), module.Host([]int{2, 2, 3}), make([]int, 1)
	left, right := make([]int32, 3), make([]int32, 3)
	err := sorted.JoinBuffer(ctx, module.Host(left), module.Host(right), module.Host(count), a, b)
	if count[0] > len(left) {
		left, right = make([]int32, count[0]), make([]int32, count[0])
		err = sorted.JoinBuffer(ctx, module.Host(left), module.Host(right), module.Host(count), a, b)
	}
	fmt.Println(left, right, err)
	// Output: [1 1 2 2] [0 1 0 1] <nil>
}

func ExampleUntilBuffer() {
	count := make([]int, 1)
	check(sorted.UntilBuffer(context.Background(), module.Host(count), module.Host([]int{1, 2, 2, 0, 5})))
	fmt.Println(count[0])
	// Output: 3
}

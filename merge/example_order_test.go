package merge_test

import (
	"fmt"

	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/merge/internal/hits"
	"github.com/ptxsort/ptxsort/module"
)

func hit(score float32, id uint32) hits.Hit { return hits.Hit{Score: score, ID: id} }

// Package hits has these lines, from which go generate makes ByScoreOrder:
//
//	//go:generate go tool gen-ptx -compare ByScore
//	func ByScore(a, b Hit) int { return cmp.Compare(b.Score, a.Score) }
func ExampleSort() {
	found := []hits.Hit{hit(0.5, 1), hit(0.9, 2), hit(0.5, 3)}
	check(merge.Sort(ctx, found, hits.ByScoreOrder))
	fmt.Println(found)
	// Output: [{0.9 2} {0.5 1} {0.5 3}]
}

func ExampleSlicesBy() {
	dst := make([]hits.Hit, 3)
	check(merge.SlicesBy(ctx, dst, []hits.Hit{hit(0.9, 1), hit(0.2, 2)}, []hits.Hit{hit(0.5, 3)}, hits.ByScoreOrder))
	fmt.Println(dst)
	// Output: [{0.9 1} {0.5 3} {0.2 2}]
}

func ExampleRunsBy() {
	dst, shards := make([]hits.Hit, 3), [][]hits.Hit{{hit(0.2, 1)}, {hit(0.9, 2)}, {hit(0.2, 3)}}
	check(merge.RunsBy(ctx, dst, shards, hits.ByScoreOrder))
	fmt.Println(dst)
	// Output: [{0.9 2} {0.2 1} {0.2 3}]
}

func ExampleSortBuffer() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()

	found := upload(engine, hit(0.5, 1), hit(0.9, 2), hit(0.7, 3))
	check(merge.SortBuffer(ctx, found, hits.ByScoreOrder))
	fmt.Println(download(found))
	// Output: [{0.9 2} {0.7 3} {0.5 1}]
}

func ExampleBuffersBy() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	dst, err := module.Alloc[hits.Hit](ctx, engine, 2)
	check(err)

	check(merge.BuffersBy(ctx, dst, upload(engine, hit(0.5, 1)), upload(engine, hit(0.9, 2)), hits.ByScoreOrder))
	fmt.Println(download(dst))
	// Output: [{0.9 2} {0.5 1}]
}

func ExampleRunBuffersBy() {
	engine, err := module.Open()
	check(err)
	defer engine.Close()
	dst, err := module.Alloc[hits.Hit](ctx, engine, 3)
	check(err)

	shards := []*module.Buffer[hits.Hit]{upload(engine, hit(0.5, 1)), upload(engine, hit(0.9, 2)), upload(engine, hit(0.7, 3))}
	check(merge.RunBuffersBy(ctx, dst, shards, hits.ByScoreOrder))
	fmt.Println(download(dst))
	// Output: [{0.9 2} {0.7 3} {0.5 1}]
}

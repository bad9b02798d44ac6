package filesort_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go"

	"github.com/ptxsort/ptxsort/filesort"
)

type sale struct {
	Country string  `parquet:"country"`
	Price   float64 `parquet:"price"`
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// A compaction sorts the files that have arrived, and merges them into the sorted table.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	table, arrived := filepath.Join(dir, "table.parquet"), filepath.Join(dir, "arrived.parquet")
	check(parquet.WriteFile(table, []sale{{"DE", 2}, {"PT", 9}}))
	check(parquet.WriteFile(arrived, []sale{{"PT", 1}, {"AT", 5}}))

	ctx, keys := context.Background(), []filesort.Key{{Column: "country"}}
	run, compacted := filepath.Join(dir, "run.parquet"), filepath.Join(dir, "compacted")
	check(filesort.Sort(ctx, run, []string{arrived}, keys))
	var summary filesort.Summary
	check(filesort.Merge(ctx, compacted, []string{table, run}, keys, filesort.FileSize(500<<20), filesort.Summarize(&summary)))
	check(filesort.Check(ctx, []string{compacted}, keys))

	fmt.Println(summary.Rows, "rows in", summary.Files, "file")
	fmt.Println(parquet.ReadFile[sale](filepath.Join(compacted, "part-00000.parquet")))
	// Output:
	// 4 rows in 1 file
	// [{AT 5} {DE 2} {PT 9} {PT 1}] <nil>
}

func ExampleSort() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	in, out := filepath.Join(dir, "in.parquet"), filepath.Join(dir, "out.parquet")
	check(parquet.WriteFile(in, []sale{{"PT", 1.5}, {"DE", 2}, {"PT", 9}}))

	keys := []filesort.Key{{Column: "country"}, {Column: "price", Descending: true}}
	check(filesort.Sort(context.Background(), out, []string{in}, keys, filesort.MemoryLimit(1<<30)))
	fmt.Println(parquet.ReadFile[sale](out))
	// Output: [{DE 2} {PT 9} {PT 1.5}] <nil>
}

func ExampleMerge() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	a, b, cheapest := filepath.Join(dir, "a.parquet"), filepath.Join(dir, "b.parquet"), filepath.Join(dir, "cheapest.parquet")
	check(parquet.WriteFile(a, []sale{{"PT", 1}, {"PT", 9}}))
	check(parquet.WriteFile(b, []sale{{"DE", 2}, {"DE", 3}}))

	check(filesort.Merge(context.Background(), cheapest, []string{a, b}, []filesort.Key{{Column: "price"}}, filesort.Limit(3)))
	fmt.Println(parquet.ReadFile[sale](cheapest))
	// Output: [{PT 1} {DE 2} {DE 3}] <nil>
}

func ExampleCheck() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	check(parquet.WriteFile(filepath.Join(dir, "in.parquet"), []sale{{"DE", 9}, {"PT", 1}}))

	for _, column := range []string{"country", "price"} {
		err := filesort.Check(context.Background(), []string{dir}, []filesort.Key{{Column: column}})
		fmt.Println(column, err == nil, errors.Is(err, filesort.ErrUnsorted))
	}
	// Output:
	// country true false
	// price false true
}

func ExampleParseKeys() {
	keys, err := filesort.ParseKeys("country,-price:nulls-first")
	fmt.Printf("%+v %v\n", keys, err)
	// Output: [{Column:country Descending:false NullsFirst:false} {Column:price Descending:true NullsFirst:true}] <nil>
}

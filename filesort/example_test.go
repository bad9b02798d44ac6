package filesort_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go"

	"github.com/ptxsort/ptxsort/filesort"
)

func Example() {
	type sale struct {
		Country string  `parquet:"country"`
		Price   float64 `parquet:"price"`
	}
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	in, sorted, twice := filepath.Join(dir, "in.parquet"), filepath.Join(dir, "sorted.parquet"), filepath.Join(dir, "twice.parquet")
	ctx, keys := context.Background(), []filesort.Key{{Column: "country"}, {Column: "price", Descending: true}}

	err := parquet.WriteFile(in, []sale{{"PT", 1.5}, {"DE", 2}, {"PT", 9}})
	if err == nil {
		err = filesort.Sort(ctx, sorted, []string{in}, keys, filesort.MemoryLimit(1<<30))
	}
	if err == nil {
		err = filesort.Merge(ctx, twice, []string{sorted, sorted}, keys, filesort.Limit(4))
	}
	if err != nil {
		log.Print(err)
	}
	fmt.Println(parquet.ReadFile[sale](twice))
	fmt.Println(filesort.Check(ctx, []string{twice}, keys))
	// Output:
	// [{DE 2} {DE 2} {PT 9} {PT 9}] <nil>
	// <nil>
}

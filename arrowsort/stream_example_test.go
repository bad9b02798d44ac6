package arrowsort_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/arrowsort"
)

var prices = arrow.NewSchema([]arrow.Field{{Name: "price", Type: arrow.PrimitiveTypes.Int64}}, nil)

func ExampleSortStream() {
	in := array.NewJSONReader(strings.NewReader(`{"price": 3} {"price": 1} {"price": 2}`), prices)
	defer in.Release()

	sorted, err := arrowsort.SortStream(context.Background(), in, []compute.SortKey{{ColumnIndex: 0}}, arrowsort.MemoryLimit(1<<30))
	if err != nil {
		log.Panic(err)
	}
	defer sorted.Release()
	for sorted.Next() {
		fmt.Println(sorted.RecordBatch().Column(0))
	}
	fmt.Println(sorted.Err())
	// Output:
	// [1 2 3]
	// <nil>
}

func ExampleMergeStreams() {
	a := array.NewJSONReader(strings.NewReader(`{"price": 1} {"price": 4}`), prices)
	defer a.Release()
	b := array.NewJSONReader(strings.NewReader(`{"price": 2} {"price": 3}`), prices)
	defer b.Release()

	merged, err := arrowsort.MergeStreams(context.Background(), []array.RecordReader{a, b}, []compute.SortKey{{ColumnIndex: 0}})
	if err != nil {
		log.Panic(err)
	}
	defer merged.Release()
	for merged.Next() {
		fmt.Println(merged.RecordBatch().Column(0))
	}
	fmt.Println(merged.Err())
	// Output:
	// [1 2 3 4]
	// <nil>
}
